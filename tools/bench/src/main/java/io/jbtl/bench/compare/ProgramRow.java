package io.jbtl.bench.compare;

import io.jbtl.bench.harness.Figures;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A row that launches one of WholePrograms, or the user's own program, on jbtl and on its peers.
 *
 * @param launcher how jbtl is started, in the words of scripts/peers/start
 * @param fact what is compared: {@code wall} is the time from launch to exit, and the program prints any other
 * @param goal the most that the ratio to the first peer should be, or NaN
 */
record ProgramRow(
        String name, String launcher, int ranks, String program, String fact, double goal, List<String> peers) {
    static final String OWN = "own-program";

    private static final String WALL = "wall";
    private static final String CURVE = "curve";
    private static final String WINDOWS = "windows";
    private static final String FILE = "file";
    private static final String STRIDED = "strided";
    private static final String MPICH = "mpich";
    private static final String MPI4PY = "mpi4py";
    private static final int MOST_TRIPS = 1_000_000;
    private static final String MEMORY = "memory";
    private static final String APART = "apart";
    private static final String C = "c";
    private static final String NIODEV = "niodev";
    private static final String PROXY = "proxy";
    private static final String SIGNALS = "signals";
    private static final Map<String, String> LABELS = Map.of(
            C,
            "Open MPI in C",
            NIODEV,
            "MPJ Express niodev",
            PROXY,
            "a Java thread",
            APART,
            "a JVM for each rank",
            MPICH,
            "MPICH in C",
            MPI4PY,
            MPI4PY,
            "send",
            "a send");

    /** The longer programs would take niodev a minute or more each. */
    static final List<ProgramRow> ALL = List.of(
            new ProgramRow("program-hello", "run", 2, "hello", WALL, 0.7, List.of(C, NIODEV)),
            new ProgramRow("program-hello-8", "run", 8, "hello", WALL, 0.7, List.of(C)),
            new ProgramRow("program-hello-32", "run", 32, "hello", WALL, 0.7, List.of(C)),
            new ProgramRow("program-two-jvms", "halves", 32, "hello", WALL, Double.NaN, List.of(C)),
            new ProgramRow("program-pingpong", "run", 2, "pingpong", WALL, 1, List.of(C)),
            new ProgramRow("program-stencil", "run", 2, "stencil", WALL, 1, List.of(C)),
            new ProgramRow("program-alltoall", "run", 2, "alltoall", WALL, 1, List.of(C)),
            new ProgramRow("program-transpose", "run", 2, "transpose", WALL, 1, List.of(C)),
            new ProgramRow("program-halos", "run", 2, "halos", WALL, 1, List.of(C)),
            new ProgramRow("program-halos-8", "run", 8, "halos", WALL, 1.2, List.of(C)),
            new ProgramRow("program-halos-32", "run", 32, "halos", WALL, Double.NaN, List.of(C)),
            new ProgramRow("program-mixed", "run", 2, "mixed", WALL, Double.NaN, List.of(C)),
            new ProgramRow("program-garbage", "run", 2, "garbage", WALL, 1.1, List.of(APART)),
            new ProgramRow("program-random", "run", 2, "random", WALL, 1.1, List.of(APART)),
            new ProgramRow("program-workers", "run", 4, "workers", WALL, Double.NaN, List.of(NIODEV)),
            new ProgramRow("program-allreduce", "run", 2, "allreduce", "allreduce", 1, List.of(NIODEV)),
            new ProgramRow("program-memory", "together", 2, MEMORY, MEMORY, Double.NaN, List.of(APART, NIODEV)),
            new ProgramRow("program-memory-32", "together", 32, MEMORY, MEMORY, Double.NaN, List.of(APART)),
            new ProgramRow("program-curve", "run", 2, CURVE, "trips-1000", Double.NaN, List.of(C)),
            new ProgramRow("window-put", "run", 2, WINDOWS, "put", 1, List.of(C)),
            new ProgramRow("window-fetch", "run", 2, WINDOWS, "fetch", 1, List.of(C)),
            new ProgramRow("window-strided", APART, 2, STRIDED, "time", 2, List.of("send")),
            new ProgramRow("file-write", "run", 2, FILE, "write", 1, List.of(MPICH)),
            new ProgramRow("file-read", "run", 2, FILE, "read", 1, List.of(MPICH)),
            new ProgramRow("object-record", APART, 2, "record", "time", 0.5, List.of(MPI4PY)),
            new ProgramRow("object-map", APART, 2, "map", "time", 0.5, List.of(MPI4PY)),
            new ProgramRow("object-nested", APART, 2, "nested", "time", 0.5, List.of(MPI4PY)),
            new ProgramRow("object-allgather", APART, 2, "allgather", "time", 0.5, List.of(MPI4PY)),
            new ProgramRow("object-pool", APART, 2, "pool", "time", 0.5, List.of(MPI4PY)),
            new ProgramRow("signal-latency", "native", 2, SIGNALS, "latency", Double.NaN, List.of(PROXY)),
            new ProgramRow("signal-stream", "native", 2, SIGNALS, "gap", Double.NaN, List.of(PROXY)),
            new ProgramRow("apart-hello", APART, 2, "hello", WALL, Double.NaN, List.of(C)),
            new ProgramRow("apart-hello-8", APART, 8, "hello", WALL, Double.NaN, List.of(C)),
            new ProgramRow("apart-stencil", APART, 2, "stencil", WALL, 1.2, List.of(C)),
            new ProgramRow("apart-transpose", APART, 2, "transpose", WALL, 1.3, List.of(C)),
            new ProgramRow("apart-halos", APART, 2, "halos", WALL, 1.4, List.of(C)),
            new ProgramRow("mpirun-hello", "mpirun", 2, "hello", WALL, Double.NaN, List.of(C)));

    static void runOwn(CompareOptions options) throws IOException, InterruptedException {
        new ProgramRow(options.program.getLast(), "run", 2, "", WALL, Double.NaN, List.of(NIODEV))
                .run(options, options.program);
    }

    void run(CompareOptions options) throws IOException, InterruptedException {
        String built = CompareOptions.ROOT + "/target/peers";
        run(
                options,
                switch (program) {
                    case FILE -> List.of(built, "OpenMpiPrograms", program, built + "/interleaved");
                    case WINDOWS, STRIDED -> List.of(built, "OpenMpiPrograms", program);
                    case MEMORY -> List.of(built, "ProcessMemory", program);
                    default -> List.of(built, peers.contains(MPI4PY) ? "ObjectPrograms" : "WholePrograms", program);
                });
    }

    private void run(CompareOptions options, List<String> line) throws IOException, InterruptedException {
        List<List<String>> sides = Stream.concat(Stream.of(launcher), peers.stream())
                .map(side -> Stream.concat(Stream.of("program", side, "" + ranks), line.stream())
                        .toList())
                .toList();
        // This writes jbtl's caches, and brings every side's files into memory.
        var _ = new Launches(options, 1, sides);
        var launches = new Launches(options, Launches.pairs(options), sides);
        Figures ours = launches.of(0, fact);
        for (int side = 1; side < sides.size(); side++) {
            Figures theirs = launches.of(side, fact);
            String verdict = side > 1 || Double.isNaN(goal)
                    ? ""
                    : "≤ " + goal + (ours.over(theirs).median() <= goal ? " met" : " MISSED");
            MarkdownTable.line(
                    name,
                    ranks + " ranks",
                    fact.equals(MEMORY)
                            ? "MiB"
                            : program.equals(WINDOWS) || program.equals(SIGNALS) || peers.contains(MPI4PY)
                                    ? "ns"
                                    : "ms",
                    ours,
                    label(side),
                    theirs,
                    verdict);
        }
        if (program.equals(CURVE)) {
            plot(launches, options);
        }
    }

    private void plot(Launches launches, CompareOptions options) throws IOException {
        var plot = new LogPlot(
                name,
                "Time since the first round trip of 8 bytes, ms (lower is better)",
                new LogPlot.Axis("round trips so far", 10, trips -> String.format(Locale.ROOT, "%,d", trips)));
        for (int side = 0; side <= peers.size(); side++) {
            for (int trips = 1; trips <= MOST_TRIPS; trips *= 10) {
                plot.add(label(side), trips, launches.of(side, "trips-" + trips).median());
            }
        }
        Compare.say("plotted " + plot.save(options.plots));
    }

    private String label(int side) {
        return side == 0 ? Rows.JBTL : Objects.requireNonNull(LABELS.get(peers.get(side - 1)));
    }
}
