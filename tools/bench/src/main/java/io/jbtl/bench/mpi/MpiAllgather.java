package io.jbtl.bench.mpi;

import io.jbtl.bench.harness.TrialBuffers;
import io.jbtl.mpi.Span;
import java.util.Arrays;

/** {@code allgather}: a part of the size from every rank. */
final class MpiAllgather extends MpiTrial {
    private final TrialBuffers payload;
    private final Span in;
    private final Span out;

    MpiAllgather(MpiSession session, int size) {
        super(session);
        // Each rank gives its own part of the bytes that all have, so that the result must be those bytes.
        payload = new TrialBuffers(size * world.size());
        in = Span.of(Arrays.copyOfRange(payload.outgoing, size * world.rank(), size * (world.rank() + 1)));
        out = Span.of(payload.incoming);
    }

    @Override
    public void run(int count) {
        for (int i = 0; i < count; i++) {
            world.allgather(in, out);
        }
    }

    @Override
    public void verify() {
        payload.verify();
    }
}
