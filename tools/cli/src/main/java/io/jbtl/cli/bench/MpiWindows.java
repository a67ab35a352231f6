package io.jbtl.cli.bench;

import io.jbtl.mpi.Request;
import io.jbtl.mpi.Span;

/** {@code rate} and {@code bandwidth}: windows of non-blocking messages on one buffer, each window acknowledged. */
final class MpiWindows extends MpiTrial {
    private static final int WINDOW = 64;
    private static final int ACKNOWLEDGEMENT = 2;

    private final Request[] sends = new Request[WINDOW];
    private final Request[] receives = new Request[WINDOW];
    private final Payload payload;
    private final Span outgoing;
    private final Span incoming;
    private final boolean leads;
    private final boolean follows;

    MpiWindows(MpiSession session, int size) {
        super(session);
        payload = new Payload(size);
        outgoing = Span.of(payload.outgoing);
        incoming = Span.of(payload.incoming);
        leads = world.rank() == 0;
        follows = world.rank() == world.size() - 1;
    }

    @Override
    public void run(int count) {
        int peer = session.peer;
        for (int i = 0; i < count; i++) {
            if (leads) {
                for (int j = 0; j < WINDOW; j++) {
                    sends[j] = world.isend(outgoing, peer, DATA);
                }
            }
            if (follows) {
                for (int j = 0; j < WINDOW; j++) {
                    receives[j] = world.irecv(incoming, peer, DATA);
                }
                session.mpi.awaitAll(receives);
                world.send(Span.empty(), peer, ACKNOWLEDGEMENT);
            }
            if (leads) {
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
        if (follows) {
            payload.verify();
        }
    }
}
