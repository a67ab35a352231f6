package io.jbtl.spi;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.onesided.RmaProtocol;
import io.jbtl.spi.region.RegionKey;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The life of a region's memory, and what an owner does with messages that no sound peer sends. */
class RegionTest {
    private final Loopback loopback = new Loopback(3);
    private final Btl btl = loopback.open(Map.of());
    private final Context context = btl.context(0);
    private final Endpoint endpoint = context.endpoint(0);

    @AfterEach
    void close() {
        btl.close();
    }

    @Test
    void theLastRegionInAnArenaClosesIt() {
        Arena arena = Arena.ofShared();
        Region first = context.register(arena.allocate(8, 8), arena);
        Region second = context.register(arena.allocate(8, 8), arena);
        first.close();
        assertThat(arena.scope().isAlive()).isTrue();
        second.close();
        assertThat(arena.scope().isAlive()).isFalse();
        assertThat(loopback.fates).containsExactly("closed", "closed");
        assertThatThrownBy(first::key).hasMessageContaining("is closed");
    }

    @Test
    void memoryThatTheLayerCannotControlIsRefused() {
        try (Arena confined = Arena.ofConfined();
                Arena shared = Arena.ofShared()) {
            MemorySegment good = shared.allocate(16, 8);
            assertThatThrownBy(() -> context.register(confined.allocate(8, 8), confined))
                    .hasMessageContaining("confined");
            assertThatThrownBy(() -> context.register(good, Arena.global())).hasMessageContaining("not of the arena");
            assertThatThrownBy(() -> context.register(good.asReadOnly(), shared))
                    .hasMessageContaining("writable");
            assertThatThrownBy(() -> context.register(good.asSlice(4), shared)).hasMessageContaining("multiple of 8");
            assertThatThrownBy(() -> context.register(MemorySegment.ofArray(new long[1]), shared))
                    .hasMessageContaining("native");
            assertThatThrownBy(() -> context.allocate(0)).isInstanceOf(IllegalArgumentException.class);
            assertThatThrownBy(() -> context.allocate(RmaProtocol.MAX_REGION)).isInstanceOf(BtlException.class);
        }
    }

    @Test
    void aFailedHolderBlocksNoReleaseButItsMemoryIsSetAside() {
        Region region = context.allocate(8);
        RemoteRegion remote = endpoint.unpack(region.key());
        await(remote::isReady);
        MemorySegment mapping = remote.mapping().orElseThrow();
        context.onPeerFailure(_ -> {});
        context.declareFailed(0, "it fell silent");
        region.close();
        assertThat(loopback.fates).containsExactly("set aside");
        assertThat(mapping.scope().isAlive()).isFalse();
    }

    @Test
    void aRegionClosedLaterOutlastsTheReleaseTimeoutAndGoesWhenItsHolderAgrees() throws InterruptedException {
        Loopback own = new Loopback(4);
        try (Btl layer = own.open(Map.of("btl_base_release_timeout", "1ms"))) {
            Context holder = layer.context(0);
            Region region = holder.allocate(8);
            RemoteRegion remote = holder.endpoint(0).unpack(region.key());
            await(holder, remote::isReady);
            region.closeLater();
            Thread.sleep(5);
            region.closeLater();
            assertThat(region.segment().scope().isAlive()).isTrue();
            assertThatThrownBy(region::key).hasMessageContaining("is closed");
            await(holder, () -> own.fates.getFirst() != null);
            assertThat(own.fates).containsExactly("closed");
            assertThat(region.segment().scope().isAlive()).isFalse();
            assertThatThrownBy(remote::isReady).hasMessageContaining("revoked");
        }
    }

    @Test
    void aRegionClosedLaterGoesAtOnceIfUnusedAndOtherwiseAfterItsLastOperation() {
        context.allocate(8).closeLater();
        assertThat(loopback.fates).containsExactly("closed");
        Region buffer = context.allocate(8);
        buffer.segment().set(JAVA_LONG, 0, 42);
        Region target = context.allocate(8);
        RemoteRegion remote = endpoint.unpack(target.key());
        assertThat(remote.tryPut(0, buffer, 0, 8, _ -> {})).isEqualTo(Outcome.ACCEPTED);
        buffer.closeLater();
        assertThat(loopback.fates.get(1)).isNull();
        await(() -> "closed".equals(loopback.fates.get(1)) && target.segment().get(JAVA_LONG, 0) == 42);
    }

    @Test
    void aPutThatLosesItsBufferGivesNoSignal() {
        Region region = context.allocate(16);
        RemoteRegion remote = endpoint.unpack(region.key());
        List<BtlException> results = new ArrayList<>();
        try (Arena arena = Arena.ofConfined()) {
            assertThat(remote.tryPutWithSignal(0, arena.allocate(8), 0, 8, remote, 8, 1, results::add))
                    .isEqualTo(Outcome.ACCEPTED);
        }
        assertThat(endpoint.tryFlush(results::add)).isEqualTo(Outcome.ACCEPTED);
        await(() -> results.size() == 2);
        assertThat(results).allSatisfy(error -> assertThat(error).hasMessageContaining("lost its buffer"));
        assertThat(region.segment().get(JAVA_LONG, 8)).isZero();
    }

