package io.jbtl.proxy;

import io.jbtl.proxy.command.CommandSender;
import io.jbtl.proxy.command.RingId;
import io.jbtl.proxy.internal.Timeouts;
import io.jbtl.proxy.progress.ProxyState;
import io.jbtl.proxy.receive.ReceiveQueue;
import io.jbtl.proxy.receive.ReceivedMessage;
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
    private final ProxyState state;
    private final RegionIndex regions;
    private final int index;
    private final ReceiveQueue<ReceivedMessage> queue;

    Channel(ProxyState state, RegionIndex regions, int index) {
        this.state = state;
        this.regions = regions;
        this.index = index;
        this.queue = state.queue(index);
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
        CommandSender sender = state.sender(new RingId(index, state.checkRank(rank), level));
        return new ProxyEndpoint(new CommandSubmitter(sender, Timeouts.NEVER), regions);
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
        return Objects.requireNonNull(take(Timeouts.NEVER));
    }

    /** As {@link #receive}, but returns null if no message has come within {@code timeout}, which may be zero. */
    public @Nullable Message poll(Duration timeout) throws InterruptedException {
        return take(Timeouts.nanos(timeout));
    }

    private @Nullable Message take(long timeout) throws InterruptedException {
        ReceivedMessage message = queue.take(timeout);
        if (message == null) {
            return null;
        }
        message.stream().taken(message.data().length);
        return new Message(message.source(), message.level(), message.header(), message.data());
    }
}
