package io.jbtl.proxy.receive;

import io.jbtl.proxy.command.CommandSender;
import io.jbtl.proxy.command.RingId;
import io.jbtl.proxy.progress.ProxyState;
import io.jbtl.proxy.progress.ProxyThread;
import io.jbtl.proxy.protocol.ProxyProtocol;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fragment;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One proxy thread's handlers of messages and credit. They trust nothing that a peer says. */
public final class ProxyReceiver {
    private final ProxyState state;
    private final ProxyThread thread;
    private final Map<RingId, InboundStream> flows = new HashMap<>();
    private @Nullable InboundStream last;

    public ProxyReceiver(ProxyState state, ProxyThread thread) {
        this.state = state;
        this.thread = thread;
    }

    public void onFirst(Fragment fragment) {
        InboundStream flow =
                fragment.length() < ProxyProtocol.FIRST_PREFIX ? null : flow(fragment.endpoint(), fragment.getInt(0));
        if (flow == null || !flow.begin(fragment, fragment.getInt(Integer.BYTES))) {
            thread.reject(fragment, "a message with a wrong channel or length, or beyond its credit");
        }
    }

    public void onMore(Fragment fragment) {
        InboundStream flow = flow(fragment.endpoint(), fragment.header());
        if (flow == null || !flow.extend(fragment)) {
            thread.reject(fragment, "bytes that belong to no message");
        }
    }

    public void onCredit(Fragment fragment) {
        CommandSender sender = fragment.length() != Integer.BYTES
                ? null
                : state.existingSender(address(fragment.endpoint(), fragment.getInt(0)));
        if (sender == null || !sender.returnCredit(thread, fragment.header())) {
            thread.reject(fragment, "credit that it did not owe");
        }
    }

    private @Nullable InboundStream flow(Endpoint endpoint, long number) {
        if (number < 0 || number >= state.settings().channels()) {
            return null;
        }
        int channel = (int) number;
        InboundStream flow = last;
        if (flow == null || !flow.isFrom(endpoint, channel)) {
            flow = flows.computeIfAbsent(
                    address(endpoint, channel),
                    _ -> new InboundStream(
                            thread,
                            endpoint,
                            channel,
                            state.queue(channel),
                            state.settings().queueSize()));
            last = flow;
        }
        return flow;
    }

    private static RingId address(Endpoint endpoint, int channel) {
        return new RingId(channel, endpoint.rank(), endpoint.level());
    }
}
