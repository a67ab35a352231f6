package io.jbtl.proxy;

import io.jbtl.spi.Btl;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.PeerException;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** What application and proxy threads share: the rings and queues in use, and what has gone wrong. */
final class Hub {
    private final Settings settings;
    private final int rank;
    private final int ranks;
    private final List<ProxyThread> threads = new ArrayList<>();
    private final Map<Address, Sender> senders = new ConcurrentHashMap<>();
    private final Map<Integer, ReceiveQueue<Message>> queues = new ConcurrentHashMap<>();
    private final Map<Integer, PeerException> failures = new ConcurrentHashMap<>();
    private final Map<Integer, PeerException> unacknowledged = new ConcurrentSkipListMap<>();
    private final AtomicReference<@Nullable BtlException> firstError = new AtomicReference<>();
    private volatile @Nullable BtlException breakdown;
    private volatile boolean closing;
    private volatile boolean stopped;

    Hub(Btl btl, Settings settings) {
        this.settings = settings;
        this.rank = btl.rank();
        this.ranks = btl.size();
        for (int i = 0; i < settings.threads(); i++) {
            threads.add(new ProxyThread(this, btl.context(i), "jbtl-proxy-" + rank + "." + i));
        }
    }

    Settings settings() {
        return settings;
    }

    int ranks() {
        return ranks;
    }

    int checkRank(int peer) {
        if (peer < 0 || peer >= ranks) {
            throw new IllegalArgumentException("rank " + peer + " is outside this job's 0 to " + (ranks - 1));
        }
        return peer;
    }

    List<ProxyThread> threads() {
        return threads;
    }

    ProxyThread thread(int index) {
        return threads.get(index);
    }

    Sender sender(Address address) {
        Sender sender = senders.get(address);
        return sender != null ? sender : addSender(address);
    }

    private synchronized Sender addSender(Address address) {
        checkOpen();
        Sender sender = senders.computeIfAbsent(address, _ -> new Sender(this, address));
        PeerException failure = failures.get(address.rank());
        if (failure != null) {
            sender.fail(failure);
        }
        sender.alert();
        return sender;
    }

    @Nullable
    Sender existingSender(Address address) {
        return senders.get(address);
    }

    ReceiveQueue<Message> queue(int channel) {
        ReceiveQueue<Message> queue = queues.computeIfAbsent(channel, _ -> new ReceiveQueue<>(this::trouble));
        queue.alarm(); // A new queue has missed the alarms so far, and a false one does no harm.
        return queue;
    }

    private @Nullable RuntimeException trouble() {
        if (stopped) {
            return closedError();
        }
        return breakdown != null
                ? breakdown
                : unacknowledged.values().stream().findFirst().orElse(null);
    }

    void peerFailed(PeerException failure) {
        if (failures.putIfAbsent(failure.rank(), failure) == null) {
            unacknowledged.put(failure.rank(), failure);
            for (Sender sender : senders.values()) {
                if (sender.address().rank() == failure.rank()) {
                    sender.fail(failure);
                }
            }
            alarm();
        }
    }

    /** Makes every thread treat a rank as failed, which ends the operations in flight to it. */
    PeerException declareFailed(int failed, String reason) {
        PeerException failure = PeerException.failed(failed, reason);
        peerFailed(failure);
        threads.forEach(thread -> thread.schedule((owner, _) -> {
            owner.context().declareFailed(failed, reason);
            return Task.Turn.DONE;
        }));
        return failure;
    }

    void acknowledge(int failed) {
        unacknowledged.remove(failed);
    }

    /** Takes an error that belongs to no caller. The first is logged, and closing throws it. */
    void report(BtlException error) {
        if (firstError.compareAndSet(null, error)) {
            warn(String.valueOf(error.getMessage()));
        }
    }

    void warn(String message) {
        System.getLogger("io.jbtl").log(Level.WARNING, "rank " + rank + ": " + message);
    }

    void broke(BtlException cause) {
        breakdown = cause;
        report(cause);
        alarm();
    }

    @Nullable
    BtlException firstError() {
        return firstError.get();
    }

    /** Takes no more commands, and returns the rings. */
    synchronized List<Sender> beginClose() {
        closing = true;
        return List.copyOf(senders.values());
    }

    /** Tells the readers that nothing more will arrive. */
    void finishClose() {
        stopped = true;
        alarm();
    }

    boolean hasStopped() {
        return stopped;
    }

    private void alarm() {
        queues.values().forEach(ReceiveQueue::alarm);
    }

    void checkOpen() {
        if (closing) {
            throw closedError();
        }
        BtlException cause = breakdown;
        if (cause != null) {
            throw cause;
        }
    }

    static IllegalStateException closedError() {
        return new IllegalStateException("this proxy is closed");
    }
}
