package io.jbtl.btl.uct.control;

import io.jbtl.btl.uct.modex.ControlAddress;
import io.jbtl.btl.uct.modex.UctModexEntry;
import io.jbtl.conn.PeerDirectory;
import io.jbtl.conn.socket.KernelProbe;
import io.jbtl.conn.socket.SocketContact;
import io.jbtl.conn.socket.Sockets;
import io.jbtl.conn.transport.ConnectionTransport;
import io.jbtl.conn.transport.ControlChannel;
import io.jbtl.discovery.inventory.Placement;
import io.jbtl.params.NameList;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.internal.RandomIds;
import io.jbtl.spi.provider.Job;
import io.jbtl.uct.RawMemory;
import io.jbtl.uct.ThreadAffinity;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Carries the control plane's datagrams: as UCT active messages, on the standing ifaces and a UCT worker of its own, and through the
 * authenticated sockets where those are a connection TL.
 */
public final class UctConnectionTransport implements ConnectionTransport {
    /** How long to sleep when an iface cannot signal a message. */
    private static final long POLLING_NANOS = 1_000_000;

    /** How long to sleep when an iface could not be armed because it is busy. */
    private static final long BUSY_NANOS = 200_000;

    /** An iface that stays busy for this long, and delivers nothing, has a writer that is paused or dead. */
    private static final long BLOCKED_NANOS = 5_000_000_000L;

    private final Job job;
    private final PeerDirectory<UctModexEntry> peers;
    private final NameList connectionDomains;
    private final @Nullable Sockets sockets;
    private final ServiceSleep sleep;
    private final StandingIfaces ifaces;
    private final MemorySegment sendBuffer = Arena.ofAuto().allocate(MAX_DATAGRAM_BYTES);
    private @Nullable Receiver receiver;
    private long lastUnblocked = System.nanoTime();

    /**
     * Opens the ifaces, which are in order of preference. It owns the sockets, also if it throws.
     *
     * @param sockets null if no peer needs them, for wire-up or to ask this rank's kernel
     * @param connectionDomains those that may wire up this rank's modules, best first
     */
    public UctConnectionTransport(
            Job job,
            List<StandingIfaceSpec> specs,
            @Nullable Sockets sockets,
            NameList connectionDomains,
            PeerDirectory<UctModexEntry> peers) {
        this.job = job;
        this.peers = peers;
        this.sockets = sockets;
        this.connectionDomains = connectionDomains;
        sleep = new ServiceSleep(sockets);
        long token = RandomIds.next();
        SocketContact contact = sockets == null ? SocketContact.NONE : sockets.contact();
        boolean socketsWireUp = !contact.addresses().isEmpty() && connectionDomains.includes(Sockets.TCP);
        try {
            ifaces = new StandingIfaces(specs, token, contact, socketsWireUp, sleep.sleeper, this::onMessage);
        } catch (RuntimeException e) {
            sleep.close();
            throw e;
        }
    }

    public StandingIfaces ifaces() {
        return ifaces;
    }

    private void onMessage(int port, long address, int length) {
        if (receiver != null) {
            // One byte more than any datagram has is enough for the checksum to refuse a longer message.
            receiver.onDatagram(port, RawMemory.bytes(address, Math.clamp(length, 0, MAX_DATAGRAM_BYTES + 1)));
        }
    }

    @Override
    public long tokenOf(int rank) {
        return peers.entry(rank).controlAddress().token();
    }

    @Override
    public List<ControlChannel> channelsTo(int rank) {
        ControlAddress peer = peers.entry(rank).controlAddress();
        List<ControlChannel> channels = new ArrayList<>();
        for (StandingIfaces.IfacePair pair : ifaces.controlPairs(peer)) {
            channels.add(channelOn(pair, rank, peer));
        }
        if (sockets != null && ifaces.wiresUpBySocket(peer)) {
            for (InetSocketAddress address : sockets.addressesOf(peer.sockets()).reversed()) {
                channels.addFirst(sockets.channelTo(peer.sockets(), address));
            }
            channels.sort(Comparator.comparingInt(channel -> connectionDomains.rankOf(channel.domain())));
        }
        return channels.subList(0, Math.min(channels.size(), MAX_CHANNELS));
    }

    /** A living process explains silence only where no network lies between, since the network may be what has failed. */
    private ControlChannel channelOn(StandingIfaces.IfacePair pair, int rank, ControlAddress peer) {
        boolean crossesNetwork = !job.oneMachine() && !pair.spec().sameMachine();
        boolean inSight = !crossesNetwork && ifaces.controlAddress().location().sees(peer.location());
        List<KernelProbe> probes = new ArrayList<>();
        if (sockets != null && !inSight) {
            for (InetSocketAddress address : sockets.addressesOf(peer.sockets())) {
                probes.add(sockets.probe(peer.sockets(), address));
            }
        }
        return new UctControlChannel(pair, sendBuffer, crossesNetwork, () -> inSight && !hasExited(rank), probes);
    }

    @Override
    public boolean hasExited(int rank) {
        return ifaces.controlAddress()
                .location()
                .seesExitOf(peers.entry(rank).controlAddress().location());
    }

    @Override
    public void unbindThread() {
        var _ = ThreadAffinity.bind(Placement.here(job.rank()).processors());
    }

    @Override
    public boolean poll(Receiver receiver) {
        this.receiver = receiver;
        boolean worked = ifaces.progress();
        if (worked) {
            lastUnblocked = System.nanoTime();
        }
        if (sockets != null) {
            worked |= sockets.poll(datagram -> receiver.onDatagram(StandingIfaces.SOCKET_PORT, datagram));
        }
        return worked;
    }

    @Override
    public void sleep(long nanos) {
        boolean armed = ifaces.arm();
        if (armed || !ifaces.allWake()) {
            lastUnblocked = System.nanoTime();
        } else if (System.nanoTime() - lastUnblocked > BLOCKED_NANOS) {
            lastUnblocked = System.nanoTime();
            refuseBlockedQueue();
        }
        sleep.sleep(armed ? nanos : Math.min(nanos, ifaces.allWake() ? BUSY_NANOS : POLLING_NANOS));
    }

    /**
     * A writer that is killed between taking a place in a shared-memory queue and filling it blocks the queue for good. This rank
     * would then hear no peer again, and would take each for paused.
     */
    private void refuseBlockedQueue() {
        for (int rank = 0; rank < job.size(); rank++) {
            if (peers.find(rank).isPresent() && hasExited(rank)) {
                throw new BtlException(
                        "its queue in shared memory is blocked, as by a rank that was killed while it wrote there."
                                + " Rank " + rank + " has ended");
            }
        }
    }

    @Override
    public void wake() {
        sleep.wake();
    }

    @Override
    public void close() {
        sleep.close();
        ifaces.close();
    }
}
