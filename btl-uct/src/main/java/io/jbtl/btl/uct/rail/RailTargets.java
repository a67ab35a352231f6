package io.jbtl.btl.uct.rail;

import io.jbtl.btl.uct.modex.UctAddress;
import io.jbtl.uct.UctEp;
import io.jbtl.uct.UctException;
import io.jbtl.uct.UctIface;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** This rank's ends of the rails that a link's peer has opened. Only the thread that is in the context calls it. */
final class RailTargets {
    private final LinkRails rails;
    private final Map<Integer, UctEp> endpoints = new HashMap<>();

    RailTargets(LinkRails rails) {
        this.rails = rails;
    }

    /** Connects an end, and returns its address, or null if that cannot be done. */
    RailMessage.@Nullable Offer open(int id, RailMessage.Offer origin) {
        close(id);
        try {
            UctIface iface = rails.iface(origin.target());
            byte[] within = iface.address();
            if (origin.toEndpoint()) {
                UctEp ep = iface.createEp(origin.path());
                endpoints.put(id, ep);
                within = ep.address();
                ep.connectToEp(origin.address().device(), origin.address().within());
            }
            return new RailMessage.Offer(
                    origin.target(), origin.path(), origin.toEndpoint(), new UctAddress(iface.deviceAddress(), within));
        } catch (UctException e) {
            return null; // The origin does without this rail, and closes it.
        }
    }

    void close(int id) {
        UctEp ep = endpoints.remove(id);
        if (ep != null) {
            rails.withoutHandlers(ep::close);
        }
    }

    void closeAll() {
        List.copyOf(endpoints.keySet()).forEach(this::close);
    }
}
