package io.jbtl.conn.socket;

import io.jbtl.conn.device.Device;
import io.jbtl.conn.device.DeviceChoice;
import io.jbtl.conn.stream.ByteStream;
import io.jbtl.conn.stream.TlsIdentity;
import io.jbtl.conn.stream.WakeableSelector;
import io.jbtl.params.site.TcpPorts;
import io.jbtl.spi.provider.Job;
import java.io.IOException;
import java.net.BindException;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One provider's sockets in one rank. Every connection proves that it is of the job before anything else is read from it.
 * They carry control datagrams, and may be handed to the provider for its data.
 *
 * <p>The opening thread calls {@link #listen}. After that only the service thread calls it, unless a method says otherwise.
 */
public final class Sockets implements AutoCloseable {
    /** The name of the TCP channel in routes, and in {@code btl_uct_connection_domains}. */
    public static final String TCP = "nio_tcp";

    /** The purpose of a stream of datagrams. A provider's own purposes are not negative. */
    static final long CONTROL = -1;

    /** The purpose of a {@link KernelProbe}'s connection. */
    static final long PROBE = -2;

    private static final long REDIAL_NANOS = 10_000_000;

    /** The kernel lowers it to its own limit. While this JVM is paused, each peer's probe waits in the backlog. */
    private static final int BACKLOG = 1 << 16;

    private final Job job;
    private final SecureRandom random = new SecureRandom();
    private final byte[] secret = new byte[SocketContact.SECRET_BYTES];
    private final WakeableSelector selector;
    private final Dialler dialler;
    private final Acceptor acceptor;
    private final ObjLongConsumer<ByteStream> accepted;
    private final Queue<byte[]> datagrams = new ArrayDeque<>();
    private final List<InetSocketAddress> addresses = new ArrayList<>();
    private List<Device> devices = List.of();
    private List<Device> machine = List.of();
    private boolean redialling;

    /** {@code accepted} gets each proven stream whose purpose is the provider's own, and must close it. */
    public Sockets(Job job, @Nullable TlsIdentity tls, ObjLongConsumer<ByteStream> accepted) throws IOException {
        this.job = job;
        this.accepted = accepted;
        random.nextBytes(secret);
        selector = new WakeableSelector(key -> {
            if (key.isValid()) {
                ((Selectable) key.attachment()).advance();
            }
        });
        dialler = new Dialler(job, selector.selector, tls, random);
        acceptor = new Acceptor(job, secret, dialler, this::onProven);
    }

    private void onProven(ByteStream stream, long purpose) {
        if (purpose == CONTROL) {
            stream.channel.keyFor(selector.selector).attach(new InboundControl(stream, datagrams::add));
        } else if (purpose == PROBE) {
            stream.close();
        } else {
            accepted.accept(release(stream), purpose);
        }
    }

    private ByteStream release(ByteStream stream) {
        stream.channel.keyFor(selector.selector).cancel();
        return stream;
    }

    /** Listens on a Unix-domain socket. */
    public void listen(Path socket) throws IOException {
        var _ = listen(StandardProtocolFamily.UNIX, UnixDomainSocketAddress.of(socket));
    }

    /** Listens on a TCP port of each device that allows it, and throws if none does. */
    public void listen(List<Device> chosen, TcpPorts ports) throws IOException {
        devices = chosen;
        machine = Device.all();
        for (Device device : chosen) {
            try {
                addresses.add(listenOnFreePort(device, ports));
            } catch (BindException e) {
                // A new IPv6 address cannot be used for its first seconds.
                job.trace(10, () -> "cannot listen on " + device + ": " + e.getMessage());
            }
        }
        if (addresses.isEmpty() && !chosen.isEmpty()) {
            throw new IOException("it cannot listen on " + chosen
                    + (ports.equals(TcpPorts.ANY)
                            ? ""
                            : " at any of btl_base_tcp_ports, " + ports + ". Each rank of a machine needs its own"));
        }
    }

    /** Ranks start at different ports, so that few tries fail. */
    private InetSocketAddress listenOnFreePort(Device device, TcpPorts ports) throws IOException {
        var family =
                device.address() instanceof Inet6Address ? StandardProtocolFamily.INET6 : StandardProtocolFamily.INET;
        for (int tried = 1; ; tried++) {
            int port = ports.first() + (job.rank() + tried - 1) % ports.count();
            try {
                return (InetSocketAddress) listen(family, new InetSocketAddress(device.address(), port));
            } catch (BindException e) {
                if (tried == ports.count()) {
                    throw e;
                }
            }
        }
    }

    private SocketAddress listen(ProtocolFamily family, SocketAddress address) throws IOException {
        ServerSocketChannel listener = ServerSocketChannel.open(family);
        try {
            listener.bind(address, BACKLOG).configureBlocking(false);
            acceptor.serve(listener);
        } catch (IOException e) {
            listener.close();
            throw e;
        }
        return listener.getLocalAddress();
    }

    /** Returns what this rank publishes. */
    public SocketContact contact() {
        return new SocketContact(secret, List.copyOf(addresses));
    }

    /** Returns those of a peer's TCP addresses that are worth dialling, the likeliest first. */
    public List<InetSocketAddress> addressesOf(SocketContact peer) {
        return DeviceChoice.dialOrder(peer.addresses(), devices, machine);
    }

    /** Returns a control channel to one of a peer's addresses. */
    public OutboundControl channelTo(SocketContact peer, SocketAddress address) {
        boolean crossesNetwork = address instanceof InetSocketAddress && !job.oneMachine();
        return new OutboundControl(dialler, address, peer.secret(), crossesNetwork);
    }

    /** Returns a probe of the process that listens at one of a peer's addresses. */
    public KernelProbe probe(SocketContact peer, SocketAddress address) {
        return new KernelProbe(dialler, address, peer.secret());
    }

    /** Dials a stream for the provider's own use, and later calls one of the two consumers. */
    public void dial(
            SocketContact peer,
            SocketAddress address,
            long purpose,
            Consumer<ByteStream> connected,
            Consumer<IOException> failed) {
        var _ = dialler.dial(address, peer.secret(), purpose, stream -> connected.accept(release(stream)), failed);
    }

    /** Serves the sockets that are ready, hands over the datagrams that have come, and returns whether there was any work. */
    public boolean poll(Consumer<byte[]> receiver) {
        boolean worked = selector.poll() != 0 || !datagrams.isEmpty();
        redialling = dialler.tick();
        acceptor.dropOverdue();
        for (byte[] datagram; (datagram = datagrams.poll()) != null; ) {
            receiver.accept(datagram);
        }
        return worked;
    }

    /** Blocks until a socket is ready, {@link #wake} is called, or the time has passed. */
    public void sleep(long nanos) {
        selector.sleep(redialling ? Math.min(nanos, REDIAL_NANOS) : nanos);
    }

    /** Ends the current sleep, or else the next. Any thread may call it. */
    public void wake() {
        selector.wake();
    }

    /** Counts the connections that did not prove to be of this job. Any thread may call it. */
    public long dropped() {
        return acceptor.dropped();
    }

    /** Closes the listeners, and every connection that has not been handed to the provider. */
    @Override
    public void close() {
        selector.close();
    }
}
