package io.jbtl.integration.onesided;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.spi.AtomicOp;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Region;
import io.jbtl.spi.RemoteRegion;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** Every operation, with every kind of buffer, done by both parties to each other and checked byte by byte. */
final class OneSidedOperationChecks {
    private static final int SIZE = 600_000;
    private static final int[] LENGTHS = {0, 1, 8, 65, 101, 8191, 65_537, SIZE - 64};
    private static final VarHandle WORD = JAVA_LONG.varHandle();

    private final OneSidedRank party;
    private final OneSidedPath setup;
    private final Region mine;
    private final Region local;
    private final RemoteRegion theirs;
    private long seed;

    private OneSidedOperationChecks(OneSidedRank party, OneSidedPath setup) {
        this.party = party;
        this.setup = setup;
        mine = setup.region(party.context, SIZE);
        local = setup.region(party.context, SIZE);
        assertThat(mine.segment().mismatch(MemorySegment.ofArray(new byte[SIZE])))
                .isEqualTo(-1);
        theirs = party.share(mine);
    }

    static void run(OneSidedRank party, OneSidedPath setup) {
        OneSidedOperationChecks all = new OneSidedOperationChecks(party, setup);
        all.signals(); // First, so that it meets a region that is not yet granted.
        setup.put.carries(party, all::puts);
        setup.get.carries(party, all::gets);
        setup.atomics.carries(party, all::atomics);
        all.arrays();
        all.manyGetsAtOnce();
        all.mapping();
        all.fencedSends();
        all.sendsInPlace();
        party.sync();
        all.theirs.close();
        all.mine.close();
        all.local.close();
        assertThat(all.mine.segment().scope().isAlive()).isFalse();
    }

    /** Both parties draw the same bytes. */
    private MemorySegment pattern(int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(++seed).nextBytes(bytes);
        return MemorySegment.ofArray(bytes);
    }

    private static byte[] array(MemorySegment heap) {
        return (byte[]) heap.heapBase().orElseThrow();
    }

    /** Checks the bytes at an odd offset, and that their neighbours are untouched. */
    private static void assertHolds(MemorySegment memory, MemorySegment expected, String what) {
        long length = expected.byteSize();
        assertThat(memory.asSlice(3, length).mismatch(expected))
                .as("%s of %d bytes", what, length)
                .isEqualTo(-1);
        assertThat(memory.get(JAVA_BYTE, 2) | memory.get(JAVA_BYTE, 3 + length)).isZero();
    }

    private void puts() {
        for (int length : LENGTHS) {
            for (int form = 0; form < (length <= party.peer.eagerLimit() ? 5 : 3); form++) {
                mine.segment().asSlice(0, length + 8).fill((byte) 0);
                party.swap();
                MemorySegment data = pattern(length);
                put(form, data, length);
                party.sync();
                assertHolds(mine.segment(), data, "put in form " + form);
            }
        }
        assertThat(theirs.route().domain()).isEqualTo(setup.domain);
    }

    /** It wipes the buffer as soon as that is its own again. */
    private void put(int form, MemorySegment data, int length) {
        MemorySegment heap = MemorySegment.ofArray(new byte[length + 5]);
        MemorySegment buffer = form == 0 || form == 3 ? heap : local.segment();
        MemorySegment.copy(data, 0, buffer, 5, length);
        switch (form) {
            case 0 -> party.complete(done -> theirs.tryPutArray(3, array(heap), 5, length, done));
            case 1 -> party.complete(done -> theirs.tryPut(3, buffer, 5, length, done));
            case 2 -> party.complete(done -> theirs.tryPut(3, local, 5, length, done));
            case 3 -> party.post(() -> theirs.tryPut(3, array(heap), 5, length));
            default -> party.post(() -> theirs.tryPut(3, buffer, 5, length));
        }
        buffer.asSlice(5, length).fill((byte) 0);
    }

