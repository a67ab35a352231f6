package io.jbtl.mpi.message;

import io.jbtl.mpi.Team;
import io.jbtl.mpi.internal.Counter;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Fragment;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Matches the messages of one life of one team. Sources are ranks in the world. Negative tags are the collectives', and
 * no wildcard matches them. Only a receive with a wildcard ever searches.
 */
public final class Mailbox {
    private final int key;
    private final Engine engine;
    private final Bins bins = new Bins();
    private @Nullable Envelope oldest;
    private @Nullable Envelope newest;
    private @Nullable BtlException revocation;
    private long posts;
    private long postsAtLastCheck;
    private int posted;
    private int wildcards;
    private int users;
    private @Nullable Runnable whenUnused;

    Mailbox(Engine engine, int key) {
        this.engine = engine;
        this.key = key;
    }

    /** Returns what a sender puts in the header to reach it. */
    public int key() {
        return key;
    }

    /** Removes and returns the earliest receive for a message, and ends the probes that were posted before that. */
    @Nullable
    Receive takeReceive(int kind, Fragment fragment, long length) {
        int source = fragment.source();
        int tag = Wire.tag(fragment.header());
        while (true) {
            Receive receive = firstReceive(source, tag);
            if (wildcards != 0 && tag >= 0) {
                receive = earlier(receive, firstReceive(Team.ANY_SOURCE, tag));
                receive = earlier(receive, firstReceive(source, Team.ANY_TAG));
                receive = earlier(receive, firstReceive(Team.ANY_SOURCE, Team.ANY_TAG));
            }
            if (receive == null) {
                return null;
            }
            unpost(receive);
            if (!receive.isProbe()) {
                return receive;
            }
            receive.probed(source, tag, length, Wire.firstWord(kind, fragment));
        }
    }

    private @Nullable Receive firstReceive(int source, int tag) {
        Bin bin = bins.find(source, tag);
        return bin != null && bin.first() instanceof Receive receive ? receive : null;
    }

    private static @Nullable Receive earlier(@Nullable Receive one, @Nullable Receive other) {
        return one == null || (other != null && other.order < one.order) ? other : one;
    }

    /** Returns whether no receive and no message waits. */
    boolean isEmpty() {
        return posted == 0 && oldest == null;
    }

    /** Posts a receive if one like it waits already, so that no message can, and returns whether it did. */
    boolean tryPostBehind(Receive receive) {
        Bin bin = bins.find(receive.source, receive.tag);
        if (bin == null || !(bin.first() instanceof Receive)) {
            return false;
        }
        post(receive, bin);
        return true;
    }

    void post(Receive receive) {
        post(receive, bins.open(receive.source, receive.tag));
    }

    private void post(Receive receive, Bin bin) {
        posted++;
        bin.add(receive);
        receive.bin = bin;
        receive.order = posts++;
        if (hasWildcard(receive.source, receive.tag)) {
            wildcards++;
        }
    }

    void unpost(Receive receive) {
        Objects.requireNonNull(receive.bin).remove(receive);
        receive.bin = null;
        if (hasWildcard(receive.source, receive.tag)) {
            wildcards--;
        }
        if (--posted == 0) {
            runIfUnused();
        }
    }

    private static boolean hasWildcard(int source, int tag) {
        return source == Team.ANY_SOURCE || tag == Team.ANY_TAG;
    }

    /** Returns the earliest envelope that a receive would match. */
    @Nullable
    Envelope findEnvelope(int source, int tag) {
        if (oldest == null) {
            return null;
        }
        if (!hasWildcard(source, tag)) {
            Bin bin = bins.find(source, tag);
            return bin != null && bin.first() instanceof Envelope envelope ? envelope : null;
        }
        for (Envelope envelope = oldest; envelope != null; envelope = envelope.newer) {
            if ((source == Team.ANY_SOURCE || source == envelope.source)
                    && (tag == Team.ANY_TAG ? envelope.tag >= 0 : tag == envelope.tag)) {
                return envelope;
            }
        }
        return null;
    }

