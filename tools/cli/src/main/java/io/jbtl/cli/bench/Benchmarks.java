package io.jbtl.cli.bench;

import static io.jbtl.cli.bench.Benchmark.Kind.COLLECTIVE;
import static io.jbtl.cli.bench.Benchmark.Kind.PAIR;
import static io.jbtl.cli.bench.Benchmark.Kind.THREADED;
import static io.jbtl.cli.bench.Metric.BANDWIDTH;
import static io.jbtl.cli.bench.Metric.LOAD;
import static io.jbtl.cli.bench.Metric.RATE;
import static io.jbtl.cli.bench.Metric.TIME;
import static java.util.stream.Collectors.joining;

import io.jbtl.cli.UsageException;
import io.jbtl.cli.bench.Benchmark.Kind;
import java.util.Iterator;
import java.util.List;

/** Every benchmark there is. It iterates over the names of the tests, for the help and for shell completion. */
final class Benchmarks implements Iterable<String> {
    private static final List<Integer> SMALL_SIZES = List.of(8, 64, 256, 1 << 10, 4 << 10);
    private static final List<Integer> ALL_SIZES =
            List.of(8, 64, 256, 1 << 10, 4 << 10, 16 << 10, 64 << 10, 256 << 10, 1 << 20, 4 << 20);

    private static final List<Benchmark<?>> ALL = List.of(
            new Benchmark<>("latency", "btl", PAIR, TIME, ALL_SIZES, BtlSession::new, PingPong::new),
            new Benchmark<>("rate", "btl", PAIR, RATE, SMALL_SIZES, BtlSession::new, OneWay::ofWholeMessages),
            new Benchmark<>("rate", "btl", THREADED, RATE, SMALL_SIZES, ProxySession::new, ThreadedRate::new),
            new Benchmark<>("put", "btl", PAIR, TIME, ALL_SIZES, BtlSession::new, PutPingPong::plain),
            new Benchmark<>("fence", "btl", PAIR, TIME, List.of(8), BtlSession::new, PutPingPong::fenced),
            new Benchmark<>("get", "btl", PAIR, TIME, ALL_SIZES, BtlSession::new, Gets::new),
            new Benchmark<>("atomic", "btl", PAIR, TIME, List.of(4, 8), BtlSession::new, FetchAdds::new),
            new Benchmark<>("priority", "btl", PAIR, TIME, List.of(8, 1 << 10), BtlSession::new, UnderLoad::new),
            new Benchmark<>("idle", "btl", PAIR, LOAD, List.of(0), BtlSession::new, Idle::inContext),
            new Benchmark<>("idle", "btl", THREADED, LOAD, List.of(0), ProxySession::new, Idle::inProxy),
            new Benchmark<>("bandwidth", "btl", PAIR, BANDWIDTH, ALL_SIZES, BtlSession::new, OneWay::new),
            new Benchmark<>("latency", "mpi", PAIR, TIME, ALL_SIZES, MpiSession::new, MpiPingPong::new),
            new Benchmark<>("rate", "mpi", PAIR, RATE, SMALL_SIZES, MpiSession::new, MpiWindows::new),
            new Benchmark<>("bandwidth", "mpi", PAIR, BANDWIDTH, ALL_SIZES, MpiSession::new, MpiWindows::new),
            new Benchmark<>("barrier", "mpi", COLLECTIVE, TIME, List.of(0), MpiSession::new, MpiBarrier::new),
            new Benchmark<>("allreduce", "mpi", COLLECTIVE, TIME, ALL_SIZES, MpiSession::new, MpiAllreduce::new),
            new Benchmark<>("alltoall", "mpi", COLLECTIVE, TIME, ALL_SIZES, MpiSession::new, MpiAlltoall::new),
            new Benchmark<>("team-create", "mpi", COLLECTIVE, TIME, List.of(0), MpiSession::new, MpiTeamCreate::new),
            new Benchmark<>("latency", "mpj", PAIR, TIME, ALL_SIZES, MpjLevel::open, MpjLevel::trial),
            new Benchmark<>("rate", "mpj", PAIR, RATE, SMALL_SIZES, MpjLevel::open, MpjLevel::trial),
            new Benchmark<>("bandwidth", "mpj", PAIR, BANDWIDTH, ALL_SIZES, MpjLevel::open, MpjLevel::trial));

    @Override
    public Iterator<String> iterator() {
        return ALL.stream().map(Benchmark::test).distinct().iterator();
    }

    /** An empty {@code level} means the lowest that has the test. */
    static Benchmark<?> find(String test, String level, boolean threaded) {
        List<Benchmark<?>> named =
                ALL.stream().filter(each -> each.test().equals(test)).toList();
        if (named.isEmpty()) {
            throw new UsageException(
                    "there is no test '" + test + "'. Choose from " + String.join(", ", new Benchmarks()) + ".");
        }
        String wanted = level.isEmpty() ? named.getFirst().level() : level;
        List<Benchmark<?>> atLevel =
                named.stream().filter(each -> each.level().equals(wanted)).toList();
        if (atLevel.isEmpty()) {
            throw new UsageException(test + " has no level '" + level + "'. Choose from "
                    + named.stream().map(Benchmark::level).distinct().collect(joining(", ")) + ".");
        }
        return atLevel.stream()
                .filter(each -> (each.kind() == Kind.THREADED) == threaded)
                .findFirst()
                .orElseThrow(() -> new UsageException(test + " at level " + wanted
                        + (threaded ? " does not take" : " needs") + " --virtual-threads."));
    }
}
