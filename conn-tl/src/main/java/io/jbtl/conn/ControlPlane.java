package io.jbtl.conn;

import io.jbtl.conn.Datagram.Carried;
import io.jbtl.conn.Datagram.Signal;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Job;
import io.jbtl.uct.Sleeper;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A rank's service thread, with a UCT worker of its own. It carries the messages that wire links up and close them, and
 * it answers for the rank while the application computes. Any thread may call it; it copies what it is given.
 */
public final class ControlPlane implements AutoCloseable {
    /** What the service thread calls. */
    public interface Listener {
        /** A message has come. The same one may come twice, and one that was sent may not come. */
        void onMessage(int rank, LinkMessage message);

        /** A peer is gone, and {@link #fate} says how. */
        void onFate(int rank);

        /** The service thread is awake. Returns the most nanoseconds until it should be again. */
        long onTick(long now);

        /** The service thread has met a fault of its own, and has stopped. */
        void onFault(BtlException fault);
    }

    private static final long MILLI = 1_000_000;
    private static final long GOODBYE_NANOS = 1000 * MILLI;
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(30);

    @SuppressWarnings("ArrayRecordComponent") // Private, and never compared.
    private record Arrival(Gate gate, byte[] bytes) {}

    private final Job job;
    private final Timing timing;
    private final Sleeper sleeper = new Sleeper();
    private final Gates gates;
    private final MemorySegment buffer = Arena.ofAuto().allocate(Datagram.MAX_BYTES);
    private final Queue<Arrival> arrivals = new ArrayDeque<>();
    private final Queue<Runnable> requests = new ConcurrentLinkedQueue<>();
    private final Map<Integer, Contact> contacts = new ConcurrentHashMap<>();
    private final List<Integer> living = new ArrayList<>();
    private final AtomicLong refused = new AtomicLong();
    private IntFunction<Station> stations = _ -> {
        throw new IllegalStateException("the control plane has not started");
    };
    private @Nullable Thread thread;
    private volatile boolean stopping;

    /** Opens an iface for each gate; they are in order of preference. */
    public ControlPlane(Job job, List<Gate> gates, Timing timing) {
        this.job = job;
        this.timing = timing;
        long token = ThreadLocalRandom.current().nextLong() ^ job.id().hashCode();
        try {
            this.gates = new Gates(gates, token, sleeper, (gate, bytes) -> arrivals.add(new Arrival(gate, bytes)));
        } catch (RuntimeException e) {
            sleeper.close();
            throw e;
        }
    }

    public Gates gates() {
        return gates;
    }

    /** Starts the service thread, unless there is nobody to talk to. */
    public void start(IntFunction<Station> stations, Listener listener) {
        this.stations = stations;
        if (job.size() > 1) {
            thread = Thread.ofPlatform()
                    .daemon()
                    .name("jbtl-service-" + job.rank())
                    .start(() -> run(listener));
        }
    }

    /** Sends a message, unless the peer is gone. */
    public void send(int rank, LinkMessage message) {
        request(() -> contact(rank).send(new Carried(message)));
    }

    /** Adds 1 to, or takes 1 from, the number of links that need to know whether the peer lives. */
    public void watch(int rank, int change) {
        request(() -> contact(rank).watch(change, System.nanoTime()));
    }

    /** Returns how the peer went, if it has. */
    public Optional<Fate> fate(int rank) {
        return Optional.ofNullable(contacts.get(rank)).map(Contact::fate);
    }

    /** Returns where the peer's first message arrived, and so a device of ours that it really reaches. */
    public Optional<Gate> heardOn(int rank) {
        return Optional.ofNullable(contacts.get(rank)).map(Contact::heardOn);
    }

    /** Returns the memory domain that carries our messages to the peer, once there have been any. */
    public Optional<String> domainTo(int rank) {
        return Optional.ofNullable(contacts.get(rank)).map(Contact::domain);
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
        sleeper.wake();
    }

    private void request(Runnable request) {
        requests.add(request);
        wake();
    }

