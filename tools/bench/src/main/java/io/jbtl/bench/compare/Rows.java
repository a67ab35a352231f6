package io.jbtl.bench.compare;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What is compared with what, and the goals. */
final class Rows {
    static final String JBTL = "jbtl";

    private static final Row.Metric TIME = Row.Metric.TIME;
    private static final Row.Metric RATE = Row.Metric.RATE;
    private static final Row.Metric BANDWIDTH = Row.Metric.BANDWIDTH;
    private static final double NO_GOAL = Double.NaN;
    private static final String POSIX = " --mca btl_uct_memory_domains posix";
    private static final String TCP = " --mca btl_uct_memory_domains tcp";
    private static final String NIO = " --mca btl nio";
    private static final String NIO_TCP = NIO + " --mca btl_nio_modules tcp";
    private static final String MPI = " --level mpijava";
    private static final String MPJ = " --level mpj";
    private static final List<Integer> WORD = List.of(8);
    private static final List<Integer> MEBIBYTE = List.of(1 << 20);

    private static final List<Integer> COLLECTIVE_SIZES = List.of(8, 256, 8 << 10, 128 << 10, 1 << 20, 4 << 20);

    static final List<Row> ALL = List.of(
            new Row("btl-latency-posix", TIME, WORD, 0.9, jbtl("latency" + POSIX), overPosix("am_lat")),
            new Row("btl-rate-posix", RATE, WORD, 3, jbtl("rate" + POSIX), overPosix("am_bw")),
            new Row("btl-latency-tcp", TIME, WORD, 1.15, jbtl("latency" + TCP), overTcp("am_lat")),
            new Row("btl-rate-tcp", RATE, WORD, 10, jbtl("rate" + TCP), overTcp("am_bw")),
            new Row("rma-put", TIME, WORD, 1, jbtl("put" + POSIX), overPosix("put_lat")),
            new Row("rma-fence", TIME, WORD, 1.1, jbtl("fence" + POSIX), List.of(unfenced())),
            new Row("rma-atomic", TIME, WORD, 1, jbtl("atomic" + POSIX), overPosix("fadd")),
            new Row("proxy-rate-tcp", RATE, WORD, 1, jbtl("rate --virtual-threads 1000" + TCP), overTcp("am_bw")),
            new Row("mpi-latency-shm", TIME, WORD, 0.85, jbtl("latency" + MPI), openMpi("latency", 2)),
            new Row("mpi-rate", RATE, WORD, 1.5, jbtl("rate" + MPI), with(openMpi("rate", 2), jucx("rate"))),
            new Row("mpi-bandwidth", BANDWIDTH, MEBIBYTE, 1.1, jbtl("bandwidth" + MPI), openMpi("bandwidth", 2)),
            new Row(
                    "mpi-latency-tcp",
                    TIME,
                    WORD,
                    1,
                    jbtl("latency" + MPI + TCP),
                    openMpi("latency", 2, "tcp", "ucx-tcp")),
            new Row(
                    "nio-latency-shm",
                    TIME,
                    WORD,
                    1.05,
                    jbtl("latency" + MPI + NIO),
                    List.of(overUct("latency" + MPI))),
            new Row(
                    "nio-latency-tcp",
                    TIME,
                    WORD,
                    1,
                    jbtl("latency" + MPI + NIO_TCP),
                    openMpi("latency", 2, "tcp", "ucx-tcp")),
            new Row(
                    "nio-bandwidth-tcp",
                    BANDWIDTH,
                    MEBIBYTE,
                    1,
                    jbtl("bandwidth" + MPI + NIO_TCP),
                    openMpi("bandwidth", 2, "tcp", "ucx-tcp")),
            new Row("mpi-barrier", TIME, List.of(0), 1, jbtl("barrier" + MPI), openMpi("barrier", 2)),
            new Row("mpi-pipeline", TIME, WORD, 1, jbtl("pipeline" + MPI), openMpi("pipeline", 2)),
            new Row("mpi-incast-8", TIME, WORD, 1, jbtl("incast" + MPI, 8), openMpi("incast", 8)),
            // Open MPI 5.0 hangs in this one on its uct path.
            new Row(
                    "mpi-strided",
                    TIME,
                    List.of(16 << 10),
                    1,
                    jbtl("strided" + MPI),
                    openMpi("strided", 2, "sm", "ucx")),
            new Row("mpi-two-paths", TIME, WORD, 1, jbtl("two-paths" + MPI, 3), openMpi("two-paths", 3, "sm-and-tcp")),
            collective("allreduce", 2),
            collective("allreduce", 8),
            collective("bcast", 2),
            collective("bcast", 8),
            new Row("mpi-alltoall-8", TIME, List.of(1024), 1, jbtl("alltoall" + MPI, 8), openMpi("alltoall", 8)),
            inOneJvm("threads-latency", "latency", 2, List.of(8, 16 << 10, 1 << 20)),
            inOneJvm("threads-allreduce", "allreduce", 2, List.of(8, 1 << 20)),
            inOneJvm("threads-allreduce-8", "allreduce", 8, List.of(8, 128 << 10)),
            new Row("mpj-latency", TIME, WORD, 0.1, jbtl("latency" + MPJ), List.of(niodev("latency"))),
            new Row("mpj-bandwidth", BANDWIDTH, MEBIBYTE, 3, jbtl("bandwidth" + MPJ), List.of(niodev("bandwidth"))),
            new Row("sweep-latency", TIME, powers(1), 1.1, jbtl("latency" + MPI), everyPeer("latency")),
            new Row("sweep-bandwidth", BANDWIDTH, powers(2), NO_GOAL, jbtl("bandwidth" + MPI), everyPeer("bandwidth")));