    @Test
    void anOperationOnARevokedKeyIsReportedEvenWithNoFlush() {
        Region region = context.allocate(8);
        byte[] key = region.key();
        region.close();
        assertThat(endpoint.unpack(key).tryAtomicLong(AtomicOp.ADD, 0, 1)).isEqualTo(Outcome.ACCEPTED);
        assertThatThrownBy(() -> await(() -> false)).hasMessageContaining("revoked");
    }

    @Test
    void aSignalThatIsDroppedIsReportedEvenWithNoFlush() {
        RemoteRegion remote = endpoint.unpack(context.allocate(16).key());
        try (Arena arena = Arena.ofConfined()) {
            assertThat(remote.tryPutWithSignal(0, arena.allocate(8), 0, 8, remote, 8, 1, _ -> {}))
                    .isEqualTo(Outcome.ACCEPTED);
        }
        assertThatThrownBy(() -> await(() -> false)).hasMessageContaining("lost its buffer");
    }

    @Test
    void aContextTakesOneHandlerOfFailures() {
        context.onPeerFailure(_ -> {});
        assertThatThrownBy(() -> context.onPeerFailure(_ -> {})).hasMessageContaining("takes only one");
    }

    @Test
    void whatAFailureLostFailsOneFlushOfTheContext() {
        assertThat(endpoint.unpack(context.allocate(8).key()).tryAtomicLong(AtomicOp.ADD, 0, 1))
                .isEqualTo(Outcome.ACCEPTED);
        context.onPeerFailure(_ -> {});
        context.declareFailed(0, "it fell silent");
        context.progress();
        List<BtlException> results = new ArrayList<>();
        for (int flushes = 1; flushes <= 2; flushes++) {
            int count = flushes;
            assertThat(context.tryFlush(results::add)).isEqualTo(Outcome.ACCEPTED);
            await(() -> results.size() == count);
        }
        assertThat(results.getFirst()).isInstanceOf(PeerException.class);
        assertThat(results.getLast()).isNull();
    }

    @Test
    void aRegionWhoseArenaTheUserClosedIsNotGranted() {
        Arena arena = Arena.ofShared();
        byte[] key = context.register(arena.allocate(8, 8), arena).key();
        arena.close();
        RemoteRegion remote = endpoint.unpack(key);
        assertThatThrownBy(() -> await(remote::isReady)).hasMessageContaining("revoked");
    }

    @Test
    void aKeyThatOverstatesItsSizeIsNotGranted() {
        RegionKey real = RegionKey.decode(context.allocate(8).key());
        RemoteRegion remote = endpoint.unpack(new RegionKey(real.job(), 0, real.generation(), 16).encode());
        assertThatThrownBy(() -> await(remote::isReady)).hasMessageContaining("revoked");
        assertThatThrownBy(() -> endpoint.unpack(new RegionKey(real.job() + 1, 0, real.generation(), 8).encode()))
                .hasMessageContaining("another job");
    }

    @Test
    void fuzzedMessagesStayWithinTheRegionOrFailTheirSender() {
        Random random = new Random(5);
        int failures = 0;
        for (int seed = 0; seed < 1000; seed++) {
            failures += fuzz(new Loopback(seed), random);
        }
        assertThat(failures).isBetween(500, 999);
    }

    private static int fuzz(Loopback loopback, Random random) {
        List<PeerException> failures = new ArrayList<>();
        MemorySegment memory = Arena.global().allocate(96, 8);
        loopback.mixesPaths = false;
        try (Btl btl = loopback.open(Map.of())) {
            Context context = btl.context(0);
            context.onPeerFailure(failures::add);
            RemoteRegion remote = context.endpoint(0)
                    .unpack(context.register(memory.asSlice(32, 32), Arena.global())
                            .key());
            await(context, remote::isReady);
            ByteBuffer payload = ByteBuffer.allocate(32).order(ByteOrder.nativeOrder());
            payload.putLong(random.nextInt(-8, 48)).putLong(1).putInt(random.nextInt(-2, RmaProtocol.CODES + 2));
            long place = RmaProtocol.place(random.nextInt(8) / 7, random.nextInt(40));
            int length = List.of(0, 4, 8, RmaProtocol.ATOMIC_BYTES, 32).get(random.nextInt(5));
            int tag = random.nextInt(RmaProtocol.ATTACH, RmaProtocol.FAULT + 2);
            loopback.port.deliver(tag, place, MemorySegment.ofArray(payload.array()), 0, length);
            for (int round = 0; round < 100; round++) {
                context.progress();
            }
        }
        assertThat(memory.asSlice(0, 32).toArray(JAVA_LONG)).containsOnly(0);
        assertThat(memory.asSlice(64).toArray(JAVA_LONG)).containsOnly(0);
        assertThat(failures).allSatisfy(failure -> assertThat(failure).hasMessageContaining("it sent"));
        return failures.size();
    }

    private void await(BooleanSupplier condition) {
        await(context, condition);
    }

    private static void await(Context context, BooleanSupplier condition) {
        for (int round = 0; round < 10_000 && !condition.getAsBoolean(); round++) {
            context.progress();
        }
        assertThat(condition.getAsBoolean()).isTrue();
    }
}
