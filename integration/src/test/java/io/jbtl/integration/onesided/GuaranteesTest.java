package io.jbtl.integration.onesided;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.jbtl.integration.harness.CaseMatrix;
import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.RankSupport;
import io.jbtl.integration.harness.UcxVersion;
import io.jbtl.integration.onesided.OneSidedPath.Way;
import io.jbtl.params.Params;
import io.jbtl.spi.AtomicOp;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Fetch;
import io.jbtl.spi.Outcome;
import io.jbtl.spi.Region;
import io.jbtl.spi.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** Atomicity, ordering and allocation, over long runs of real processes. */
@Tag("slow")
class GuaranteesTest {
    private static final VarHandle WORD = JAVA_LONG.varHandle();
    private static final long DATA = 0;
    private static final long FLAG = 64;

    @TestFactory
    Stream<DynamicTest> atomicity() {
        return new CaseMatrix(4)
                .addUnopened("four ranks add to one word over mixed paths", GuaranteesTest::addOverMixedPaths)
                .tests();
    }

    /** Each adds until the emulated rank has done its share, so that all paths contend throughout. */
    private static void addOverMixedPaths(Params.Builder params) throws Exception {
        int rank = RankSupport.rank();
        params.set("btl", "uct").set("btl_uct_memory_domains", rank == 3 ? "tcp" : "posix,tcp");
        params.set("btl_uct_rings", rank != 2);
        try (Btl btl = Btl.builder().params(params.build()).open()) {
            OneSidedRank party = new OneSidedRank(btl, 0);
            Region region = party.context.allocate(128);
            Path key = RankSupport.folder().resolve("key");
            if (rank == 0) {
                Files.write(key, region.key());
            }
            RankSupport.barrier(party.context);
            RemoteRegion word = party.peer.unpack(Files.readAllBytes(key));
            party.await("the grant", word::isReady);
            RankSupport.barrier(party.context);
            Way way = List.of(Way.DIRECT, Way.DIRECT, Way.NATIVE, Way.EMULATED).get(rank);
            way.carries(party, () -> add(party, word, rank == 3));
            RankSupport.barrier(party.context);
            if (rank == 0) {
                long claimed = region.segment().get(JAVA_LONG, 16);
                assertThat(claimed).isGreaterThan(20_000);
                assertThat(region.segment().get(JAVA_LONG, 0)).isEqualTo(claimed);
                assertThat(region.segment().get(JAVA_INT, 8)).isEqualTo((int) claimed);
            }
        }
    }

    private static void add(OneSidedRank party, RemoteRegion word, boolean setsThePace) {
        long added = 0;
        do {
            for (int i = 0; i < 500; i++, added++) {
                party.post(() -> word.tryAtomicLong(AtomicOp.ADD, 0, 1));
                party.post(() -> word.tryAtomicInt(AtomicOp.ADD, 8, 1));
            }
            party.context.progress();
        } while (setsThePace
                ? added < 20_000
                : added < 1_000_000_000 && party.fetch(stop -> word.tryAtomicLong(AtomicOp.OR, FLAG, 0, stop)) == 0);
        long total = added;
        party.peer.fence();
        party.post(() -> word.tryAtomicLong(AtomicOp.OR, FLAG, 1));
        party.post(() -> word.tryAtomicLong(AtomicOp.ADD, 16, total));
        party.complete(party.peer::tryFlush);
    }

