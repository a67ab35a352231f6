package io.jbtl.bench.btl;

import io.jbtl.bench.harness.Trial;
import io.jbtl.spi.Route;
import java.util.Map;

/** {@code latency}: a message there, and one back. */
final class BtlPingPong implements Trial {
    private final BtlSession session;
    private final NumberedMessages channel;
    private final boolean initiates;
    private final boolean responds;

    BtlPingPong(BtlSession session, int size) {
        this.session = session;
        channel = new NumberedMessages(session, size);
        initiates = session.initiates();
        responds = session.responds();
    }

    @Override
    public void run(int count) {
        for (int i = 0; i < count; i++) {
            if (initiates) {
                channel.send();
            }
            if (responds) {
                channel.receive(1);
                channel.send();
            }
            if (initiates) {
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
