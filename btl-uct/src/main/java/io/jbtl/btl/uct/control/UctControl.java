package io.jbtl.btl.uct.control;

import io.jbtl.btl.uct.UctBtlComponent;
import io.jbtl.btl.uct.modex.UctModexEntry;
import io.jbtl.conn.ControlPlane;
import io.jbtl.conn.PeerDirectory;
import io.jbtl.conn.ServiceThread;
import io.jbtl.conn.device.Device;
import io.jbtl.conn.device.DeviceChoice;
import io.jbtl.conn.socket.Sockets;
import io.jbtl.conn.transport.ControlTimeouts;
import io.jbtl.discovery.Discovery;
import io.jbtl.discovery.params.UctParams;
import io.jbtl.discovery.plan.ModulePlan;
import io.jbtl.discovery.plan.Plan;
import io.jbtl.params.NameList;
import io.jbtl.params.Params;
import io.jbtl.params.site.TcpPorts;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Job;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A rank's control plane, and what stands behind it. The ranks of a JVM open together, with the same {@link Params}, and share all but the
 * plane. Any thread may call it.
 */
public record UctControl(
        ControlPlane plane, ServiceThread service, StandingIfaces ifaces, PeerDirectory<UctModexEntry> peers) {
    /** For each job that is opening in this JVM, that of its first rank. */
    private static final Map<Params, UctControl> OPENING = new HashMap<>();

    /** Joins the service thread of another rank of this JVM, or else opens one. {@code modules} are those that reach other ranks. */
    public static UctControl join(
            Job job, Params params, Discovery discovery, List<ModulePlan> modules, boolean uniform) {
        synchronized (OPENING) {
            UctControl first = OPENING.get(params);
            if (first != null && first.plane.job().id().equals(job.id())) {
                ControlPlane plane = first.service.tryJoin(job);
                if (plane != null) {
                    return new UctControl(plane, first.service, first.ifaces, first.peers);
                }
            }
            UctControl opened = open(job, params, discovery, modules, uniform);
            OPENING.put(params, opened);
            return opened;
        }
    }

    /** Notes that the ranks have exchanged their addresses, or failed to. */
    public static void endJoining(Params params) {
        synchronized (OPENING) {
            OPENING.remove(params);
        }
    }

    private static UctControl open(
            Job job, Params params, Discovery discovery, List<ModulePlan> modules, boolean uniform) {
        Plan plan = discovery.plan();
        var timeouts = ControlTimeouts.of(plan.options().connectionRetryTimeout(), params, UctParams.PEER_TIMEOUT);
        PeerDirectory<UctModexEntry> peers = new PeerDirectory<>("uct", UctModexEntry::decode);
        List<StandingIfaceSpec> specs = StandingIfacePlanner.of(discovery, modules);
        NameList wiring = StandingIfacePlanner.needConnection(plan, modules)
                ? plan.options().connectionDomains()
                : NameList.parse("none");
        // A peer that cannot see this process in /proc asks this kernel through a socket whether the rank lives.
        boolean outOfSight = !uniform && specs.stream().anyMatch(spec -> !spec.sameMachine());
        Sockets sockets = wiring.includes(Sockets.TCP) || outOfSight ? openSockets(job, params) : null;
        UctConnectionTransport transport =
                UctBtlComponent.translating(() -> new UctConnectionTransport(job, specs, sockets, wiring, peers));
        var service = new ServiceThread(job, transport.ifaces().controlAddress().token(), transport, timeouts);
        return new UctControl(service.joinFirst(), service, transport.ifaces(), peers);
    }

    private static Sockets openSockets(Job job, Params params) {
        List<Device> devices = DeviceChoice.choose(params, Device.all(), job.oneMachine());
        Sockets sockets = null;
        try {
            sockets = new Sockets(job, null, (stream, _) -> stream.close());
            sockets.listen(devices, TcpPorts.of(params));
            return sockets;
        } catch (IOException e) {
            if (sockets != null) {
                sockets.close();
            }
            throw new BtlException("uct cannot open its TCP channel: " + e + ". See btl_nio_tcp_devices", e);
        }
    }
}
