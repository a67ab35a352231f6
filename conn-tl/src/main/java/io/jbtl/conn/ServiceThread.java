package io.jbtl.conn;

import io.jbtl.conn.liveness.ControlDatagram;
import io.jbtl.conn.liveness.PeerExit;
import io.jbtl.conn.liveness.PeerMonitor;
import io.jbtl.conn.transport.ConnectionTransport;
import io.jbtl.conn.transport.ControlTimeouts;
import io.jbtl.conn.wireup.LinkMessage;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Job;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Carries the control messages of one or more ranks of this process, and answers pings while the application computes. Peers that
 * publish one token share a service thread too, and so have one channel and one {@link PeerMonitor} here.
 *
 * <p>Any thread may call it. It owns its transport.
 */
public final class ServiceThread {
    private static final long MILLI = 1_000_000;
    private static final long GOODBYE_NANOS = 1000 * MILLI;
    private static final long OUT_OF_MEMORY_PAUSE_NANOS = 50 * MILLI;
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(30);

    /** Stands for the peer in the order to tell all peers that a rank has closed. */
    private static final int EVERY_PEER = -1;

    /** A message to send, or a change to the number of the peer's watchers, or else the news that the rank has closed. */
    record Order(ControlPlane from, int rank, @Nullable LinkMessage message, int watchers) {}

    @SuppressWarnings("ArrayRecordComponent") // Private, and never compared.
    private record Arrival(int port, byte[] bytes) {}

    final ConnectionTransport transport;
    final ControlTimeouts timeouts;

    /** By the peer's rank. */
    final Map<Integer, PeerMonitor> monitors = new ConcurrentHashMap<>();

    private final Job job;
    private final long token;
    private final ArrayDeque<Order> orders = new ArrayDeque<>();

    /** The peers that have closed while other ranks of their process go on. */
    private final Set<Integer> closedPeers = ConcurrentHashMap.newKeySet();

    /** The ranks that it serves, by their numbers. It does not change once the thread runs. */
    private final Map<Integer, ControlPlane> members = new HashMap<>();

    /** Those of them that have not closed. */
    private final List<ControlPlane> open = new CopyOnWriteArrayList<>();

    private @Nullable Thread thread;
    private volatile boolean stopping;

    /**
     * @param job that of any of its ranks
     * @param token a random number that its ranks publish. A message without it belongs to another job
     */
    public ServiceThread(Job job, long token, ConnectionTransport transport, ControlTimeouts timeouts) {
        this.job = job;
        this.token = token;
        this.transport = transport;
        this.timeouts = timeouts;
    }

    /** Adds a rank, or returns null if it is too late for that. */
    public synchronized @Nullable ControlPlane tryJoin(Job rank) {
        if (!takesRanks() || members.containsKey(rank.rank())) {
            return null;
        }
        var plane = new ControlPlane(rank, this);
        members.put(rank.rank(), plane);
        open.add(plane);
        return plane;
    }

    /** Adds the first rank. */
    public ControlPlane joinFirst() {
        return Objects.requireNonNull(tryJoin(job));
    }

    private boolean takesRanks() {
        return thread == null && !stopping;
    }

    /** Starts the thread once every rank listens, unless the job has no other rank. */
    synchronized void startIfAllListen() {
        for (ControlPlane plane : open) {
            if (!plane.listens()) {
                return;
            }
        }
        if (job.size() > 1 && takesRanks()) {
            thread = new Thread(new Loop(), "jbtl-service-".concat(Integer.toString(job.rank())));
            // In a shared JVM a thread's loader says whose output it writes, and this thread outlives most ranks.
            thread.setContextClassLoader(ServiceThread.class.getClassLoader());
            thread.setDaemon(true);
            thread.start();
        }
    }

    void order(Order order) {
        synchronized (orders) {
            orders.add(order);
        }
        transport.wake();
    }

