package io.jbtl.spi.modex;

import io.jbtl.params.Params;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.Modex;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/**
 * Finds out whether all ranks see the same machine and have the same parameters. If so they will all choose the same
 * module, and a provider need not open, say, a tcp listener that nobody would use.
 */
public final class UniformityCheck {
    private static final List<String> NAMESPACES = List.of("ipc", "pid", "mnt", "net", "user");

    private UniformityCheck() {}

    /** Collective, where the job is on one machine. */
    public static boolean check(Bootstrap bootstrap, Params params, List<String> components, Duration timeout) {
        if (bootstrap.size() == 1 || !bootstrap.oneMachine()) {
            return bootstrap.size() == 1;
        }
        byte[] mine = digest(params, components);
        Modex all = bootstrap.exchange(mine, timeout);
        return mine.length > 0 && IntStream.range(0, bootstrap.size()).allMatch(r -> Arrays.equals(all.get(r), mine));
    }

    /** Returns no bytes if the kernel will not say which namespaces this process is in. */
    private static byte[] digest(Params params, List<String> components) {
        StringBuilder text = new StringBuilder().append(components).append(System.getProperty("user.name"));
        try {
            for (String namespace : NAMESPACES) {
                text.append(Files.readSymbolicLink(Path.of("/proc/self/ns", namespace)));
            }
        } catch (IOException e) {
            return new byte[0];
        }
        for (var setting : params.settings()) {
            text.append('\n').append(setting.name()).append('=').append(setting.value());
        }
        byte[] bytes = text.toString().getBytes(StandardCharsets.UTF_8);
        // Two checksums, since starting a security provider for a real digest would slow every launch.
        CRC32 first = new CRC32();
        CRC32C second = new CRC32C();
        first.update(bytes);
        second.update(bytes);
        return ByteBuffer.allocate(Long.BYTES)
                .putLong(first.getValue() << 32 | second.getValue())
                .array();
    }
}