    @TestFactory
    Stream<DynamicTest> orderingAndAllocation() {
        CaseMatrix matrix = new CaseMatrix(2).launch(JobLaunch::optimized);
        matrix.addUnopened("emulated data, then a direct flag", params -> {
            try (Btl btl = OneSidedPath.POSIX.open(params.set("btl_uct_posix_flags", "send,put-am,atomics"))) {
                OneSidedRank party = OneSidedPath.POSIX.party(btl);
                dataThenFlag(party, OneSidedPath.POSIX, 100_000);
                assertThat(party.count("rma_direct")).isGreaterThan(100_000);
                assertThat(party.count("rma_emulated") > 100_000).isEqualTo(btl.rank() == 0);
            }
        });
        matrix.addUnopened("data through cma, then an emulated flag", params -> {
            OneSidedPath setup = OneSidedPath.CMA_BESIDE_POSIX_REGISTERED;
            try (Btl btl = setup.open(params)) {
                assertThat(stale(setup.party(btl), setup, 50_000, true)).isZero();
            }
        });
        for (OneSidedPath setup : List.of(
                OneSidedPath.POSIX,
                OneSidedPath.POSIX_THROUGH_UCT,
                OneSidedPath.POSIX_EMULATED,
                OneSidedPath.CMA_BESIDE_TCP)) {
            matrix.addUnopened("nothing is allocated for an operation, " + setup, params -> {
                try (Btl btl = setup.open(params)) {
                    allocatesNothing(setup.party(btl), setup);
                }
            });
        }
        return matrix.tests(UcxVersion.RECENT);
    }

    private static void dataThenFlag(OneSidedRank party, OneSidedPath setup, int rounds) {
        assertThat(stale(party, setup, rounds, true)).isZero();
        assertThat(stale(party, setup, 10_000, false) > 0)
                .as("the receiver sees stale data once the fence is removed")
                .isEqualTo(party.btl.rank() == 1);
    }

    /** Rank 1 looks at the data of each round as soon as it sees the flag, and answers with its own flag. */
    private static int stale(OneSidedRank party, OneSidedPath setup, int rounds, boolean fence) {
        int stale = 0;
        try (Region mine = setup.region(party.context, 128);
                RemoteRegion theirs = party.share(mine)) {
            MemorySegment memory = mine.segment();
            MemorySegment data = MemorySegment.ofArray(new long[1]);
            Supplier<Outcome> raiseFlag = () -> theirs.tryAtomicLong(AtomicOp.ADD, FLAG, 1);
            for (long round = 1; round <= rounds; round++) {
                long number = round;
                if (party.btl.rank() == 0) {
                    data.set(JAVA_LONG, 0, number);
                    party.post(() -> theirs.tryPut(DATA, data, 0, 8));
                    if (fence) {
                        party.peer.fence();
                    }
                    party.post(raiseFlag);
                }
                party.await("the flag", () -> (long) WORD.getAcquire(memory, FLAG) == number);
                if (party.btl.rank() == 1) {
                    stale += memory.get(JAVA_LONG, DATA) == number ? 0 : 1;
                    party.post(raiseFlag);
                }
            }
            party.sync();
        }
        return stale;
    }

    /** Pools fill and code is compiled in the first batches, so the least counts. */
    private static void allocatesNothing(OneSidedRank party, OneSidedPath setup) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (Region mine = setup.region(party.context, 256);
                RemoteRegion theirs = party.share(mine)) {
            byte[] bytes = new byte[16];
            Fetch fetch = new Fetch();
            int[] open = {0};
            Completion done = _ -> open[0]--;
            List<Supplier<Outcome>> operations = List.of(
                    () -> theirs.tryPut(0, bytes, 0, 8),
                    () -> theirs.tryPut(8, mine, 128, 16, done),
                    () -> theirs.tryGetArray(0, bytes, 0, 16, done),
                    () -> theirs.tryPutWithSignal(32, mine, 128, 8, theirs, FLAG, 1, done),
                    () -> theirs.tryAtomicLong(AtomicOp.ADD, FLAG, 1, fetch),
                    () -> party.context.tryFlush(done));
            long least = Long.MAX_VALUE;
            for (int batch = 0; batch < 200 && least > 0; batch++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int round = 0; round < 500; round++) {
                    open[0] = 4;
                    for (int i = 0; i < operations.size(); i++) {
                        while (operations.get(i).get().shouldRetry()) {
                            party.context.progressOrIdle();
                        }
                    }
                    party.peer.fence();
                    while (open[0] > 0) {
                        party.context.progressOrIdle();
                    }
                }
                least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
            }
            party.sync();
            assertThat(least).isZero();
        }
    }
}
