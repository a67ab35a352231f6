package io.jbtl.cli.diagnosis;

import io.jbtl.cli.UsageException;
import io.jbtl.cli.api.MpiApi;
import io.jbtl.cli.options.LaunchLine;
import io.jbtl.cli.options.LaunchOption;
import io.jbtl.mpi.internal.DiagnosisOptions;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How a launch line asks for a job to be watched.
 *
 * @param jvmOptions turn on the MPI core's tools in each rank
 * @param debuggedRank the rank that waits for a debugger, or -1
 */
public record Diagnostics(List<String> jvmOptions, @Nullable Duration timeout, int debuggedRank) {
    public static final Diagnostics NONE = new Diagnostics(List.of(), null, -1);

    /** The parameters after which a rank would give up on one that a debugger has stopped. */
    public static final List<String> PEER_TIMEOUTS = List.of(
            "btl_base_open_timeout",
            "btl_base_close_timeout",
            "btl_base_release_timeout",
            "btl_nio_peer_timeout",
            "btl_uct_peer_timeout",
            "mpi_close_timeout",
            "proxy_drain_timeout");

    public static final String LONGEST_PEER_TIMEOUT = "24h";

    private static final int USUAL_DEBUG_PORT = 5005;

    /** Checks the options. {@code ranks} is the size of the job, or the largest that it can have where another launcher decides that. */
    public static Diagnostics read(LaunchLine line, MpiApi api, int ranks) {
        List<String> options = new ArrayList<>();
        if (line.has(LaunchOption.CHECK)) {
            if (api == MpiApi.MPJ_EXPRESS) {
                throw line.usage(
                        "--check cannot go with --mpj, because MPJ Express hides types and collectives from jbtl. Leave out --mpj.");
            }
            options.add("-D" + DiagnosisOptions.CHECK_PROPERTY);
        }
        if (line.has(LaunchOption.PROFILE)) {
            options.add("-D" + DiagnosisOptions.PROFILE_PROPERTY);
        }
        String trace = line.last(LaunchOption.TRACE);
        if (trace != null) {
            options.add("-D" + DiagnosisOptions.TRACE_PROPERTY + "=" + writableFile(trace));
        }
        return new Diagnostics(
                options,
                line.time(LaunchOption.TIMEOUT),
                line.has(LaunchOption.DEBUG)
                        ? line.number(LaunchOption.DEBUG, "the rank of --debug", 0, ranks - 1)
                        : -1);
    }

    private static Path writableFile(String name) {
        Path file = Path.of(name).toAbsolutePath();
        if (name.endsWith(".java") || name.endsWith(".jar") || name.startsWith("-")) {
            throw new UsageException(
                    "--trace needs the file to write, as in --trace job.json, and not '" + name + "'.");
        } else if (Files.isDirectory(file)) {
            throw new UsageException("--trace names the folder " + file + ". Give a file, as in --trace job.json.");
        }
        Path folder = Objects.requireNonNull(file.getParent());
        if (!Files.isDirectory(folder) || !Files.isWritable(Files.exists(file) ? file : folder)) {
            throw new UsageException("--trace cannot write " + file + ": "
                    + (Files.isDirectory(folder) ? "permission is denied." : "there is no folder " + folder + "."));
        }
        return file;
    }

    /** Returns the options that one rank's JVM gets beyond those of all, and tells the user of a debugger's address. */
    public List<String> jvmOptionsOf(int rank) throws IOException {
        if (rank != debuggedRank) {
            return List.of();
        }
        String address = "127.0.0.1:" + freePort();
        System.err.println(
                "jbtl: rank " + rank + " waits for a debugger on " + address + ", as in jdb -attach " + address);
        return List.of("-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=" + address);
    }

    private static int freePort() throws IOException {
        InetAddress loopback = InetAddress.ofLiteral("127.0.0.1");
        try (var usual = new ServerSocket(USUAL_DEBUG_PORT, 1, loopback)) {
            return usual.getLocalPort();
        } catch (BindException inUse) {
            try (var any = new ServerSocket(0, 1, loopback)) {
                return any.getLocalPort();
            }
        }
    }
}
