package io.jbtl.proxy;

import io.jbtl.spi.Endpoint;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A numbered stream of messages: what a rank sends on channel {@code i} is read from the peer's channel {@code i}. A
 * channel that nobody reads holds back its own senders, and no others.
 *
 * <p>Any number of threads may call it. Each message goes to one reader, who owns it.
 */
public final class Channel {
    private final Hub hub;
    private final Regions regions;
    private final int index;
    private final ReceiveQueue<Message> queue;

    Channel(Hub hub, Regions regions, int index) {
        this.hub = hub;
        this.regions = regions;
        this.index = index;
        this.queue = hub.queue(index);
    }

    /** Returns this channel's number. */
    public int index() {
        return index;
    }

    /**
     * Returns the endpoint to a rank. The first call makes its ring, starts to connect, and watches for its failure.
     */
    public ProxyEndpoint endpoint(int rank) {
        return endpoint(rank, Endpoint.NO_LEVEL);
    }

    /**
     * Returns the endpoint to a rank at a priority level, from 0, the highest, to {@link Endpoint#LOWEST_LEVEL}. Each
     * level has its own ring, credit and receive queue, so messages at different levels may overtake each other.
     */
    public ProxyEndpoint endpoint(int rank, int level) {
        if (level < Endpoint.NO_LEVEL || level > Endpoint.LOWEST_LEVEL) {
            throw new IllegalArgumentException(
                    "level " + level + " is neither NO_LEVEL nor within 0 to " + Endpoint.LOWEST_LEVEL);
        }
        Sender sender = hub.sender(new Address(index, hub.checkRank(rank), level));
        return new ProxyEndpoint(new Calls(sender, Deadline.NEVER), regions);
    }

    /**
     * Waits for a message, and returns the oldest of the highest level; one call in eight takes the levels in turn. An
     * interrupted call takes no message.
     *
     * @throws io.jbtl.spi.PeerException if there is no message and a rank has failed, until {@link
     *     Proxy#acknowledgeFailure}
     * @throws IllegalStateException if there is no message and the proxy is closed
     */
    public Message receive() throws InterruptedException {
        return Objects.requireNonNull(take(Deadline.NEVER));
    }

    /** As {@link #receive}, but returns null if no message has come within {@code timeout}, which may be zero. */
    public @Nullable Message poll(Duration timeout) throws InterruptedException {
        return take(Deadline.nanos(timeout));
    }

    private @Nullable Message take(long timeout) throws InterruptedException {
        Message message = queue.take(timeout);
        if (message != null) {
            message.returnCredit();
        }
        return message;
    }
}
