package io.jbtl.proxy;

import static io.jbtl.proxy.Proxies.BRIEF;
import static io.jbtl.proxy.Proxies.NOTHING;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.AtomicOp;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.PeerException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class OneSidedTest {
    private static final int SIZE = 100_000;

    private final Proxies job = new Proxies(
            2,
            it -> it.set("proxy_queue_size", 64)
                    .set("proxy_threads", 2)
                    .set("proxy_drain_timeout", "300ms")
                    .set("btl_memory_retry_percent", 20)
                    .set("btl_memory_delay_percent", 20));
    private ProxyEndpoint endpoint;
    private ProxyRegion theirs;
    private ProxyRemoteRegion remote;

    @BeforeEach
    void attach() throws InterruptedException {
        endpoint = job.endpoint(0, 1);
        theirs = job.get(1).allocate(SIZE);
        remote = endpoint.unpack(theirs.key());
    }

    @AfterEach
    void close() {
        job.close();
    }

    /** Leaves a message at the head of the ring that has no credit. */
    private void jam() throws InterruptedException {
        endpoint.send(0, NOTHING, 0, 0);
        endpoint.send(1, NOTHING, 0, 0);
    }

    @Test
    void arraysAndSlicesOfRegionsGoThereAndBack() throws Exception {
        byte[] bytes = new byte[SIZE - 10];
        new Random(2).nextBytes(bytes);
        remote.put(10, MemorySegment.ofArray(bytes));
        endpoint.flush();
        assertThat(theirs.segment().asSlice(10).toArray(JAVA_BYTE)).isEqualTo(bytes);

        Arena arena = Arena.ofShared();
        try (ProxyRegion mine = job.get(0).register(arena.allocate(SIZE, 8), arena)) {
            MemorySegment slice = mine.segment().asSlice(3, bytes.length);
            remote.getAsync(10, slice).get();
            assertThat(slice.toArray(JAVA_BYTE)).isEqualTo(bytes);
            remote.putAsync(0, slice).get();
        }
        assertThat(arena.scope().isAlive()).isFalse();
        byte[] back = new byte[bytes.length];
        remote.get(0, MemorySegment.ofArray(back));
        assertThat(back).isEqualTo(bytes);
    }

    @Test
    void atomicsReturnWhatTheWordHeld() throws Exception {
        assertThat(remote.atomicLong(AtomicOp.ADD, 8, 5)).isZero();
        assertThat(remote.atomicLongAsync(AtomicOp.XOR, 8, 6).get()).isEqualTo(5);
        assertThat(remote.compareAndSwapLong(8, 3, -1)).isEqualTo(3);
        assertThat(remote.compareAndSwapLongAsync(8, 3, 9).get()).isEqualTo(-1);
        assertThat(remote.atomicInt(AtomicOp.SWAP, 20, -7)).isZero();
        assertThat(remote.atomicIntAsync(AtomicOp.AND, 20, 15).get()).isEqualTo(-7);
        assertThat(remote.compareAndSwapInt(20, 9, 1)).isEqualTo(9);
        assertThat(remote.compareAndSwapIntAsync(20, 0, 0).get()).isOne();
    }

    @Test
    void aMessageOrASignalFindsThePutBeforeIt() throws Exception {
        for (long round = 1; round <= 25; round++) {
            var _ = remote.putAsync(8, MemorySegment.ofArray(new long[] {round}));
            endpoint.send(round, NOTHING, 0, 0);
            job.get(1).channel(0).receive();
            assertThat(theirs.segment().get(JAVA_LONG, 8)).isEqualTo(round);

            long sum = 2 * round;
            remote.putWithSignal(16, MemorySegment.ofArray(new long[] {round}), remote, 0, 1);
            var _ = remote.putWithSignalAsync(24, MemorySegment.ofArray(new long[] {-round}), remote, 0, 1);
            Proxies.await(() -> (long) JAVA_LONG.varHandle().getVolatile(theirs.segment(), 0L) == sum);
            assertThat(theirs.segment().asSlice(16, 16).toArray(JAVA_LONG)).containsExactly(round, -round);
        }
    }

    @Test
    void aGetThatWasGivenUpNeverTouchesItsBuffer() throws Exception {
        theirs.segment().fill((byte) 1);
        byte[] bytes = new byte[8];
        MemorySegment target = MemorySegment.ofArray(bytes);
        jam();
        assertThatThrownBy(() -> remote.withTimeout(BRIEF).get(0, target)).isInstanceOf(WaitTimeoutException.class);
        var blocked = Proxies.block(() -> remote.atomicLong(AtomicOp.SWAP, 0, 0));
        blocked.thread().interrupt();
        assertThatThrownBy(blocked.result()::get).hasCauseInstanceOf(InterruptedException.class);

        job.get(1).channel(0).receive();
        endpoint.flushAsync().get();
        assertThat(bytes).containsOnly(0);
        assertThat(theirs.segment().get(JAVA_BYTE, 0)).isOne();
    }

    @Test
    void aGetThatHasBegunIsSeenOut() throws Exception {
        theirs.segment().fill((byte) 1);
        job.get(1).close(); // Nobody serves rank 1 now.
        byte[] bytes = new byte[8];
        var blocked = Proxies.block(() -> {
            remote.get(0, MemorySegment.ofArray(bytes));
            return Thread.interrupted();
        });
        CompletableFuture<Void> future = remote.getAsync(0, MemorySegment.ofArray(new byte[8]));
        endpoint.route(); // Both gets are with the layer once this is answered.
        blocked.thread().interrupt();
        assertThat(future.orTimeout(1, TimeUnit.MILLISECONDS).cancel(true)).isFalse();
        assertThatThrownBy(() -> endpoint.withTimeout(BRIEF).flush()).isInstanceOf(WaitTimeoutException.class);
        assertThat(blocked.result()).isNotDone();
        assertThat(future).isNotDone();

        Proxies.await(() -> {
            job.btl(1).context(0).progress();
            job.btl(1).context(1).progress();
            return future.isDone();
        });
        future.get();
        assertThat(blocked.result().get()).as("the interrupt status").isTrue();
        assertThat(bytes).containsOnly(1);
    }

    @Test
    void releasingARegionWaitsForItsQueuedCommands() throws Exception {
        ProxyRegion mine = job.get(0).allocate(8);
        mine.segment().set(JAVA_LONG, 0, 42);
        jam();
        CompletableFuture<Void> put = remote.putAsync(0, mine.segment());
        Thread closer = Thread.startVirtualThread(mine::close);
        Proxies.await(() -> closer.getState() == Thread.State.TIMED_WAITING);
        assertThatThrownBy(() -> remote.put(0, mine.segment())).hasMessageContaining("closed");

        job.get(1).channel(0).receive();
        closer.join();
        put.get();
        assertThat(remote.atomicLong(AtomicOp.ADD, 0, 0)).isEqualTo(42);
        assertThat(mine.segment().scope().isAlive()).isFalse();
    }

    @Test
    void releasingGivesUpOnAPeerThatKeepsAQueuedCommandWaiting() throws Exception {
        ProxyRegion mine = job.get(0).allocate(8);
        jam();
        CompletableFuture<Void> put = remote.putAsync(0, mine.segment());
        assertThatThrownBy(mine::close)
                .isInstanceOf(PeerException.class)
                .hasMessageContainingAll("rank 1 failed", "releasing the region of 8 bytes", "proxy_drain_timeout");
        assertThatThrownBy(put::get).hasCauseInstanceOf(PeerException.class);
        assertThatThrownBy(job.get(0).channel(0)::receive).isInstanceOf(PeerException.class);
    }

    @Test
    void releasingGivesUpOnAPeerThatKeepsACommandInFlight() throws Exception {
        job.get(1).close();
        CompletableFuture<Void> get = remote.getAsync(0, MemorySegment.ofArray(new byte[8]));
        assertThatThrownBy(remote::close).hasMessageContainingAll("rank 1 failed", "proxy_drain_timeout");
        assertThatThrownBy(get::get).hasCauseInstanceOf(PeerException.class);
    }

    @Test
    void aWrongCommandFailsAloneAndTheRingGoesOn() throws Exception {
        MemorySegment word = MemorySegment.ofArray(new long[1]);
        assertThatThrownBy(() -> remote.put(SIZE - 7, word)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> remote.get(0, word.asReadOnly())).hasMessageContaining("read-only");
        assertThatThrownBy(() -> remote.atomicLong(AtomicOp.ADD, 4, 1)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> endpoint.unpack(new byte[3])).hasMessageContaining("damaged");
        try (Arena confined = Arena.ofConfined()) {
            assertThatThrownBy(() -> remote.put(0, confined.allocate(8))).hasMessageContaining("confined");
        }
        ProxyRemoteRegion elsewhere = job.get(0).channel(1).endpoint(1).unpack(theirs.key());
        assertThatThrownBy(() -> remote.putWithSignal(0, word, elsewhere, 8, 1)).hasMessageContaining("unpacked on");
        elsewhere.close();
        assertThatThrownBy(() -> elsewhere.get(0, word)).hasMessageContaining("closed");

        theirs.close();
        assertThatThrownBy(() -> remote.get(0, word)).isInstanceOf(BtlException.class);
        endpoint.send(3, NOTHING, 0, 0);
        assertThat(job.get(1).channel(0).receive().header()).isEqualTo(3);
    }
}