    private void run(Listener listener) {
        try {
            long last = System.nanoTime();
            while (!stopping) {
                long now = System.nanoTime();
                long stalled = now - last - longestSleep();
                if (stalled > timing.peerTimeout() / 4) {
                    living.forEach(rank -> contact(rank).excuse(stalled));
                }
                last = now;
                sleep(serve(listener, now));
            }
            sayGoodbye(listener);
        } catch (RuntimeException | Error e) {
            listener.onFault(new BtlException("the service thread of rank " + job.rank() + " stopped: " + e, e));
        }
    }

    /** Returns how long to sleep. */
    private long serve(Listener listener, long now) {
        long nanos = receive(listener, now) ? 0 : longestSleep();
        nanos = Math.min(nanos, listener.onTick(now));
        takeRequests();
        for (int i = living.size() - 1; i >= 0; i--) {
            Contact contact = Objects.requireNonNull(contacts.get(living.get(i)));
            contact.tick(now);
            if (contact.fate() != null) {
                listener.onFate(living.remove(/* index */ i));
                nanos = 0;
            } else if (contact.isBusy()) {
                nanos = Math.min(nanos, gates.allWake() ? 5 * MILLI : MILLI);
            }
        }
        return nanos;
    }

    private void takeRequests() {
        for (Runnable request; (request = requests.poll()) != null; ) {
            request.run();
        }
    }

    private boolean receive(Listener listener, long now) {
        boolean any = gates.progress();
        for (Arrival arrival; (arrival = arrivals.poll()) != null; ) {
            try {
                Datagram datagram =
                        Datagram.decode(arrival.bytes(), gates.station().token(), job.size());
                Contact contact = contact(datagram.rank());
                if (contact.fate() == null) {
                    contact.heard(datagram, arrival.gate(), now);
                    if (datagram.body() instanceof Carried(LinkMessage message)) {
                        listener.onMessage(datagram.rank(), message);
                    }
                }
            } catch (BtlException e) {
                refuse(String.valueOf(e.getMessage()));
            }
        }
        return any;
    }

    private void sleep(long nanos) {
        if (nanos > 0) {
            sleeper.sleep(gates.arm() ? nanos : Math.min(nanos, gates.allWake() ? MILLI / 5 : 5 * MILLI));
        }
    }

    private long longestSleep() {
        // Shared memory signals through a socket, which does not cross network namespaces.
        return Math.min((job.oneMachine() ? 100 : 20) * MILLI, timing.peerTimeout() / 10);
    }

    private Contact contact(int rank) {
        Contact contact = contacts.get(rank);
        if (contact == null) {
            long now = System.nanoTime();
            Station station = stations.apply(rank);
            List<Wire> wires = gates.controlWays(station).stream()
                    .<Wire>map(way -> new UctWire(way, buffer))
                    .toList();
            Helper helper = new Helper(wires, timing.peerTimeout() / 4, now);
            contact = new Contact(job.rank(), station.token(), helper, processCheck(station.place()), timing, now);
            contacts.put(rank, contact);
            living.add(rank);
        }
        return contact;
    }

    private BooleanSupplier processCheck(Place theirs) {
        Place ours = gates.station().place();
        if (!ours.isNextTo(theirs) || ours.pid() == 0 || theirs.pid() <= 0) {
            return () -> true;
        }
        return () -> ProcessHandle.of(theirs.pid()).isPresent();
    }

    /** Each helper endpoint is released only once its last message, the goodbye, has been flushed. */
    private void sayGoodbye(Listener listener) {
        long start = System.nanoTime();
        receive(listener, start);
        takeRequests();
        List<Contact> left = new ArrayList<>(living.stream().map(this::contact).toList());
        left.forEach(contact -> contact.send(Signal.GOODBYE));
        for (long now = start; now - start < GOODBYE_NANOS; now = System.nanoTime()) {
            long time = now;
            left.removeIf(contact -> contact.leave(time));
            if (left.isEmpty()) {
                return;
            }
            if (!receive(listener, now)) {
                sleep(MILLI);
            }
        }
    }

    /** Says goodbye to the peers, and releases the ifaces. */
    @Override
    public void close() {
        stopping = true;
        wake();
        if (thread != null && !awaitEnd(thread)) {
            throw new BtlException("the service thread is stuck in UCX, so its resources were not released");
        }
        gates.close();
        sleeper.close();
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
}
