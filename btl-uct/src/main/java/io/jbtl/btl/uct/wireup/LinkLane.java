package io.jbtl.btl.uct.wireup;

import io.jbtl.btl.uct.modex.UctAddress;
import io.jbtl.btl.uct.wireup.LinkAddress.LaneAddress;
import io.jbtl.discovery.plan.RdmaPlan;
import io.jbtl.uct.UctEp;
import io.jbtl.uct.UctIface;
import org.jspecify.annotations.Nullable;

/** One UCT endpoint of a link. Only the thread that is in the context may use it. */
public final class LinkLane {
    private final UctIface iface;
    private final Spec spec;
    private @Nullable UctEp ep;
    private boolean connected;

    /**
     * What a lane is to be. Immutable.
     *
     * @param peerDomain the memory domain at the other end, whose keys fit this lane
     * @param rdma what the parameters allow natively on it, or null if it carries only messages
     */
    public record Spec(
            String domain,
            String transport,
            String peerDomain,
            boolean toEndpoint,
            @Nullable RdmaPlan rdma) {}

    LinkLane(UctIface iface, Spec spec) {
        this.iface = iface;
        this.spec = spec;
        ep = spec.toEndpoint() ? iface.createEp() : null;
    }

    public Spec spec() {
        return spec;
    }

    /** Returns the endpoint, once it has connected. */
    public @Nullable UctEp ep() {
        return connected ? ep : null;
    }

    LaneAddress address() {
        byte[] within = spec.toEndpoint() && ep != null ? ep.address() : iface.address();
        return new LaneAddress(spec.transport(), new UctAddress(iface.deviceAddress(), within));
    }

    void connect(UctAddress peer) {
        if (connected) {
            return;
        } else if (ep != null) {
            ep.connectToEp(peer.device(), peer.within());
        } else {
            ep = iface.connect(peer.device(), peer.within());
        }
        connected = true;
    }

    boolean has(long handle) {
        return ep != null && ep.handle() == handle;
    }

    void close() {
        if (ep != null) {
            ep.close();
        }
    }
}
