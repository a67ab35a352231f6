package io.jbtl.conn;

import io.jbtl.conn.liveness.PeerExit;
import io.jbtl.conn.liveness.PeerMonitor;
import io.jbtl.conn.transport.ControlTimeouts;
import io.jbtl.conn.wireup.LinkMessage;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Job;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One rank's use of a {@link ServiceThread}: the messages that wire its links up and close them, and news of its peers. Any thread may call it. */
public final class ControlPlane implements AutoCloseable {
    /** What the service thread calls. */
    public interface Listener {
        /** A message has come. The same one may come twice, and one that was sent may not come. */
        void onMessage(int rank, LinkMessage message);

        /** A peer is gone, and {@link #exit} says how. This too may come twice. */
        void onExit(int rank);

        /** The service thread is awake. Returns the most nanoseconds until it should be again. */
        long onTick(long now);

        /** The service thread has met a fault of its own, and has stopped. */
        void onFault(BtlException fault);
    }

    /** The ranks with which this one has had to do. Only the service thread uses it. */
    final Set<Integer> peers = new HashSet<>();

    private volatile @Nullable Listener listener;

    private final Job job;
    private final ServiceThread service;
    private final AtomicLong refused = new AtomicLong();

    ControlPlane(Job job, ServiceThread service) {
        this.job = job;
        this.service = service;
    }

    public Job job() {
        return job;
    }

    public ControlTimeouts timeouts() {
        return service.timeouts;
    }

    public void start(Listener listener) {
        this.listener = listener;
        service.startIfAllListen();
    }

    boolean listens() {
        return listener != null;
    }

    Listener listener() {
        return Objects.requireNonNull(listener, "the service thread starts once all its ranks listen");
    }

    /** Sends a message, unless the peer is gone. */
    public void send(int rank, LinkMessage message) {
        service.order(new ServiceThread.Order(this, rank, message, 0));
    }

    /** Adds 1 to, or takes 1 from, the number of links that need to know whether the peer lives. */
    public void watch(int rank, int change) {
        service.order(new ServiceThread.Order(this, rank, null, change));
    }

    /** Returns how the peer left, or null if it has not. */
    public @Nullable PeerExit exit(int rank) {
        return service.exit(rank);
    }

    /** Returns the transport's port on which the peer was first heard, and so really reaches us, or else -1. */
    public int heardOn(int rank) {
        PeerMonitor monitor = service.monitors.get(rank);
        return monitor == null ? PeerMonitor.UNHEARD : monitor.heardOn();
    }

    /** Returns the domain that carries our messages to the peer, or null before the first. */
    public @Nullable String domainTo(int rank) {
        PeerMonitor monitor = service.monitors.get(rank);
        return monitor == null ? null : monitor.domain();
    }

    /** Counts a message that came from another job, or had a bad length or index. */
    public void refuse(String why) {
        refused.incrementAndGet();
        job.trace(10, () -> "refused: " + why);
    }

    public long refused() {
        return refused.get();
    }

    /** Makes the service thread tick soon. */
    public void wake() {
        service.transport.wake();
    }

    /** Tells the peers. The last rank to close also ends the service thread, and closes its transport. */
    @Override
    public void close() {
        service.leave(this);
    }
}
