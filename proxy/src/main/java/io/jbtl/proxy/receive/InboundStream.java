package io.jbtl.proxy.receive;

import io.jbtl.proxy.progress.PriorityOrder;
import io.jbtl.proxy.progress.ProxyTask;
import io.jbtl.proxy.progress.ProxyThread;
import io.jbtl.proxy.protocol.ProxyProtocol;
import io.jbtl.spi.Claim;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fragment;
import io.jbtl.spi.PeerException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * What arrives from one ring of a peer: joins its fragments, and returns credit as readers take the messages. Readers
 * call {@link #taken}; the rest is for the proxy thread that receives.
 */
public final class InboundStream implements ProxyTask {
    /** Credit goes back in this many steps for each queue's worth. */
    private static final int STEPS = 4;

    private final ProxyThread thread;
    private final Endpoint endpoint;
    private final int channel;
    private final ReceiveQueue<ReceivedMessage> queue;
    private final int queueSize;
    private final AtomicLong freed = new AtomicLong();
    private long owed;
    private long held;
    private @Nullable ReceivedMessage partial;
    private int filled;

    InboundStream(
            ProxyThread thread, Endpoint endpoint, int channel, ReceiveQueue<ReceivedMessage> queue, int queueSize) {
        this.thread = thread;
        this.endpoint = endpoint;
        this.channel = channel;
        this.queue = queue;
        this.queueSize = queueSize;
    }

    boolean isFrom(Endpoint endpoint, int channel) {
        return this.endpoint == endpoint && this.channel == channel;
    }

    /** Returns false if the sender had no right to this message. */
    boolean begin(Fragment fragment, int length) {
        if (partial != null || length < 0 || length > queueSize || held >= queueSize) {
            return false;
        }
        held += ProxyProtocol.cost(length);
        filled = 0;
        ReceivedMessage message =
                new ReceivedMessage(this, endpoint.rank(), endpoint.level(), fragment.header(), new byte[length]);
        return fill(message, fragment, ProxyProtocol.FIRST_PREFIX);
    }

    /** Returns false if no message has room for these bytes. */
    boolean extend(Fragment fragment) {
        return partial != null && fill(partial, fragment, 0);
    }

    private boolean fill(ReceivedMessage message, Fragment fragment, int at) {
        byte[] data = message.data();
        int length = fragment.length() - at;
        if (length > data.length - filled) {
            return false;
        }
        fragment.getArray(at, data, filled, length);
        filled += length;
        if (filled < data.length) {
            partial = message;
        } else {
            partial = null;
            queue.add(message, PriorityOrder.of(message.level()));
        }
        return true;
    }

    public void taken(int length) {
        long cost = ProxyProtocol.cost(length);
        long total = freed.addAndGet(cost);
        int step = queueSize / STEPS;
        if (total >= step && total - cost < step) {
            thread.schedule(this);
        }
    }

    @Override
    public Turn serve(ProxyThread unused, long budget) {
        owed += freed.getAndSet(0);
        if (owed == 0) {
            return Turn.DONE;
        }
        try {
            Claim claim = endpoint.tryClaim(ProxyProtocol.CREDIT, owed, Integer.BYTES);
            if (claim == null) {
                return Turn.BLOCKED;
            }
            claim.putInt(0, channel).commit();
        } catch (PeerException gone) {
            // Its last messages are still being read, and it needs no more credit.
        }
        held -= owed;
        owed = 0;
        return Turn.DONE;
    }
}