    @Nullable
    PeerExit exit(int rank) {
        if (closedPeers.contains(rank)) {
            return PeerExit.CLOSED;
        }
        PeerMonitor monitor = monitors.get(rank);
        return monitor == null ? null : monitor.exit();
    }

    synchronized void leave(ControlPlane plane) {
        if (!open.remove(plane)) {
            return;
        } else if (!open.isEmpty()) {
            order(new Order(plane, EVERY_PEER, null, 0));
            startIfAllListen();
            return;
        }
        stopping = true;
        transport.wake();
        if (thread != null && !awaitEnd(thread)) {
            throw new BtlException("the service thread is stuck in its transport, so its resources were not released");
        }
        transport.close();
    }

    private static boolean awaitEnd(Thread thread) {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return thread.join(STOP_TIMEOUT);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** The thread's loop, and the state that only it touches. */
    private final class Loop implements Runnable, ConnectionTransport.Receiver {
        private final ArrayDeque<Arrival> arrivals = new ArrayDeque<>();
        private final Map<Long, PeerMonitor> byToken = new HashMap<>();
        private final List<PeerMonitor> living = new ArrayList<>();

        /** Across machines a wake-up may be lost: shared memory signals through a socket of one network namespace. */
        private final long longestSleep = Math.min((job.oneMachine() ? 100 : 20) * MILLI, timeouts.peerTimeout() / 10);

        private long lastServed = System.nanoTime();

        @Override
        public void run() {
            try {
                if (members.size() > 1) {
                    transport.unbindThread();
                }
                while (!stopping) {
                    try {
                        serve(System.nanoTime());
                    } catch (OutOfMemoryError e) {
                        // The application may catch its own and go on. What this round has lost is resent.
                        LockSupport.parkNanos(OUT_OF_MEMORY_PAUSE_NANOS);
                    }
                }
                sayGoodbye();
            } catch (RuntimeException | Error e) {
                for (ControlPlane plane : open) {
                    plane.listener()
                            .onFault(new BtlException(
                                    "the service thread of rank " + plane.job().rank() + " stopped: " + e, e));
                }
            }
        }

        private void serve(long now) {
            long stalled = now - lastServed - longestSleep;
            lastServed = now;
            for (int i = 0; i < living.size() && stalled > timeouts.peerTimeout() / 4; i++) {
                living.get(i).excuse(stalled);
            }
            long nanos = receive(now) ? 0 : longestSleep;
            for (ControlPlane plane : open) {
                nanos = Math.min(nanos, plane.listener().onTick(now));
            }
            takeOrders();
            for (int i = living.size() - 1; i >= 0; i--) {
                PeerMonitor monitor = living.get(i);
                monitor.tick(now);
                if (monitor.exit() != null) {
                    reportExitsOf(monitor);
                    living.remove(i);
                    nanos = 0;
                } else if (monitor.isBusy()) {
                    nanos = Math.min(nanos, 2 * MILLI);
                }
            }
            if (nanos > 0) {
                transport.sleep(nanos);
            }
        }

        /** Logs a warning about a peer's process, in the name of a rank that has to do with it. */
        private void warnOf(int peer, String what) {
            for (ControlPlane plane : open) {
                List<Integer> ranks = plane.peers.stream()
                        .filter(rank ->
                                Objects.equals(monitors.get(rank), monitors.get(peer)) && !closedPeers.contains(rank))
                        .sorted()
                        .toList();
                if (!ranks.isEmpty()) {
                    plane.job()
                            .warn((ranks.size() == 1 ? "rank " + ranks.getFirst() : "the JVM of ranks " + ranks) + " "
                                    + what);
                    return;
                }
            }
        }

        private void reportExitsOf(PeerMonitor ended) {
            for (Map.Entry<Integer, PeerMonitor> peer : monitors.entrySet()) {
                if (peer.getValue().equals(ended) && !closedPeers.contains(peer.getKey())) {
                    reportExit(peer.getKey());
                }
            }
        }

        private void reportExit(int rank) {
            for (ControlPlane plane : open) {
                if (plane.peers.contains(rank)) {
                    plane.listener().onExit(rank);
                }
            }
        }

        /** An order leaves the queue only once it is done, so that none is lost when memory runs out. */
        private void takeOrders() {
            while (true) {
                Order order;
                synchronized (orders) {
                    order = orders.peek();
                }
                if (order == null) {
                    return;
                }
                int from = order.from().job().rank();
                if (order.rank() == EVERY_PEER) {
                    for (PeerMonitor monitor : living) {
                        monitor.sayClosed(from);
                    }
                } else if (order.message() != null) {
                    monitor(order.from(), order.rank()).send(from, order.rank(), order.message());
                } else if (order.watchers() != 0) {
                    monitor(order.from(), order.rank()).watch(order.watchers(), System.nanoTime());
                } else {
                    monitor(order.from(), order.rank()).sayClosed(from);
                }
                synchronized (orders) {
                    orders.remove();
                }
            }
        }

        @Override
        public void onDatagram(int port, byte[] bytes) {
            arrivals.add(new Arrival(port, bytes));
        }

        private boolean receive(long now) {
            boolean any = transport.poll(this);
            for (Arrival arrival; (arrival = arrivals.peek()) != null; arrivals.remove()) {
                try {
                    take(ControlDatagram.decode(arrival.bytes(), token, job.size()), arrival.port(), now);
                } catch (BtlException e) {
                    for (ControlPlane plane : open) {
                        plane.refuse(String.valueOf(e.getMessage()));
                    }
                }
            }
            return any;
        }

        private void take(ControlDatagram datagram, int port, long now) {
            int from = datagram.from();
            ControlPlane plane = members.get(datagram.to());
            if (plane == null) {
                throw new BtlException("rank " + from + " wrote to rank " + datagram.to() + ", which is elsewhere");
            }
            PeerMonitor monitor = monitor(plane, from);
            if (monitor.exit() != null) {
                return;
            }
            monitor.onDatagram(datagram, port, now);
            if (datagram.saysClosed()) {
                closedPeers.add(from);
                reportExit(from);
            } else if (datagram.message() != null && !closedPeers.contains(from)) {
                if (open.contains(plane)) {
                    plane.listener().onMessage(from, datagram.message());
                } else {
                    // As an order, it does not overtake the rank's last acknowledgements.
                    order(new Order(plane, from, null, 0));
                }
            }
        }

        /** Returns the monitor of a rank with which {@code plane} has to do. If that is news, and the rank is gone, it says so. */
        private PeerMonitor monitor(ControlPlane plane, int rank) {
            PeerMonitor monitor = monitors.get(rank);
            if (monitor == null) {
                long theirs = transport.tokenOf(rank);
                monitor = byToken.get(theirs);
                if (monitor == null) {
                    monitor = new PeerMonitor(
                            job.rank(), rank, transport, timeouts, what -> warnOf(rank, what), System.nanoTime());
                    living.add(monitor);
                    byToken.put(theirs, monitor);
                }
                monitors.put(rank, monitor);
            }
            if (!plane.peers.contains(rank)) {
                if (exit(rank) != null && open.contains(plane)) {
                    plane.listener().onExit(rank);
                }
                plane.peers.add(rank);
            }
            return monitor;
        }

        /** A peer's channel is closed only once its last message, the goodbye, has been flushed. */
        private void sayGoodbye() {
            long start = System.nanoTime();
            receive(start);
            takeOrders();
            List<PeerMonitor> left = new ArrayList<>(living);
            for (PeerMonitor monitor : left) {
                monitor.sayGoodbye();
            }
            for (long now = start; now - start < GOODBYE_NANOS; now = System.nanoTime()) {
                for (int i = left.size() - 1; i >= 0; i--) {
                    if (left.get(i).tryClose(now)) {
                        left.remove(i);
                    }
                }
                if (left.isEmpty()) {
                    return;
                }
                if (!receive(now)) {
                    transport.sleep(MILLI);
                }
            }
        }
    }
}