    @Nullable
    Envelope findOffer(int source, int tag, long sendId) {
        for (Node node = findEnvelope(source, tag); node instanceof Envelope envelope; node = node.next) {
            if (envelope.kind == Wire.OFFER && Wire.sendId(envelope.word) == sendId) {
                return envelope;
            }
        }
        return null;
    }

    void add(Envelope envelope) {
        bins.open(envelope.source, envelope.tag).add(envelope);
        if (newest == null) {
            oldest = envelope;
        } else {
            newest.newer = envelope;
            envelope.older = newest;
        }
        newest = envelope;
    }

    void remove(Envelope envelope) {
        bins.open(envelope.source, envelope.tag).remove(envelope);
        if (envelope.older == null) {
            oldest = envelope.newer;
        } else {
            envelope.older.newer = envelope.newer;
        }
        if (envelope.newer == null) {
            newest = envelope.older;
        } else {
            envelope.newer.older = envelope.older;
        }
        envelope.older = null;
        envelope.newer = null;
    }

    /** Removes an envelope that no receive will get, and tells a sender who waits. */
    void discard(Envelope envelope) {
        remove(envelope);
        Channel channel = engine.channels.to(envelope.source, envelope.level);
        if (envelope.kind == Wire.OFFER) {
            channel.control(Wire.REFUSE, Wire.sendId(envelope.word), reasonToRefuse(envelope.tag));
        }
        channel.release(envelope.cost());
        engine.envelopes.recycle(envelope);
    }

    void discardAll() {
        while (oldest != null) {
            engine.counters.add(Counter.DROPPED_MESSAGES, 1);
            discard(oldest);
        }
    }

    /** Ends the team's collectives for good, and returns whether that is news. */
    boolean revoke(BtlException cause) {
        if (revocation != null) {
            return false;
        }
        revocation = cause;
        failReceives(receive -> Tags.isCollective(receive.tag), cause);
        for (Envelope envelope = oldest; envelope != null; ) {
            Envelope newer = envelope.newer;
            if (Tags.isCollective(envelope.tag)) {
                discard(envelope);
            }
            envelope = newer;
        }
        return true;
    }

    /** Returns why messages with a tag are no longer taken, or null if they are. */
    public @Nullable BtlException refusal(int tag) {
        return revocation != null && Tags.isCollective(tag) ? revocation : null;
    }

    long reasonToRefuse(int tag) {
        BtlException cause = refusal(tag);
        return cause == null ? Wire.UNWANTED : Wire.blame(cause);
    }

    void failReceives(Predicate<Receive> which, BtlException cause) {
        if (posted != 0) {
            bins.receives().stream().filter(which).forEach(receive -> fail(receive, cause));
        }
    }

    private void fail(Receive receive, BtlException cause) {
        if (receive.bin != null) {
            unpost(receive);
            receive.fail(cause);
        }
    }

    /** Watches the senders of receives from any source that have waited since the last check. */
    void checkWildcards() {
        long before = postsAtLastCheck;
        postsAtLastCheck = posts;
        if (wildcards == 0) {
            return;
        }
        for (Receive receive : bins.receives()) {
            if (receive.source == Team.ANY_SOURCE && receive.awaited && receive.order < before) {
                BtlException cause = receive.group().deserted();
                if (cause == null) {
                    return;
                }
                fail(receive, cause);
            }
        }
    }

    /** Keeps the mailbox in use, as each posted receive does, until {@link #release}. */
    public void retain() {
        users++;
    }

    public void release() {
        users--;
        runIfUnused();
    }

    private void runIfUnused() {
        if (whenUnused != null && users == 0 && posted == 0) {
            engine.defer(whenUnused);
            whenUnused = null;
        }
    }

    /** Runs {@code action} once nothing uses the mailbox: now, or else in progress. */
    public void whenUnused(Runnable action) {
        if (users == 0 && posted == 0) {
            action.run();
        } else {
            whenUnused = action;
        }
    }
}
