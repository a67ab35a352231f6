package io.jbtl.conn;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * The helper endpoint to one peer, which all links to it share. It holds no UCT state itself, and time is an argument.
 *
 * <p>UCT cannot tell whether a network really reaches a peer. So the wires are tried in order, each a little after the
 * one before, and every message goes on all that are being tried until the peer says which one it has heard.
 */
final class Helper {
    /** Beyond this a wire's oldest message is dropped: every message that matters is resent. */
    static final int MAX_QUEUED = 256;

    private static final long NEXT_DEVICE_NANOS = 250_000_000;

    private static final class Trial {
        final int number;
        final Wire wire;
        final ArrayDeque<byte[]> queue = new ArrayDeque<>();

        Trial(int number, Wire wire) {
            this.number = number;
            this.wire = wire;
        }
    }

    private final List<Wire> wires;
    private final long nextDomainNanos;
    private final List<Trial> trials = new ArrayList<>();
    private int tried;
    private long lastTried;
    private boolean settled;

    /** Another domain is tried only after {@code nextDomainNanos}, so that a slow start does not upset their order. */
    Helper(List<Wire> wires, long nextDomainNanos, long now) {
        this.wires = wires;
        this.nextDomainNanos = nextDomainNanos;
        tryNext(now);
    }

    /** Queues a message, which {@code encode} makes for the number of each wire. After release it does nothing. */
    void send(IntFunction<byte[]> encode) {
        for (Trial trial : trials) {
            if (trial.queue.size() == MAX_QUEUED) {
                trial.queue.remove();
            }
            trial.queue.add(encode.apply(trial.number));
        }
    }

    /** Sends what the wires will take, and returns whether a new one is being tried. */
    boolean pump(long now) {
        for (int i = 0; i < trials.size(); i++) {
            Trial trial = trials.get(i);
            while (!trial.queue.isEmpty() && trial.wire.trySend(trial.queue.element())) {
                trial.queue.remove();
            }
            if (trial.wire.isBroken()) {
                drop(trial);
                i--;
            }
        }
        if (settled || tried == wires.size()) {
            return false;
        }
        boolean sameDomain =
                wires.get(tried).domain().equals(wires.get(tried - 1).domain());
        return (trials.isEmpty() || now - lastTried > (sameDomain ? NEXT_DEVICE_NANOS : nextDomainNanos))
                && tryNext(now);
    }

    private boolean tryNext(long now) {
        if (tried == wires.size()) {
            return false;
        }
        trials.add(new Trial(tried, wires.get(tried)));
        tried++;
        lastTried = now;
        return true;
    }

    /** Keeps only the wire on which the peer has heard us. */
    void settleOn(int number) {
        if (!settled && trials.stream().anyMatch(trial -> trial.number == number)) {
            settled = true;
            List.copyOf(trials).stream().filter(trial -> trial.number != number).forEach(this::drop);
        }
    }

    private void drop(Trial trial) {
        trials.remove(trial);
        trial.wire.close();
    }

    boolean isSettled() {
        return settled;
    }

    /** Returns the domain of the best wire in use, or of the last. */
    String domain() {
        return trials.isEmpty()
                ? (tried == 0 ? "no transport" : wires.get(tried - 1).domain())
                : trials.getFirst().wire.domain();
    }

    /** Returns whether no wire is left. */
    boolean isCut() {
        return trials.isEmpty() && (settled || tried == wires.size());
    }

    boolean hasQueued() {
        for (int i = 0; i < trials.size(); i++) {
            if (!trials.get(i).queue.isEmpty()) {
                return true;
            }
        }
        return false;
    }

    /** Releases the wires that have nothing left to send or flush, and returns whether none remains. */
    boolean releaseIfFlushed() {
        settled = true;
        for (Trial trial : List.copyOf(trials)) {
            if (trial.queue.isEmpty() && trial.wire.isFlushed()) {
                drop(trial);
            }
        }
        return trials.isEmpty();
    }

    /** Releases every wire at once, for a peer that is gone. */
    void release() {
        settled = true;
        List.copyOf(trials).forEach(this::drop);
    }
}
