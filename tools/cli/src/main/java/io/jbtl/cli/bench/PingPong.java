package io.jbtl.cli.bench;

import io.jbtl.spi.Route;
import java.util.Map;

/** {@code latency}: a message there, and one back. */
final class PingPong implements Trial {
    private final BtlSession session;
    private final Channel channel;
    private final boolean leads;
    private final boolean follows;

    PingPong(BtlSession session, int size) {
        this.session = session;
        channel = new Channel(session, size);
        leads = session.leads();
        follows = session.follows();
    }

    @Override
    public void run(int count) {
        for (int i = 0; i < count; i++) {
            if (leads) {
                channel.send();
            }
            if (follows) {
                channel.receive(1);
                channel.send();
            }
            if (leads) {
                channel.receive(1);
            }
        }
    }

    @Override
    public int messagesPerOperation() {
        return 2;
    }

    @Override
    public void verify() {
        channel.verify();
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
    }
}
