package io.jbtl.bench.btl;

import io.jbtl.bench.harness.BadBenchmarkException;
import io.jbtl.bench.harness.Trial;
import io.jbtl.spi.Route;
import java.util.Map;

/** {@code rate} and {@code bandwidth}: a stream from rank 0, which ends when the receiver acknowledges it. */
final class BtlStream implements Trial {
    private static final int ACKNOWLEDGEMENT = 2;
    private static final byte[] EMPTY = {};

    private final BtlSession session;
    private final NumberedMessages channel;
    private final boolean initiates;
    private final boolean responds;
    private boolean acknowledged;

    BtlStream(BtlSession session, int size) {
        this.session = session;
        channel = new NumberedMessages(session, size);
        initiates = session.initiates();
        responds = session.responds();
        session.context.onReceive(ACKNOWLEDGEMENT, _ -> acknowledged = true);
    }

    /** A rate of messages that were split would not be the layer's. */
    static BtlStream ofWholeMessages(BtlSession session, int size) {
        int limit = session.peer.maxSendSize();
        if (size > limit) {
            throw new BadBenchmarkException(
                    "rate counts single messages, and " + size + " bytes exceed the max_send_size of "
                            + session.peer.route().domain() + ", " + limit
                            + ". Use 'jbtl bench bandwidth', which splits them.");
        }
        return new BtlStream(session, size);
    }

    @Override
    public void run(int count) {
        if (initiates) {
            for (int i = 0; i < count; i++) {
                channel.send();
            }
        }
        if (responds) {
            channel.receive(count);
        }
    }

    @Override
    public void finish() {
        if (responds) {
            session.peer.send(ACKNOWLEDGEMENT, 0, EMPTY, 0, 0);
        }
        if (initiates) {
            while (!acknowledged) {
                session.context.progressOrIdle();
            }
            acknowledged = false;
        }
    }

    @Override
    public void verify() {
        if (responds) {
            channel.verify();
        }
    }

    @Override
    public Route route() {
        return session.peer.route();
    }

    @Override
    public Map<String, Object> details() {
        return channel.details();
    }

    @Override
    public void close() {
        channel.close();
        session.context.removeHandler(ACKNOWLEDGEMENT);
    }
}
