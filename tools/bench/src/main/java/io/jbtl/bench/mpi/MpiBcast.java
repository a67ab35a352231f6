package io.jbtl.bench.mpi;

import io.jbtl.bench.harness.TrialBuffers;
import io.jbtl.mpi.Span;

/** {@code bcast}: from each rank in turn, so that no root can run ahead of the others. */
final class MpiBcast extends MpiTrial {
    private final TrialBuffers payload;
    private final Span outgoing;
    private final Span incoming;

    MpiBcast(MpiSession session, int size) {
        super(session);
        payload = new TrialBuffers(size);
        outgoing = Span.of(payload.outgoing);
        incoming = Span.of(payload.incoming);
    }

    @Override
    public void run(int count) {
        for (int i = 0; i < count * world.size(); i++) {
            int root = i % world.size();
            world.bcast(world.rank() == root ? outgoing : incoming, root);
        }
    }

    @Override
    public int messagesPerOperation() {
        return world.size();
    }

    @Override
    public void verify() {
        payload.verify();
    }
}
