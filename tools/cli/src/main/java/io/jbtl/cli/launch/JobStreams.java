package io.jbtl.cli.launch;

import io.jbtl.cli.UsageException;
import io.jbtl.cli.options.LaunchLine;
import io.jbtl.cli.options.LaunchOption;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * What becomes of the ranks' standard streams. The launcher sees to it for a rank that is a process, and a JVM with several ranks does so itself.
 *
 * @param tags whether each line of output starts with its rank
 * @param copies how the names of the files begin that get a copy of each rank's output, or empty
 * @param inputRank the rank that gets the input, or -1
 */
public record JobStreams(boolean tags, String copies, int inputRank) {
    public static final JobStreams PLAIN = new JobStreams(false, "", 0);

    private static final String TAGS = "jbtl.streams.tags";
    private static final String COPIES = "jbtl.streams.copies";
    private static final String INPUT = "jbtl.streams.input";

    static JobStreams read(LaunchLine line, int ranks) {
        String name = line.last(LaunchOption.OUTPUT_FILE);
        String input = line.last(LaunchOption.STDIN);
        var streams = new JobStreams(
                line.has(LaunchOption.TAG_OUTPUT),
                name == null ? "" : Path.of(name).toAbsolutePath().toString(),
                input == null
                        ? 0
                        : input.equals("none")
                                ? -1
                                : line.number(LaunchOption.STDIN, "--stdin, unless it is none,", 0, ranks - 1));
        try {
            streams.copyOf(0, false).close();
        } catch (IOException e) {
            throw new UsageException("--output-filename cannot write its files: " + e + ".");
        }
        return streams;
    }

    /** Returns the options from which a JVM gets its {@link #ofThisJvm}. */
    List<String> jvmOptions() {
        return List.of("-D" + TAGS + "=" + tags, "-D" + COPIES + "=" + copies, "-D" + INPUT + "=" + inputRank);
    }

    public static JobStreams ofThisJvm() {
        return new JobStreams(Boolean.getBoolean(TAGS), System.getProperty(COPIES, ""), Integer.getInteger(INPUT, 0));
    }

    /** Tags and file names have Open MPI's form, which users' scripts look for. */
    public LineBuffer open(JobOutput to, int rank, boolean errors) {
        try {
            return new LineBuffer(
                    to, tags ? "[1," + rank + (errors ? "]<stderr>: " : "]<stdout>: ") : "", copyOf(rank, errors));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private OutputStream copyOf(int rank, boolean errors) throws IOException {
        if (copies.isEmpty()) {
            return OutputStream.nullOutputStream();
        }
        Path file = Path.of(copies + ".1." + rank + (errors ? ".err" : ".out"));
        if (!Files.isDirectory(file.resolveSibling(""))) {
            Files.createDirectories(file.resolveSibling(""));
        }
        return new FileOutputStream(file.toFile());
    }
}
