package io.jbtl.integration.verbs;

import static io.jbtl.integration.verbs.VerbsMessageChecks.assertSame;
import static io.jbtl.integration.verbs.VerbsMessageChecks.pattern;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.AtomicOp;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fetch;
import io.jbtl.spi.Outcome;
import io.jbtl.spi.Region;
import io.jbtl.spi.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Function;
import java.util.function.Supplier;

/** One of two ranks that work on each other's region at once. */
final class VerbsOneSidedChecks {
    private static final int TAG = 2;
    private static final int WORD = 0;
    private static final int FLAG = 8;
    private static final int DATA = 64;
    private static final int SIZE = 40_000;

    private final Context context;
    private final Endpoint peer;
    private final Queue<byte[]> notes;
    private final Region exposed;
    private final Region buffer;
    private final RemoteRegion remote;

    /** Call before the context's first progress, and pass the result to the constructor. */
    static Queue<byte[]> listen(Btl btl) {
        Queue<byte[]> notes = new ArrayDeque<>();
        btl.context(0).onReceive(TAG, fragment -> notes.add(fragment.toByteArray()));
        return notes;
    }

    VerbsOneSidedChecks(Btl btl, Endpoint peer, Queue<byte[]> notes) {
        this.context = btl.context(0);
        this.peer = peer;
        this.notes = notes;
        this.exposed = context.allocate(DATA + SIZE);
        this.buffer = context.allocate(SIZE);
        this.remote = peer.unpack(swap(exposed.key()));
    }

    /** At lengths on both sides of rc_verbs' short put, smallest zero-copy get and largest buffered copy. */
    void putAndGet() {
        for (int length : new int[] {1, 64, 65, 80, 81, 8256, 8257, SIZE}) {
            for (boolean inPlace : new boolean[] {false, true}) {
                byte[] bytes = pattern(length + (inPlace ? 7 : 0), length);
                MemorySegment heap = MemorySegment.ofArray(bytes.clone());
                MemorySegment local = inPlace ? buffer.segment().copyFrom(heap).asSlice(0, length) : heap;
                complete(done -> inPlace
                        ? remote.tryPut(DATA, buffer, 0, length, done)
                        : remote.tryPut(DATA, heap, 0, length, done));
                complete(peer::tryFlush);
                meet();
                assertSame(exposedData(length), bytes);

                local.fill((byte) 0);
                complete(done -> inPlace
                        ? remote.tryGet(DATA, buffer, 0, length, done)
                        : remote.tryGet(DATA, heap, 0, length, done));
                assertSame(local.toArray(JAVA_BYTE), bytes);
                meet();
            }
        }
    }

    /** The atomics that the device runs natively. */
    void addAndCompareAndSwap() {
        post(() -> remote.tryAtomicLong(AtomicOp.ADD, WORD, 1L << 40));
        peer.fence();
        assertThat(fetch(result -> remote.tryAtomicLong(AtomicOp.ADD, WORD, 5, result)))
                .isEqualTo(1L << 40);
        assertThat(fetch(result -> remote.tryCompareAndSwapLong(WORD, 0, 9, result)))
                .isEqualTo((1L << 40) + 5);
        assertThat(fetch(result -> remote.tryCompareAndSwapLong(WORD, (1L << 40) + 5, 12, result)))
                .isEqualTo((1L << 40) + 5);
        meet();
        assertThat(exposed.segment().get(JAVA_LONG, WORD)).isEqualTo(12);
        meet();
    }

    /** The atomics that the device lacks. Follows {@link #addAndCompareAndSwap}. */
    void otherAtomics() {
        assertThat(fetch(result -> remote.tryAtomicLong(AtomicOp.XOR, WORD, 5, result)))
                .isEqualTo(12);
        assertThat(fetch(result -> remote.tryAtomicLong(AtomicOp.SWAP, WORD, -1, result)))
                .isEqualTo(9);
        assertThat(fetch(result -> remote.tryAtomicInt(AtomicOp.AND, WORD, 6, result)))
                .isEqualTo(-1);
        assertThat(fetch(result -> remote.tryCompareAndSwapInt(WORD, 6, 3, result)))
                .isEqualTo(6);
        meet();
        assertThat(exposed.segment().get(JAVA_LONG, WORD)).isEqualTo(0xffffffff00000003L);
    }

    void otherAtomicsAreRefused() {
        assertThatThrownBy(() -> fetch(result -> remote.tryAtomicLong(AtomicOp.XOR, WORD, 5, result)))
                .hasMessageContainingAll("xor", "_atomic_flags");
    }

    /** Whoever sees what followed a fence, be it a message or an atomic, sees the put that went before. */
    void fences() {
        for (int round = 1; round <= 8; round++) {
            byte[] bytes = pattern(round, 20_000);
            post(() -> remote.tryPut(
                    DATA,
                    MemorySegment.ofArray(bytes),
                    0,
                    bytes.length,
                    error -> assertThat(error).isNull()));
            peer.fence();
            if (round % 2 == 1) {
                meet();
            } else {
                post(() -> remote.tryAtomicLong(AtomicOp.ADD, FLAG, 2));
                while ((long) JAVA_LONG.varHandle().getAcquire(exposed.segment(), (long) FLAG) < round) {
                    context.progressOrIdle();
                }
            }
            assertSame(exposedData(bytes.length), bytes);
            meet();
        }
    }

    void close() {
        remote.close();
        buffer.close();
        exposed.close();
        // The peer's own close needs our progress.
        meet();
    }

    private byte[] exposedData(int length) {
        return exposed.segment().asSlice(DATA, length).toArray(JAVA_BYTE);
    }

    private void meet() {
        swap(new byte[0]);
    }

    private byte[] swap(byte[] note) {
        peer.send(TAG, 0, note, 0, note.length);
        while (notes.isEmpty()) {
            context.progressOrIdle();
        }
        return notes.remove();
    }

    private void post(Supplier<Outcome> operation) {
        while (operation.get().shouldRetry()) {
            context.progressOrIdle();
        }
    }

    private void complete(Function<Completion, Outcome> operation) {
        boolean[] done = new boolean[1];
        post(() -> operation.apply(error -> {
            assertThat(error).isNull();
            done[0] = true;
        }));
        while (!done[0]) {
            context.progressOrIdle();
        }
    }

    private long fetch(Function<Fetch, Outcome> operation) {
        Fetch result = new Fetch();
        post(() -> operation.apply(result));
        while (!result.isDone()) {
            context.progressOrIdle();
        }
        return result.value();
    }
}
