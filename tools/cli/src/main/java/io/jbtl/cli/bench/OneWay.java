package io.jbtl.cli.bench;

import io.jbtl.cli.UsageException;
import io.jbtl.spi.Route;
import java.util.Map;

/** {@code rate} and {@code bandwidth}: a stream from rank 0, which ends when the receiver acknowledges it. */
final class OneWay implements Trial {
    private static final int ACKNOWLEDGEMENT = 2;
    private static final byte[] EMPTY = {};

    private final BtlSession session;
    private final Channel channel;
    private final boolean leads;
    private final boolean follows;
    private boolean acknowledged;

    OneWay(BtlSession session, int size) {
        this.session = session;
        channel = new Channel(session, size);
        leads = session.leads();
        follows = session.follows();
        session.context.onReceive(ACKNOWLEDGEMENT, _ -> acknowledged = true);
    }

    /** A rate of messages that were split would not be the layer's. */
    static OneWay ofWholeMessages(BtlSession session, int size) {
        int limit = session.peer.maxSendSize();
        if (size > limit) {
            throw new UsageException("rate counts single messages, and " + size + " bytes exceed the max_send_size of "
                    + session.peer.route().domain() + ", " + limit
                    + ". Use 'jbtl bench bandwidth', which splits them.");
        }
        return new OneWay(session, size);
    }

    @Override
    public void run(int count) {
        if (leads) {
            for (int i = 0; i < count; i++) {
                channel.send();
            }
        }
        if (follows) {
            channel.receive(count);
        }
    }

    @Override
    public void finish() {
        if (follows) {
            session.peer.send(ACKNOWLEDGEMENT, 0, EMPTY, 0, 0);
        }
        if (leads) {
            while (!acknowledged) {
                session.context.progressOrIdle();
            }
            acknowledged = false;
        }
    }

    @Override
    public void verify() {
        if (follows) {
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
