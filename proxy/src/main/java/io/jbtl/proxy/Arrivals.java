package io.jbtl.proxy;

import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fragment;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One proxy thread's handlers of messages and credit. They trust nothing that a peer says. */
final class Arrivals {
    private final Hub hub;
    private final ProxyThread thread;
    private final Map<Address, Flow> flows = new HashMap<>();
    private @Nullable Flow last;

    Arrivals(Hub hub, ProxyThread thread) {
        this.hub = hub;
        this.thread = thread;
    }

    void onFirst(Fragment fragment) {
        Flow flow = fragment.length() < Wire.FIRST_PREFIX ? null : flow(fragment.endpoint(), fragment.getInt(0));
        if (flow == null || !flow.begin(fragment, fragment.getInt(Integer.BYTES))) {
            thread.reject(fragment, "a message with a wrong channel or length, or beyond its credit");
        }
    }

    void onMore(Fragment fragment) {
        Flow flow = flow(fragment.endpoint(), fragment.header());
        if (flow == null || !flow.extend(fragment)) {
            thread.reject(fragment, "bytes that belong to no message");
        }
    }

    void onCredit(Fragment fragment) {
        Sender sender = fragment.length() != Integer.BYTES
                ? null
                : hub.existingSender(address(fragment.endpoint(), fragment.getInt(0)));
        if (sender == null || !sender.returnCredit(thread, fragment.header())) {
            thread.reject(fragment, "credit that it did not owe");
        }
    }

    private @Nullable Flow flow(Endpoint endpoint, long number) {
        if (number < 0 || number >= hub.settings().channels()) {
            return null;
        }
        int channel = (int) number;
        Flow flow = last;
        if (flow == null || !flow.isFrom(endpoint, channel)) {
            flow = flows.computeIfAbsent(
                    address(endpoint, channel),
                    _ -> new Flow(
                            thread,
                            endpoint,
                            channel,
                            hub.queue(channel),
                            hub.settings().queueSize()));
            last = flow;
        }
        return flow;
    }

    private static Address address(Endpoint endpoint, int channel) {
        return new Address(channel, endpoint.rank(), endpoint.level());
    }
}
