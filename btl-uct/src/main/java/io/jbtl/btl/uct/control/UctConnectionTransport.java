package io.jbtl.btl.uct.control;

import io.jbtl.btl.uct.modex.UctModexEntry;
import io.jbtl.conn.PeerDirectory;
import io.jbtl.conn.transport.ConnectionTransport;
import io.jbtl.conn.transport.ControlChannel;
import io.jbtl.spi.provider.Job;
import io.jbtl.uct.RawMemory;
import io.jbtl.uct.Sleeper;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Carries the control plane's datagrams as UCT active messages, on the standing ifaces and a UCT worker of its own. */
public final class UctConnectionTransport implements ConnectionTransport {
    /** How long to sleep when an iface cannot signal a message. */
    private static final long POLLING_NANOS = 1_000_000;

    /** How long to sleep when an iface could not be armed because it is busy. */
    private static final long BUSY_NANOS = 200_000;

    private final Job job;
    private final PeerDirectory<UctModexEntry> peers;
    private final Sleeper sleeper = new Sleeper();
    private final StandingIfaces ifaces;
    private final MemorySegment sendBuffer = Arena.ofAuto().allocate(MAX_DATAGRAM_BYTES);
    private @Nullable Receiver receiver;

    /** Opens the ifaces, which are in order of preference. */
    public UctConnectionTransport(Job job, List<StandingIfaceSpec> specs, PeerDirectory<UctModexEntry> peers) {
        this.job = job;
        this.peers = peers;
        long token = ThreadLocalRandom.current().nextLong() ^ job.id().hashCode();
        try {
            ifaces = new StandingIfaces(specs, token, sleeper, this::onMessage);
        } catch (RuntimeException e) {
            sleeper.close();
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
        List<ControlChannel> channels = new ArrayList<>();
        for (StandingIfaces.IfacePair pair :
                ifaces.controlPairs(peers.entry(rank).controlAddress())) {
            channels.add(new UctControlChannel(
                    pair, sendBuffer, !job.oneMachine() && !pair.spec().sameMachine()));
        }
        return channels;
    }

    @Override
    public boolean hasExited(int rank) {
        return ifaces.controlAddress()
                .location()
                .seesExitOf(peers.entry(rank).controlAddress().location());
    }

    @Override
    public boolean poll(Receiver receiver) {
        this.receiver = receiver;
        return ifaces.progress();
    }

    @Override
    public void sleep(long nanos) {
        sleeper.sleep(ifaces.arm() ? nanos : Math.min(nanos, ifaces.allWake() ? BUSY_NANOS : POLLING_NANOS));
    }

    @Override
    public void wake() {
        sleeper.wake();
    }

    @Override
    public void close() {
        ifaces.close();
        sleeper.close();
    }
}
