package io.jbtl.mpi.io;

import io.jbtl.memory.ArrayBytes;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * The part of a file that an aggregator has in one round of a {@link TwoPhaseAccess}. A member names its bytes in it by a <i>layout</i>, which has
 * four ints for each group of equal runs: where the first starts in the stripe, their length, their stride and their number.
 */
final class Stripe {
    static final int BYTES = 1 << 20;
    static final int GROUP_INTS = 4;

    private final byte[] bytes = new byte[BYTES];
    private final BitSet written = new BitSet(BYTES);

    /** Returns the layout of ascending visible bytes that all lie in the stripe at {@code start}. */
    static int[] layoutOf(View view, long from, long to, long start) {
        IntStream.Builder layout = IntStream.builder();
        view.walk(
                from,
                to,
                (position, _, length, stride, runs) -> layout.add((int) (position - start))
                        .add((int) length)
                        .add(runs == 1 ? 0 : (int) stride)
                        .add((int) runs));
        return layout.build().toArray();
    }

    /** Copies a member's packed data in, or out. It throws {@link IndexOutOfBoundsException} for a layout that reaches outside. */
    void copy(int[] layout, byte[] packed, boolean in) {
        int at = 0;
        for (int group = 0; group < layout.length; group += GROUP_INTS) {
            int first = layout[group];
            int length = layout[group + 1];
            int stride = layout[group + 2];
            int runs = layout[group + 3];
            Objects.checkFromIndexSize(at, (long) length * runs, packed.length);
            if (runs > 1 && ArrayBytes.hasRuns(bytes)) {
                if (in) {
                    ArrayBytes.copyRuns(packed, at, length, bytes, first, stride, length, runs);
                } else {
                    ArrayBytes.copyRuns(bytes, first, stride, packed, at, length, length, runs);
                }
            } else {
                for (int run = 0; run < runs; run++) {
                    if (in) {
                        System.arraycopy(packed, at + run * length, bytes, first + run * stride, length);
                    } else {
                        System.arraycopy(bytes, first + run * stride, packed, at + run * length, length);
                    }
                }
            }
            for (int run = 0; run < runs && in; run++) {
                written.set(first + run * stride, first + run * stride + length);
            }
            at += length * runs;
        }
    }

    long read(DiskFile file, long start, int length) throws IOException {
        Arrays.fill(bytes, file.read(start, bytes, 0, length), length, (byte) 0);
        return length;
    }

    /** Writes the bytes that were copied in, and no others, since those may be another team's. */
    long write(DiskFile file, long start) throws IOException {
        try {
            for (int from = written.nextSetBit(0), to; from >= 0; from = written.nextSetBit(to)) {
                to = written.nextClearBit(from);
                file.write(start + from, bytes, from, to - from);
            }
            return 0;
        } finally {
            written.clear();
        }
    }
}
