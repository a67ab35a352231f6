package io.jbtl.bench.mpi;

import io.jbtl.bench.harness.BadBenchmarkException;
import io.jbtl.mpi.Op;
import io.jbtl.mpi.Span;
import java.util.Arrays;
import java.util.stream.IntStream;

/** {@code allreduce}: the sum of heap arrays of doubles. */
final class MpiAllreduce extends MpiTrial {
    private final double[] sums;
    private final Span in;
    private final Span out;

    MpiAllreduce(MpiSession session, int size) {
        super(session);
        if (size % Double.BYTES != 0) {
            throw new BadBenchmarkException(
                    "allreduce sums doubles, so its size must be a multiple of 8, not " + size + ".");
        }
        sums = new double[size / Double.BYTES];
        in = Span.of(IntStream.rangeClosed(1, sums.length).asDoubleStream().toArray());
        out = Span.of(sums);
    }

    @Override
    public void run(int count) {
        for (int i = 0; i < count; i++) {
            world.allreduce(in, out, Op.SUM);
        }
    }

    @Override
    public void verify() {
        for (int i = 0; i < sums.length; i++) {
            if (sums[i] != (i + 1.0) * world.size()) {
                throw new IllegalStateException("sum " + i + " of " + sums.length + " is wrong: " + sums[i]);
            }
        }
        Arrays.fill(sums, 0);
    }
}