    private void gets() {
        MemorySegment data = pattern(SIZE);
        mine.segment().copyFrom(data);
        party.swap();
        for (int length : LENGTHS) {
            MemorySegment expected = data.asSlice(7, length);
            byte[] array = new byte[length + 8];
            party.complete(done -> theirs.tryGetArray(7, array, 3, length, done));
            assertHolds(MemorySegment.ofArray(array), expected, "get into an array");
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment segment = arena.allocate(length + 8);
                party.complete(done -> theirs.tryGet(7, segment, 3, length, done));
                assertHolds(segment, expected, "get into a segment");
            }
            local.segment().asSlice(0, length + 8).fill((byte) 0);
            party.complete(done -> theirs.tryGet(7, local, 3, length, done));
            assertHolds(local.segment(), expected, "get into a region");
        }
        party.swap();
    }

    private void atomics() {
        mine.segment().asSlice(0, 32).fill((byte) 0);
        party.swap();
        Random random = new Random(1);
        long wide = 0;
        int narrow = 0;
        for (AtomicOp op : AtomicOp.values()) {
            for (int round = 0; round < 4; round++) {
                long operand = random.nextLong();
                if (round % 2 == 0) {
                    party.post(() -> theirs.tryAtomicLong(op, 8, operand));
                    party.post(() -> theirs.tryAtomicInt(op, 20, (int) operand));
                    party.peer.fence();
                } else {
                    assertThat(party.fetch(result -> theirs.tryAtomicLong(op, 8, operand, result)))
                            .isEqualTo(wide);
                    assertThat(party.fetch(result -> theirs.tryAtomicInt(op, 20, (int) operand, result)))
                            .isEqualTo(narrow);
                }
                wide = apply(op, wide, operand);
                narrow = (int) apply(op, narrow, operand);
            }
        }
        compareAndSwap(wide, narrow);
        party.sync();
        assertThat(mine.segment().asSlice(0, 32).toArray(JAVA_INT)).containsExactly(0, 0, -1, -1, 0, -7, 0, 0);
    }

    private void compareAndSwap(long wide, int narrow) {
        for (int miss = 1; miss >= 0; miss--) {
            int by = miss;
            assertThat(party.fetch(result -> theirs.tryCompareAndSwapLong(8, wide + by, -1, result)))
                    .isEqualTo(wide);
            assertThat(party.fetch(result -> theirs.tryCompareAndSwapInt(20, narrow + by, -7, result)))
                    .isEqualTo(narrow);
        }
    }

    private static long apply(AtomicOp op, long word, long operand) {
        return switch (op) {
            case ADD -> word + operand;
            case AND -> word & operand;
            case OR -> word | operand;
            case XOR -> word ^ operand;
            case SWAP -> operand;
        };
    }

    private void arrays() {
        double[] out = new Random(2).doubles(20_001).toArray();
        double[] back = new double[out.length];
        back[0] = out[0];
        party.swap();
        party.complete(done -> theirs.tryPutArray(8, out, 1, out.length - 1, done));
        party.peer.fence();
        party.complete(done -> theirs.tryGetArray(8, back, 1, out.length - 1, done));
        assertThat(back).isEqualTo(out);
        party.swap();
        assertThat(mine.segment().getAtIndex(JAVA_DOUBLE, 20_000)).isEqualTo(out[20_000]);
    }

    /** More than the queue and the credits hold. */
    private void manyGetsAtOnce() {
        long[] got = new long[3000];
        int[] ended = {0};
        Completion count = error -> ended[0] += error == null ? 1 : 0;
        for (int i = 0; i < got.length; i++) {
            int index = i;
            party.post(() -> theirs.tryGetArray(8L * index, got, index, 1, count));
        }
        party.complete(party.context::tryFlush);
        assertThat(ended[0]).isEqualTo(got.length);
        assertThat(got).isEqualTo(mine.segment().asSlice(0, 8L * got.length).toArray(JAVA_LONG));
        party.swap();
    }

    private void signals() {
        for (long round = 1; round <= 6; round++) {
            int length = round % 3 == 0 ? 8 : 200_000;
            MemorySegment data = pattern(length);
            local.segment().copyFrom(data);
            boolean inPlace = round % 2 == 0;
            party.complete(done -> inPlace
                    ? theirs.tryPutWithSignal(8, local, 0, length, theirs, 0, 2, done)
                    : theirs.tryPutWithSignal(8, data, 0, length, theirs, 0, 2, done));
            long sum = 2 * round;
            party.await("a signal", () -> (long) WORD.getAcquire(mine.segment(), 0L) == sum);
            assertThat(mine.segment().asSlice(8, length).mismatch(data)).isEqualTo(-1);
            party.swap();
        }
    }

    private void mapping() {
        assertThat(theirs.mapping().isPresent()).isEqualTo(setup.put == OneSidedPath.Way.DIRECT);
        theirs.mapping().ifPresent(mapping -> {
            assertThat(mapping.byteSize()).isEqualTo(SIZE);
            mapping.set(JAVA_LONG, SIZE - 8, 42);
            party.swap();
            assertThat(mine.segment().get(JAVA_LONG, SIZE - 8)).isEqualTo(42);
        });
    }

    /** Each message must see the put before it, and not the one after. */
    private void fencedSends() {
        List<Long> stale = new ArrayList<>();
        long[] handled = {0};
        party.context.onReceive(1, fragment -> {
            if (mine.segment().get(JAVA_LONG, 0) != fragment.header() || fragment.header() != handled[0]) {
                stale.add(fragment.header());
            }
            handled[0]++;
        });
        party.swap();
        for (long round = 0; round < 100; round++) {
            long number = round;
            MemorySegment word = MemorySegment.ofArray(new long[] {number});
            party.post(() -> theirs.tryPut(0, word, 0, 8));
            party.peer.fence();
            party.post(() -> party.peer.trySend(1, number, word, 0, 8));
            party.peer.fence();
        }
        party.await("the fenced messages", () -> handled[0] == 100);
        assertThat(stale).isEmpty();
        party.sync();
    }

    /** They mix with small messages, and must keep their order. */
    private void sendsInPlace() {
        int most = party.peer.maxSendSize();
        MemorySegment data = pattern(most + 1);
        local.segment().copyFrom(data);
        List<Integer> lengths = List.of(0, 8, most, 9, most / 2, most, most, 1);
        List<Integer> received = new ArrayList<>();
        party.context.onReceive(2, fragment -> {
            assertThat(MemorySegment.ofArray(fragment.toByteArray()).mismatch(data.asSlice(1, fragment.length())))
                    .isEqualTo(-1);
            received.add(fragment.length());
        });
        party.swap();
        int[] ended = {0};
        for (int length : lengths) {
            party.post(() -> party.peer.trySend(2, 0, local, 1, length, error -> ended[0] += error == null ? 1 : 0));
        }
        party.await("the sends in place", () -> ended[0] == lengths.size() && received.size() == lengths.size());
        assertThat(received).isEqualTo(lengths);
        assertThat(party.count("sends_in_place"))
                .isEqualTo(party.peer.route().domain().equals("tcp") ? 4 : 0);
    }
}
