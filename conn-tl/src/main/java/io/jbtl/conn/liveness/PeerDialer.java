package io.jbtl.conn.liveness;

import io.jbtl.conn.transport.Backoff;
import io.jbtl.conn.transport.ControlChannel;
import io.jbtl.conn.transport.ControlTimeouts;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the control channel to one peer, which all links to it share, and queues messages for it.
 *
 * <p>A transport cannot tell whether a network really reaches a peer. So the channels are dialled in order, each a
 * little after the one before, and every message goes on all that are open until the peer says which one it has heard.
 * Until then, a channel that crosses a network is dialled again when it breaks.
 */
final class PeerDialer {
    /** Beyond this a channel's oldest message is dropped: every message that matters is resent. Two JVMs of 64 ranks have this many links. */
    private static final int MAX_QUEUED = 4096;

    private static final long NEXT_DEVICE_NANOS = 250_000_000;

    private static final class Attempt {
        final int number;
        final ControlChannel channel;
        final ArrayDeque<byte[]> queue = new ArrayDeque<>();

        Attempt(int number, ControlChannel channel) {
            this.number = number;
            this.channel = channel;
        }
    }

    private final List<ControlChannel> channels;
    private final long token;
    private final long nextDomainNanos;
    private final List<Attempt> open = new ArrayList<>();
    private final List<Attempt> toRedial = new ArrayList<>();
    private Backoff redial;
    private int dialled;
    private long lastDialled;
    private boolean settled;

    PeerDialer(List<ControlChannel> channels, long token, ControlTimeouts timeouts, long now) {
        this.channels = channels;
        this.token = token;
        // Another domain waits this long, so that a slow start does not upset their order of preference.
        nextDomainNanos = timeouts.peerTimeout() / 4;
        redial = Backoff.start(now, timeouts.retry());
        dialNext(now);
    }

    /** Queues a copy of the datagram for each open channel, under that channel's number. */
    void send(ControlDatagram datagram) {
        for (int i = 0; i < open.size(); i++) {
            Attempt attempt = open.get(i);
            if (attempt.queue.size() == MAX_QUEUED) {
                attempt.queue.remove();
            }
            var copy = new ControlDatagram(
                    datagram.from(),
                    datagram.to(),
                    attempt.number,
                    datagram.heard(),
                    datagram.kind(),
                    datagram.message());
            attempt.queue.add(copy.encode(token));
        }
    }

    /** Sends what the channels will take, and returns whether it has just dialled one. */
    boolean flush(long now) {
        for (int i = open.size() - 1; i >= 0; i--) {
            Attempt attempt = open.get(i);
            while (!attempt.queue.isEmpty() && attempt.channel.trySend(attempt.queue.element())) {
                attempt.queue.remove();
            }
            if (attempt.channel.isBroken()) {
                hangUp(i);
                if (!settled && attempt.channel.crossesNetwork()) {
                    toRedial.add(attempt);
                }
            }
        }
        return !settled && ((isNextDue(now) && dialNext(now)) || redial(now));
    }

    private boolean isNextDue(long now) {
        if (dialled == channels.size()) {
            return false;
        }
        boolean sameDomain =
                channels.get(dialled).domain().equals(channels.get(dialled - 1).domain());
        return open.isEmpty() || now - lastDialled > (sameDomain ? NEXT_DEVICE_NANOS : nextDomainNanos);
    }

    private boolean dialNext(long now) {
        if (dialled == channels.size()) {
            return false;
        }
        open.add(new Attempt(dialled, channels.get(dialled)));
        dialled++;
        lastDialled = now;
        return true;
    }

    private boolean redial(long now) {
        if (toRedial.isEmpty() || !redial.isDue(now)) {
            return false;
        }
        redial = redial.next(now);
        open.addAll(toRedial);
        toRedial.clear();
        return true;
    }

    /** Keeps only the channel on which the peer has heard us, if that is open. */
    void settleOn(int number) {
        for (int i = 0; i < open.size() && !settled; i++) {
            settled = open.get(i).number == number;
        }
        for (int i = open.size() - 1; i >= 0 && settled && open.size() > 1; i--) {
            if (open.get(i).number != number) {
                hangUp(i);
            }
        }
    }

    private void hangUp(int index) {
        Attempt attempt = open.remove(index);
        attempt.queue.clear();
        attempt.channel.close();
    }

    boolean isSettled() {
        return settled;
    }

    /** Returns the domain of the first open channel, or else of the last that was dialled. */
    String domain() {
        if (open.isEmpty()) {
            return dialled == 0 ? "no transport" : channels.get(dialled - 1).domain();
        }
        return open.getFirst().channel.domain();
    }

    /** Returns whether no channel is open, and none is left to dial. */
    boolean isExhausted() {
        return open.isEmpty() && (settled || (dialled == channels.size() && toRedial.isEmpty()));
    }

    /** Returns whether the peer's kernel vouches for it on any open channel. Each is asked, since asking starts its probe. */
    boolean isPeerPaused(long now) {
        boolean paused = false;
        for (int i = 0; i < open.size(); i++) {
            paused |= open.get(i).channel.isPeerPaused(now);
        }
        return paused;
    }

    boolean hasQueued() {
        for (int i = 0; i < open.size(); i++) {
            if (!open.get(i).queue.isEmpty()) {
                return true;
            }
        }
        return false;
    }

    /** Closes the channels, or only those with nothing left to send, and returns whether none remains. */
    boolean close(boolean onlyFlushed) {
        settled = true;
        for (int i = open.size() - 1; i >= 0; i--) {
            Attempt attempt = open.get(i);
            if (!onlyFlushed || (attempt.queue.isEmpty() && attempt.channel.isFlushed())) {
                hangUp(i);
            }
        }
        return open.isEmpty();
    }
}
