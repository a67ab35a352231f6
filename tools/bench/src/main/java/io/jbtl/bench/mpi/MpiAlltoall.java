package io.jbtl.bench.mpi;

import io.jbtl.bench.harness.TrialBuffers;
import io.jbtl.mpi.Span;

/** {@code alltoall}: a part of the size from every rank to every rank. */
final class MpiAlltoall extends MpiTrial {

    private final TrialBuffers payload;
    private final Span in;
    private final Span out;

    MpiAlltoall(MpiSession session, int size) {
        super(session);
        payload = TrialBuffers.forAlltoall(size, world.rank(), world.size());
        in = Span.of(payload.outgoing);
        out = Span.of(payload.incoming);
    }

    @Override
    public void run(int count) {
        for (int i = 0; i < count; i++) {
            world.alltoall(in, out);
        }
    }

    @Override
    public void verify() {
        payload.verify();
    }
}
