package io.jbtl.bench.mpi;

import io.jbtl.bench.harness.TrialBuffers;
import io.jbtl.mpi.Request;
import io.jbtl.mpi.Span;

/** {@code rate} and {@code bandwidth}: windows of non-blocking messages on one buffer, each window acknowledged. */
final class MpiStream extends MpiTrial {
    private static final int WINDOW = 64;
    private static final int ACKNOWLEDGEMENT = 2;

    private final Request[] sends = new Request[WINDOW];
    private final Request[] receives = new Request[WINDOW];
    private final TrialBuffers payload;
    private final Span outgoing;
    private final Span incoming;
    private final boolean initiates;
    private final boolean responds;

    MpiStream(MpiSession session, int size) {
        super(session);
        payload = new TrialBuffers(size);
        outgoing = Span.of(payload.outgoing);
        incoming = Span.of(payload.incoming);
        initiates = world.rank() == 0;
        responds = world.rank() == world.size() - 1;
    }

    @Override
    public void run(int count) {
        int peer = session.peer;
        for (int i = 0; i < count; i++) {
            if (initiates) {
                for (int j = 0; j < WINDOW; j++) {
                    sends[j] = world.isend(outgoing, peer, DATA);
                }
            }
            if (responds) {
                for (int j = 0; j < WINDOW; j++) {
                    receives[j] = world.irecv(incoming, peer, DATA);
                }
                session.mpi.awaitAll(receives);
                world.send(Span.empty(), peer, ACKNOWLEDGEMENT);
            }
            if (initiates) {
                session.mpi.awaitAll(sends);
                world.recv(Span.empty(), peer, ACKNOWLEDGEMENT);
            }
        }
    }

    @Override
    public int messagesPerOperation() {
        return WINDOW;
    }

    @Override
    public void verify() {
        if (responds) {
            payload.verify();
        }
    }
}
