package io.jbtl.mpi.p2p.matching;

import io.jbtl.mpi.RevokedException;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.diagnosis.DiagnosisOptions;
import io.jbtl.mpi.internal.Counter;
import io.jbtl.mpi.internal.ListItem;
import io.jbtl.mpi.p2p.CollectiveTags;
import io.jbtl.mpi.p2p.CommContext;
import io.jbtl.mpi.p2p.ReceiveRequest;
import io.jbtl.mpi.p2p.protocol.EagerChannel;
import io.jbtl.mpi.p2p.protocol.MessageHeaders;
import io.jbtl.mpi.progress.ProgressEngine;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Fragment;
import io.jbtl.spi.PeerException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The posted and unexpected queues of one team. Sources are ranks in the world. Negative tags are the collectives', and
 * no wildcard matches them. Only a receive with a wildcard, or a cancellation, ever searches, and a long search makes a
 * {@link BacklogIndex}.
 */
public final class MatchQueues {
    /** A search that passes this many messages makes an index, which lasts until the backlog is gone. */
    private static final int LONGEST_SEARCH = 32;

    private static final int MAX_LISTED = 1 << 20;

    /** The context that reaches all the team's members, or null while the team is being created. */
    public @Nullable CommContext members;

    /** Whether a member has revoked the whole team, and not only its collectives. */
    public boolean revoked;

    private final int key;
    private final ProgressEngine engine;
    private final MatchTable buckets = new MatchTable();
    private @Nullable UnexpectedMessage oldest;
    private @Nullable UnexpectedMessage newest;
    private @Nullable BtlException revocation;
    private @Nullable BacklogIndex index;
    private long posts;
    private long postsAtLastCheck;
    private int posted;
    private int wildcards;
    private int users;
    private @Nullable Runnable whenUnused;

    public MatchQueues(ProgressEngine engine, int key) {
        this.engine = engine;
        this.key = key;
    }

    /** Returns what a sender puts in the header to reach it. */
    public int key() {
        return key;
    }

    /** Removes and returns the earliest receive for a message, and ends the probes that were posted before that. */
    public @Nullable ReceiveRequest takeReceive(int kind, Fragment fragment, long length) {
        int source = fragment.source();
        int tag = MessageHeaders.tag(fragment.header());
        while (true) {
            ReceiveRequest receive = firstReceive(source, tag);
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
            receive.probed(source, tag, length, MessageHeaders.firstWord(kind, fragment));
        }
    }

    private @Nullable ReceiveRequest firstReceive(int source, int tag) {
        MatchBucket bucket = buckets.find(source, tag);
        return bucket != null && bucket.first() instanceof ReceiveRequest receive ? receive : null;
    }

    private static @Nullable ReceiveRequest earlier(@Nullable ReceiveRequest one, @Nullable ReceiveRequest other) {
        return one == null || (other != null && other.order < one.order) ? other : one;
    }

    /** Returns whether no receive and no message waits. */
    public boolean isEmpty() {
        return posted == 0 && oldest == null;
    }

    public List<ReceiveRequest> postedReceives() {
        return posted == 0 ? List.of() : buckets.receives();
    }

    /** Lists the oldest unexpected messages. The limit ends the walk of a thread that has not the lock. */
    public List<UnexpectedMessage> unexpectedMessages() {
        List<UnexpectedMessage> all = new ArrayList<>();
        for (UnexpectedMessage message = oldest; message != null && all.size() < MAX_LISTED; message = message.newer) {
            all.add(message);
        }
        return all;
    }

    /** Posts a receive if one like it waits already, so that no message can, and returns whether it did. */
    public boolean tryPostBehind(ReceiveRequest receive) {
        MatchBucket bucket = buckets.find(receive.source, receive.tag);
        if (bucket == null || !(bucket.first() instanceof ReceiveRequest)) {
            return false;
        }
        post(receive, bucket);
        return true;
    }

    public void post(ReceiveRequest receive) {
        post(receive, buckets.open(receive.source, receive.tag));
    }

    private void post(ReceiveRequest receive, MatchBucket bucket) {
        posted++;
        bucket.add(receive);
        receive.bucket = bucket;
        receive.order = posts++;
        if (hasWildcard(receive.source, receive.tag)) {
            wildcards++;
        }
    }

