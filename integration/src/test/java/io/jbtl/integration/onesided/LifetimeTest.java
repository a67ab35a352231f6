package io.jbtl.integration.onesided;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.integration.harness.CaseMatrix;
import io.jbtl.integration.harness.Checkout;
import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.RankSupport;
import io.jbtl.integration.onesided.OneSidedPath.Way;
import io.jbtl.params.Params;
import io.jbtl.spi.AtomicOp;
import io.jbtl.spi.Btl;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Context;
import io.jbtl.spi.PeerException;
import io.jbtl.spi.Region;
import io.jbtl.spi.RemoteRegion;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Regions whose holders are busy, elsewhere, gone or dead, and the parameters that bound operations. */
@Tag("slow")
class LifetimeTest {
    @TestFactory
    Stream<DynamicTest> onUct() {
        CaseMatrix matrix = new CaseMatrix(2);
        for (OneSidedPath setup : List.of(
                OneSidedPath.POSIX, OneSidedPath.POSIX_EMULATED, OneSidedPath.CMA_BESIDE_TCP, OneSidedPath.TCP)) {
            matrix.addUnopened("a busy holder, " + setup, params -> busyHolder(params, setup));
            matrix.addUnopened("closing with all left open, " + setup, params -> leftOpen(params, setup));
            matrix.addUnopened("another context and level, " + setup, params -> elsewhere(params, setup));
        }
        for (OneSidedPath setup : List.of(
                OneSidedPath.POSIX_THROUGH_UCT,
                OneSidedPath.CMA_BESIDE_TCP,
                OneSidedPath.TCP,
                OneSidedPath.TCP_EMULATED)) {
            matrix.addUnopened("put_limit and get_limit, " + setup, params -> limits(params, setup));
        }
        return matrix.addUnopened("masked operations", LifetimeTest::masked).tests();
    }

    /** The holder writes after the owner has stopped waiting for it, and before it has heard of the release. */
    private static void busyHolder(Params.Builder params, OneSidedPath setup) {
        try (Btl btl = setup.open(params.set("btl_base_release_timeout", RankSupport.rank() == 0 ? "100ms" : "10s"))) {
            OneSidedRank party = setup.party(btl);
            Region mine = setup.region(party.context, 4096);
            RemoteRegion theirs = party.share(mine);
            party.await("the grant", theirs::isReady);
            RankSupport.barrier(party.context);
            RankSupport.barrier();
            if (btl.rank() == 0) {
                mine.close();
                assertThat(mine.tryClose()).isTrue();
                assertThat(mine.segment().scope().isAlive()).isTrue();
            }
            RankSupport.barrier();
            if (btl.rank() == 1) {
                party.post(() -> theirs.tryPut(0, new byte[] {7}, 0, 1));
                assertThat(party.result(party.peer::tryFlush)).isNull();
            } else {
                party.await("the release", () -> !mine.segment().scope().isAlive());
            }
            party.swap();
        }
    }

    private static void leftOpen(Params.Builder params, OneSidedPath setup) {
        List<BtlException> results = new ArrayList<>();
        Region mine;
        RemoteRegion theirs;
        try (Btl btl = setup.open(params)) {
            OneSidedRank party = setup.party(btl);
            mine = setup.region(party.context, 1 << 20);
            theirs = party.share(mine);
            party.await("the grant", theirs::isReady);
            RankSupport.barrier(party.context);
            RankSupport.barrier();
            party.post(() -> theirs.tryPut(0, mine, 0, 1 << 20, results::add));
            party.peer.fence();
            party.post(() -> theirs.tryGetArray(0, new long[1000], 0, 1000, results::add));
        }
        assertThat(results).containsExactly(null, null);
        assertThat(mine.segment().scope().isAlive()).isFalse();
        assertThatThrownBy(() -> theirs.tryAtomicLong(AtomicOp.ADD, 0, 1)).hasMessageContaining("closed");
        theirs.close();
        mine.close();
    }

    private static void elsewhere(Params.Builder params, OneSidedPath setup) {
        try (Btl btl = setup.open(params.set("btl_uct_num_contexts_per_module", 2))) {
            OneSidedRank party = setup.party(btl);
            Context other = btl.context(1);
            Region mine = setup.region(party.context, 8);
            RemoteRegion theirs = other.endpoint(party.peer.rank(), 3).unpack(party.swap(mine.key()));
            RankSupport.await(
                    other, "room", () -> !theirs.tryPut(0, new byte[] {7}, 0, 1).shouldRetry());
            RankSupport.await(other, "the put", () -> mine.segment().get(JAVA_LONG, 0) != 0);
            RankSupport.barrier(other, party.context);
            RankSupport.await(other, "the release", mine::tryClose);
            RankSupport.barrier(other, party.context);
            assertThatThrownBy(theirs::isReady).hasMessageContaining("revoked");
            RankSupport.barrier();
        }
    }