    private Rows() {}

    private static Row collective(String test, int ranks) {
        return new Row(test + "-" + ranks, TIME, COLLECTIVE_SIZES, 0.9, jbtl(test + MPI, ranks), openMpi(test, ranks));
    }

    private static Row inOneJvm(String name, String test, int ranks, List<Integer> sizes) {
        return new Row(
                name,
                TIME,
                sizes,
                NO_GOAL,
                jbtl(test + MPI + " --ranks-per-jvm " + ranks, ranks),
                openMpi(test, ranks));
    }

    /** Up to 4 MiB. */
    private static List<Integer> powers(int step) {
        return IntStream.iterate(1, size -> size <= 4 << 20, size -> size << step)
                .boxed()
                .toList();
    }

    private static Side jbtl(String arguments) {
        return jbtl(arguments, 2);
    }

    private static Side jbtl(String arguments, int ranks) {
        return new Side(JBTL, "", Side.Kind.JVM, ranks, words("jbtl bench " + arguments + " -n " + ranks + " --turns"));
    }

    private static Side overUct(String arguments) {
        return new Side("uct", "", Side.Kind.JVM, 2, jbtl(arguments).words());
    }

    private static Side unfenced() {
        return new Side("no fence", "", Side.Kind.JVM, 2, jbtl("put" + POSIX).words());
    }

    private static List<Side> overPosix(String test) {
        return perftest(test, "posix memory");
    }

    private static List<Side> overTcp(String test) {
        return perftest(test, "tcp lo");
    }

    private static List<Side> perftest(String test, String device) {
        return List.of(new Side("ucx_perftest", test, Side.Kind.PERFTEST, 2, words("perftest " + test + " " + device)));
    }

    private static List<Side> openMpi(String test, int ranks) {
        return openMpi(test, ranks, "sm", "ucx", "uct");
    }

    private static List<Side> openMpi(String test, int ranks, String... paths) {
        return Stream.of(paths)
                .map(path ->
                        new Side("Open MPI", path, Side.Kind.NATIVE, ranks, List.of("openmpi", path, "" + ranks, test)))
                .toList();
    }

    private static Side jucx(String test) {
        return new Side("JUCX", "", Side.Kind.JVM, 2, List.of("jucx", test));
    }

    private static Side niodev(String test) {
        return new Side("MPJ Express", "niodev", Side.Kind.JVM, 2, List.of("niodev", test));
    }

    private static List<Side> everyPeer(String test) {
        return with(openMpi(test, 2), jucx(test));
    }

    private static List<Side> with(List<Side> sides, Side... more) {
        return Stream.concat(sides.stream(), Stream.of(more)).toList();
    }

    private static List<String> words(String line) {
        return List.of(line.split(" "));
    }
}
