package io.jbtl.integration.failure;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.RankChecks;
import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.Modex;
import io.jbtl.tck.LocalJob;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** Rank 0 uses ten real peers. Whether the job has no others or 10,000 simulated ones must make no difference. */
@Tag("slow")
public class ManyPeersTest {
    private static final int REAL = 11;
    private static final int MANY = 10_001;

    /** All the real ranks are in this heap, so a byte for each peer would come to more than this. */
    private static final long HEAP_NOISE = 100_000;

    /** What rank 0's job holds, and what 10,000 idle calls of progress allocate and ask the bootstrap. */
    private record Cost(ProcessFootprint held, long idleBytes, long idleCalls, long strangersFetched) {}

    /** A rank of a job in which every rank beyond the real ones publishes what rank 1 does. */
    private record Padded(Bootstrap real, int size, AtomicLong calls, AtomicLong strangers) implements Bootstrap {
        @Override
        public String jobId() {
            return real.jobId();
        }

        @Override
        public int rank() {
            return real.rank();
        }

        @Override
        public int node(int rank) {
            calls.incrementAndGet();
            return rank / REAL;
        }

        @Override
        public boolean oneMachine() {
            return false;
        }

        @Override
        public Modex exchange(byte[] mine, Duration timeout) {
            Modex modex = real.exchange(mine, timeout);
            return rank -> {
                calls.incrementAndGet();
                strangers.addAndGet(rank < REAL ? 0 : 1);
                return modex.get(rank < REAL ? rank : 1);
            };
        }

        @Override
        public void abort(int status, String reason) {
            real.abort(status, reason);
        }

        @Override
        public void close() {}
    }

    private static Map<String, Supplier<Params.Builder>> paths() {
        Map<String, Supplier<Params.Builder>> paths = new TreeMap<>();
        paths.put("memory", () -> Params.builder().isolated().set("btl", "memory"));
        for (ForcedTransport transport : List.of(ForcedTransport.POSIX_RINGS, ForcedTransport.TCP_WIRED_BY_TCP)) {
            paths.put(transport.name(), () -> FailureScenario.params(transport, Duration.ofMinutes(1)));
        }
        return paths;
    }

    @TestFactory
    Stream<DynamicTest> unusedPeersCostNothing() {
        return RankChecks.tests(
                List.copyOf(paths().keySet()),
                ucx -> JobLaunch.of(1, ManyPeersTest.class)
                        .options(ProcessFootprint.JVM_OPTIONS)
                        .ucx(ucx));
    }

    public static void main(String[] args) {
        paths().forEach((name, params) -> RankChecks.check(name, () -> {
            cost(REAL, params); // Loads what is loaded once.
            // UCX maps a peer's buffers on their first use, and now and then a job gets by without one peer's. So the
            // fuller of two jobs counts.
            Cost few = Collections.max(
                    List.of(cost(REAL, params), cost(REAL, params)),
                    Comparator.comparingLong(cost -> cost.held().shared()));
            // Once in hundreds of jobs, there are two more descriptors. A cost for each peer would show in both jobs.
            List<Cost> large = List.of(cost(MANY, params), cost(MANY, params));
            Cost many = Collections.min(
                    large, Comparator.comparingLong(cost -> cost.held().descriptors()));
            String both = few + " and " + many;
            System.out.println(name + ": " + both);
            assertThat(many.held().heap() - few.held().heap()).as(both).isLessThan(HEAP_NOISE);
            many.held().assertFlatSince(few.held(), name);
            assertThat(large)
                    .as("%s", large)
                    .flatMap(cost -> List.of(cost.idleBytes(), cost.idleCalls(), cost.strangersFetched()))
                    .containsOnly(0L);
        }));
    }

    private static Cost cost(int size, Supplier<Params.Builder> params) throws Exception {
        AtomicLong calls = new AtomicLong();
        AtomicLong strangers = new AtomicLong();
        AtomicReferenceArray<Btl> ranks = new AtomicReferenceArray<>(REAL);
        List<Bootstrap> bootstraps = LocalJob.of(REAL).bootstraps();
        onEachRank(rank -> ranks.set(
                rank,
                Btl.builder()
                        .params(params.get().build())
                        .bootstrap(new Padded(bootstraps.get(rank), size, calls, strangers))
                        .open()));
        try {
            talk(ranks);
            Context context = ranks.get(0).context(0);
            var thread = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
            long callsBefore = calls.get();
            long before = thread.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 10_000; i++) {
                context.progress();
            }
            long allocated = thread.getCurrentThreadAllocatedBytes() - before;
            return new Cost(ProcessFootprint.now(), allocated, calls.get() - callsBefore, strangers.get());
        } finally {
            onEachRank(rank -> ranks.get(rank).close());
        }
    }

    private static void talk(AtomicReferenceArray<Btl> ranks) {
        List<NumberedStream> streams =
                Stream.generate(NumberedStream::new).limit(REAL).toList();
        for (int rank = 1; rank < REAL; rank++) {
            ranks.get(rank).context(0).onReceive(NumberedStream.TAG, streams.get(rank));
        }
        Context first = ranks.get(0).context(0);
        long start = System.nanoTime();
        for (int calm = 0; calm < 20; PeerFailureTest.nap()) {
            assertThat(System.nanoTime() - start)
                    .as("the wait for the messages")
                    .isLessThan(30_000_000_000L);
            int work = first.progress();
            for (int rank = 1; rank < REAL; rank++) {
                NumberedStream stream = streams.get(rank);
                stream.send(first.endpoint(rank), 100 - stream.sent());
                work += ranks.get(rank).context(0).progress() + (stream.received() < 100 ? 1 : 0);
            }
            calm = work == 0 ? calm + 1 : 0;
        }
    }

    private static void onEachRank(IntConsumer task) throws Exception {
        List<Future<?>> threads = new ArrayList<>();
        IntStream.range(0, REAL).forEach(rank -> threads.add(PeerFailureTest.fork(() -> task.accept(rank))));
        for (Future<?> thread : threads) {
            thread.get(1, TimeUnit.MINUTES);
        }
    }
}
