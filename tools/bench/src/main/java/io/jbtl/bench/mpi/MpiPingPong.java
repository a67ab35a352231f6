package io.jbtl.bench.mpi;

import io.jbtl.bench.harness.TrialBuffers;
import io.jbtl.mpi.Span;

/** {@code latency}: a blocking send there, and one back. */
final class MpiPingPong extends MpiTrial {
    private final TrialBuffers payload;
    private final Span outgoing;
    private final Span incoming;

    MpiPingPong(MpiSession session, int size) {
        super(session);
        payload = new TrialBuffers(size);
        outgoing = Span.of(payload.outgoing);
        incoming = Span.of(payload.incoming);
    }

    @Override
    public void run(int count) {
        int peer = session.peer;
        boolean initiates = world.rank() == 0;
        if (world.size() == 1) {
            runAlone(count * messagesPerOperation());
            return;
        }
        for (int i = 0; i < count; i++) {
            if (initiates) {
                world.send(outgoing, peer, DATA);
            }
            world.recv(incoming, peer, DATA);
            if (!initiates) {
                world.send(outgoing, peer, DATA);
            }
        }
    }

    /** A blocking send to oneself would wait for ever for its receive. */
    private void runAlone(int messages) {
        for (int i = 0; i < messages; i++) {
            var receive = world.irecv(incoming, 0, DATA);
            world.send(outgoing, 0, DATA);
            receive.await();
        }
    }

    @Override
    public int messagesPerOperation() {
        return 2;
    }

    @Override
    public void verify() {
        payload.verify();
    }
}