    private static void limits(Params.Builder params, OneSidedPath setup) {
        try (Btl btl = setup.open(params.set("btl_uct_put_limit", 64).set("btl_uct_get_limit", 128))) {
            OneSidedRank party = setup.party(btl);
            Region mine = setup.region(party.context, 4096);
            RemoteRegion theirs = party.share(mine);
            party.complete(done -> theirs.tryPut(0, mine, 2048, 64, done));
            party.complete(done -> theirs.tryPut(0, mine, 2048, 65, done));
            assertThat(party.count(setup.put.counter())).isEqualTo(1 + 2);
            long before = party.count(setup.get.counter());
            party.complete(done -> theirs.tryGet(0, mine, 2048, 128, done));
            party.complete(done -> theirs.tryGet(0, mine, 2048, 1025, done));
            assertThat(party.count(setup.get.counter()) - before).isEqualTo(1 + 9);
            party.sync();
        }
    }

    private static void masked(Params.Builder params) {
        params.set("btl_uct_posix_flags", "send,put,atomics,fetching-atomics,atomic-am");
        try (Btl btl = OneSidedPath.POSIX.open(params.set("btl_uct_posix_atomic_flags", "add,global"))) {
            OneSidedRank party = OneSidedPath.POSIX.party(btl);
            Region mine = party.context.allocate(8);
            RemoteRegion theirs = party.share(mine);
            assertThat(party.result(done -> theirs.tryGet(0, mine, 0, 8, done))).hasMessageContaining("flags");
            assertThatThrownBy(() -> theirs.tryGet(0, mine, 0, 8, _ -> {})).hasMessageContaining("neither natively");
            Way.DIRECT.carries(party, () -> party.fetch(old -> theirs.tryAtomicLong(AtomicOp.ADD, 0, 1, old)));
            Way.EMULATED.carries(party, () -> party.fetch(old -> theirs.tryAtomicLong(AtomicOp.XOR, 0, 1, old)));
            party.sync();
        }
    }

    @TestFactory
    Stream<DynamicTest> aDeadPeerBlocksNoReleaseAndEndsEachOperationOnce() {
        return Stream.of(OneSidedPath.POSIX_EMULATED, OneSidedPath.CMA_BESIDE_POSIX_REGISTERED, OneSidedPath.TCP)
                .map(setup -> DynamicTest.dynamicTest(
                        setup.name(),
                        () -> assertThat(JobLaunch.of(2, Survivor.class, setup.name())
                                        .options("--keep-going")
                                        .run()
                                        .toString())
                                .contains("rank 0 survived")));
    }

    public static final class Survivor {
        private Survivor() {}

        public static void main(String[] args) {
            OneSidedPath setup = OneSidedPath.valueOf(args[0]);
            List<BtlException> results = new ArrayList<>();
            try (Btl btl = setup.open(Params.builder().isolated().set("btl_uct_tcp_devices", "lo"))) {
                OneSidedRank party = setup.party(btl);
                party.context.onPeerFailure(_ -> {});
                Region mine = setup.region(party.context, 1 << 20);
                RemoteRegion theirs = party.share(mine);
                party.await("the grant", theirs::isReady);
                RankSupport.barrier(party.context);
                RankSupport.barrier();
                if (btl.rank() == 1) {
                    Runtime.getRuntime().halt(9);
                }
                try {
                    // The atomic is emulated, so nothing after the fence can end while the peer makes no progress.
                    party.post(() -> theirs.tryPut(0, mine, 0, 1 << 20, _ -> {}));
                    party.post(() -> theirs.tryAtomicLong(AtomicOp.ADD, 0, 1));
                    party.peer.fence();
                    party.post(() -> theirs.tryGet(0, mine, 0, 1 << 20, results::add));
                    party.post(() -> party.peer.tryFlush(results::add));
                    party.await("the errors", () -> results.size() == 2);
                } catch (PeerException early) {
                    party.await("the errors", mine::tryClose);
                }
                mine.close();
                assertThatThrownBy(theirs::mapping).isInstanceOf(PeerException.class);
            }
            assertThat(results).hasSizeLessThanOrEqualTo(2).allMatch(error -> error instanceof PeerException);
            System.out.println("rank 0 survived");
        }
    }

    @Test
    void theExampleRuns() {
        String example = Checkout.ROOT.resolve("examples/OneSided.java").toString();
        for (ForcedTransport transport : List.of(ForcedTransport.POSIX_RINGS, ForcedTransport.TCP)) {
            assertThat(JobLaunch.of(3, example)
                            .over(transport)
                            .run()
                            .assertSuccess()
                            .out())
                    .contains("3 ranks put 200000 squares, and all are right");
        }
    }
}
