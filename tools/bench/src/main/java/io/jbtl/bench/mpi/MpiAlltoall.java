package io.jbtl.bench.mpi;

import io.jbtl.bench.harness.BadBenchmarkException;
import io.jbtl.bench.harness.TrialBuffers;
import io.jbtl.mpi.Span;

/** {@code alltoall}: a part of the size from every rank to every rank. */
final class MpiAlltoall extends MpiTrial {
    private static final long MAX_BYTES = 1 << 30;

    private final TrialBuffers payload;
    private final Span in;
    private final Span out;

    MpiAlltoall(MpiSession session, int size) {
        super(session);
        if ((long) size * world.size() > MAX_BYTES) {
            throw new BadBenchmarkException(world.size() + " parts of " + size + " bytes are more than 1 GiB.");
        }
        payload = new TrialBuffers(size * world.size());
        // The part between two ranks is the same both ways, so that a rank must receive what it sent.
        for (int i = 0; i < payload.outgoing.length; i++) {
            payload.outgoing[i] = (byte) ((i / size + world.rank() + i % size) % 251 + 1);
        }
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