    public void unpost(ReceiveRequest receive) {
        Objects.requireNonNull(receive.bucket).remove(receive);
        receive.bucket = null;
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

    /** Returns the earliest unexpected message that a receive would match. */
    public @Nullable UnexpectedMessage findUnexpected(int source, int tag) {
        if (oldest == null) {
            return null;
        }
        if (!hasWildcard(source, tag)) {
            MatchBucket bucket = buckets.find(source, tag);
            return bucket != null && bucket.first() instanceof UnexpectedMessage message ? message : null;
        }
        int passed = 0;
        for (UnexpectedMessage message = oldest; message != null; message = message.newer) {
            if (index != null || ++passed > LONGEST_SEARCH) {
                return index().find(source, tag);
            }
            if ((source == Team.ANY_SOURCE || source == message.source)
                    && (tag == Team.ANY_TAG ? message.tag >= 0 : tag == message.tag)) {
                return message;
            }
        }
        return null;
    }

    public @Nullable UnexpectedMessage findRts(int source, int tag, long sendId) {
        int passed = 0;
        for (ListItem node = findUnexpected(source, tag); node instanceof UnexpectedMessage message; node = node.next) {
            if (index != null || ++passed > LONGEST_SEARCH) {
                return sendId == (int) sendId ? index().findRts(source, (int) sendId) : null;
            }
            if (message.kind == MessageHeaders.RTS && MessageHeaders.sendId(message.word) == sendId) {
                return message;
            }
        }
        return null;
    }

    private BacklogIndex index() {
        if (index == null) {
            index = new BacklogIndex();
            for (UnexpectedMessage message = oldest; message != null; message = message.newer) {
                index.add(message);
            }
        }
        return index;
    }

    public void add(UnexpectedMessage message) {
        if (DiagnosisOptions.CHECK) {
            engine.observer.held(message);
        }

        if (index != null) {
            index.add(message);
        }
        buckets.open(message.source, message.tag).add(message);
        if (newest == null) {
            oldest = message;
        } else {
            newest.newer = message;
            message.older = newest;
        }
        newest = message;
    }

    public void remove(UnexpectedMessage message) {
        buckets.open(message.source, message.tag).remove(message);
        if (message.older == null) {
            oldest = message.newer;
        } else {
            message.older.newer = message.newer;
        }
        if (message.newer == null) {
            newest = message.older;
        } else {
            message.newer.older = message.older;
        }
        message.older = null;
        message.newer = null;
        if (index != null) {
            BacklogIndex.remove(message);
            index = oldest == null ? null : index;
        }
    }

    /** Removes a message that no receive will get, and tells a sender who waits. */
    public void discard(UnexpectedMessage message) {
        remove(message);
        EagerChannel channel = engine.channels.to(message.source, message.level);
        if (message.kind == MessageHeaders.RTS) {
            channel.control(MessageHeaders.NACK, MessageHeaders.sendId(message.word), reasonToRefuse(message.tag));
        } else if (message.kind == MessageHeaders.LONG_EAGER) {
            channel.longEager.redirect(null);
        }
        channel.release(message.cost());
        engine.unexpectedPool.recycle(message);
    }

    public void discardAll() {
        while (oldest != null) {
            engine.counters.add(Counter.DROPPED_MESSAGES, 1);
            discard(oldest);
        }
    }

    /**
     * Refuses the team's collectives from now on or, with a {@link RevokedException}, all its messages but agreements.
     * Returns whether that is news.
     */
    public boolean revoke(BtlException cause) {
        if (revoked || (revocation != null && !(cause instanceof RevokedException))) {
            return false;
        }
        revocation = cause;
        revoked = cause instanceof RevokedException;
        failReceives(receive -> refusal(receive.tag) != null, cause);
        for (UnexpectedMessage message = oldest; message != null; ) {
            UnexpectedMessage newer = message.newer;
            if (refusal(message.tag) != null) {
                discard(message);
            }
            message = newer;
        }
        return true;
    }

    /** Returns why messages with a tag are no longer taken, or null if they are. */
    public @Nullable BtlException refusal(int tag) {
        return revocation != null && (revoked ? tag != CollectiveTags.AGREEMENT : CollectiveTags.isCollective(tag))
                ? revocation
                : null;
    }

    /** Ends a collective that is under way, if the rank that has failed is a member. */
    public void memberFailed(PeerException failure) {
        if (users != 0 && members != null && members.ranks.rankOf(failure.rank()) >= 0) {
            members.revoke(CollectiveTags.BLOCKING, failure);
        }
    }

    public long reasonToRefuse(int tag) {
        BtlException cause = refusal(tag);
        return cause == null ? MessageHeaders.UNWANTED : MessageHeaders.blame(cause);
    }

    public void failReceives(Predicate<ReceiveRequest> which, BtlException cause) {
        if (posted != 0) {
            buckets.receives().stream().filter(which).forEach(receive -> fail(receive, cause));
        }
    }

    private void fail(ReceiveRequest receive, BtlException cause) {
        if (receive.bucket != null) {
            unpost(receive);
            receive.fail(cause);
        }
    }

    /** Watches the senders of receives from any source that have waited since the last check. */
    public void checkWildcards() {
        long before = postsAtLastCheck;
        postsAtLastCheck = posts;
        if (wildcards == 0) {
            return;
        }
        for (ReceiveRequest receive : buckets.receives()) {
            if (receive.source == Team.ANY_SOURCE && receive.awaited && receive.order < before) {
                BtlException cause = receive.comm().allSendersGone();
                if (cause == null) {
                    return;
                }
                fail(receive, cause);
            }
        }
    }

    /** Keeps the queues in use, as each posted receive does, until {@link #release}. */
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

    /** Runs {@code action} once nothing uses the queues: now, or else in progress. */
    public void whenUnused(Runnable action) {
        if (users == 0 && posted == 0) {
            action.run();
        } else {
            whenUnused = action;
        }
    }
}
