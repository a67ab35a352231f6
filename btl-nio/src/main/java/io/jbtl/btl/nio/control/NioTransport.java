package io.jbtl.btl.nio.control;

import io.jbtl.btl.nio.NioModexEntry;
import io.jbtl.btl.nio.NioModule;
import io.jbtl.btl.nio.NioState;
import io.jbtl.btl.nio.plan.Device;
import io.jbtl.btl.nio.shm.SharedFolder;
import io.jbtl.btl.nio.stream.ByteStream;
import io.jbtl.btl.nio.stream.TlsIdentity;
import io.jbtl.btl.nio.stream.WakeableSelector;
import io.jbtl.conn.transport.ConnectionTransport;
import io.jbtl.conn.transport.ControlChannel;
import io.jbtl.conn.wireup.LinkKey;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Carries the control plane's datagrams, and connects the links' streams. Both happen on the service thread, so that they go on
 * while the application computes.
 */
public final class NioTransport implements ConnectionTransport {
    /** The purpose of a stream of datagrams. That of a link's stream is the link's id, as the listener sees it. */
    static final long CONTROL = -1;

    private static final long REDIAL_NANOS = 10_000_000;

    private final NioState state;
    private final WakeableSelector sockets;
    private final Dialler dialler;
    private final Acceptor acceptor;
    private final Queue<byte[]> datagrams = new ArrayDeque<>();
    private final Queue<Runnable> requests = new ConcurrentLinkedQueue<>();
    private final Map<Long, StreamSlot> expected = new ConcurrentHashMap<>();

    /** By rank, the first tcp address at which a control stream has found that rank. */
    private final Map<Integer, InetSocketAddress> reached = new HashMap<>();

    private boolean redialling;

    public NioTransport(
            NioState state, List<ServerSocketChannel> listeners, @Nullable TlsIdentity tls, SecureRandom random)
            throws IOException {
        this.state = state;
        sockets = new WakeableSelector(key -> {
            if (key.isValid()) {
                ((Selectable) key.attachment()).advance();
            }
        });
        dialler = new Dialler(state.job(), sockets.selector, tls, random);
        acceptor = new Acceptor(state, dialler, this::accepted);
        for (ServerSocketChannel listener : listeners) {
            acceptor.serve(listener);
        }
    }

    private void accepted(ByteStream stream, long purpose) {
        StreamSlot slot = expected.remove(purpose);
        if (purpose == CONTROL) {
            stream.channel.keyFor(sockets.selector).attach(new InboundControl(stream, datagrams::add));
        } else if (slot == null) {
            stream.close();
        } else {
            handOver(stream, slot);
        }
    }

    private void handOver(ByteStream stream, StreamSlot slot) {
        stream.channel.keyFor(sockets.selector).cancel();
        slot.fill(stream);
    }

    /** Says where the stream is to go that a peer will dial for a link. Any thread may call it. */
    public void expect(int rank, LinkKey key, StreamSlot slot) {
        expected.put(key.id(rank), slot);
    }

    /** Has the service thread dial a link's stream. Any thread may call it. */
    public void dial(int rank, LinkKey key, StreamSlot slot) {
        NioModexEntry peer = state.directory().entry(rank);
        long purpose = key.mirrored().id(state.job().rank());
        requests.add(() -> {
            List<SocketAddress> addresses = key.module() == NioModule.SM
                    ? List.of(localAddress(peer))
                    : reached.containsKey(rank) ? List.of(reached.get(rank)) : List.copyOf(tcpAddresses(peer));
            dialInTurn(addresses, peer, purpose, slot);
        });
        wake();
    }

    private void dialInTurn(List<SocketAddress> addresses, NioModexEntry peer, long purpose, StreamSlot slot) {
        var _ = dialler.dial(
                addresses.getFirst(), peer.secret(), purpose, stream -> handOver(stream, slot), failure -> {
                    if (addresses.size() > 1) {
                        dialInTurn(addresses.subList(1, addresses.size()), peer, purpose, slot);
                    } else {
                        slot.fail(failure);
                    }
                });
    }

    private static SocketAddress localAddress(NioModexEntry peer) {
        return UnixDomainSocketAddress.of(
                SharedFolder.socketIn(Objects.requireNonNull(peer.sm()).folder()));
    }

    /** Those on a subnet of this rank's come first. */
    private List<InetSocketAddress> tcpAddresses(NioModexEntry peer) {
        List<Device> own = Objects.requireNonNull(state.plan().tcp()).devices();
        return Objects.requireNonNull(peer.tcp()).addresses().stream()
                .sorted(Comparator.comparing(
                        address -> own.stream().noneMatch(device -> device.sharesSubnetWith(address.getAddress()))))
                .toList();
    }

    @Override
    public long tokenOf(int rank) {
        return state.directory().entry(rank).token();
    }

    @Override
    public List<ControlChannel> channelsTo(int rank) {
        NioModexEntry peer = state.directory().entry(rank);
        List<ControlChannel> channels = new ArrayList<>();
        if (state.sharesMemoryWith(peer)) {
            channels.add(new OutboundControl(dialler, localAddress(peer), peer.secret(), false, () -> {}));
        }
        for (InetSocketAddress address :
                state.sharesTcpWith(peer) ? tcpAddresses(peer) : List.<InetSocketAddress>of()) {
            channels.add(new OutboundControl(
                    dialler,
                    address,
                    peer.secret(),
                    !state.job().oneMachine(),
                    () -> reached.putIfAbsent(rank, address)));
        }
        return channels;
    }

    /** A process that ends closes its sockets, which says so sooner. */
    @Override
    public boolean hasExited(int rank) {
        return false;
    }

    @Override
    public boolean poll(Receiver receiver) {
        for (Runnable request; (request = requests.poll()) != null; ) {
            request.run();
        }
        boolean worked = sockets.poll() != 0 || !datagrams.isEmpty();
        redialling = dialler.tick();
        acceptor.dropOverdue();
        for (byte[] datagram; (datagram = datagrams.poll()) != null; ) {
            receiver.onDatagram(0, datagram);
        }
        return worked;
    }

    @Override
    public void sleep(long nanos) {
        sockets.sleep(redialling ? Math.min(nanos, REDIAL_NANOS) : nanos);
    }

    @Override
    public void wake() {
        sockets.wake();
    }

    /** Counts the connections that did not prove to be of this job. Any thread may call it. */
    public long dropped() {
        return acceptor.dropped();
    }

    @Override
    public void close() {
        sockets.close();
    }
}
