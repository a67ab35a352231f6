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
import java.util.zip.CRC32;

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
        for (int rank = 0; rank < bootstrap.size(); rank++) {
            if (!Arrays.equals(all.get(rank), mine)) {
                return false;
            }
        }
        return mine.length > 0;
    }

    /** Returns no bytes if the kernel will not say which namespaces this process is in. */
    private static byte[] digest(Params params, List<String> components) {
        StringBuilder text = new StringBuilder().append(components).append(System.getProperty("user.name"));
        try {
            for (String namespace : System.getProperty("os.name").equals("Linux") ? NAMESPACES : List.<String>of()) {
                text.append(Files.readSymbolicLink(Path.of("/proc/self/ns", namespace)));
            }
        } catch (IOException e) {
            return new byte[0];
        }
        for (var setting : params.settings()) {
            text.append('\n').append(setting.name()).append('=').append(setting.value());
        }
        String all = text.toString();
        // Two checksums, since starting a security provider for a real digest would slow every launch.
        CRC32 crc = new CRC32();
        crc.update(all.getBytes(StandardCharsets.UTF_8));
        return ByteBuffer.allocate(Long.BYTES)
                .putLong((long) all.hashCode() << 32 | crc.getValue())
                .array();
    }
}
