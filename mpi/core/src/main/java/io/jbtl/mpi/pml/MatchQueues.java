package io.jbtl.mpi.pml;

import io.jbtl.mpi.RevokedException;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.internal.Counter;
import io.jbtl.mpi.internal.DiagnosisOptions;
import io.jbtl.spi.BtlException;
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
    @Nullable
    CommContext members;

    /** Null unless the team is a window's own. */
    public @Nullable WindowHandler window;

    /** Whether a member has revoked the whole team, and not only its collectives. */
    boolean revoked;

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

    MatchQueues(ProgressEngine engine, int key) {
        this.engine = engine;
        this.key = key;
    }

    /** Returns what a sender puts in the header to reach it. */
    public int key() {
        return key;
    }

    /** Returns whether a member has revoked the whole team, and not only its collectives. */
    public boolean isRevoked() {
        return revoked;
    }

    /** Removes and returns the earliest receive or probe that a message matches, or returns null. */
    @Nullable
    ReceiveRequest takeReceive(int source, int tag) {
        ReceiveRequest receive = firstReceive(source, tag);
        if (wildcards != 0 && tag >= 0) {
            receive = earlier(receive, firstReceive(Team.ANY_SOURCE, tag));
            receive = earlier(receive, firstReceive(source, Team.ANY_TAG));
            receive = earlier(receive, firstReceive(Team.ANY_SOURCE, Team.ANY_TAG));
        }
        if (receive != null) {
            unpost(receive);
        }
        return receive;
    }

    boolean hasPosted() {
        return posted != 0;
    }

    private @Nullable ReceiveRequest firstReceive(int source, int tag) {
        MatchBucket bucket = buckets.find(source, tag);
        return bucket != null && bucket.first() instanceof ReceiveRequest receive ? receive : null;
    }

    private static @Nullable ReceiveRequest earlier(@Nullable ReceiveRequest one, @Nullable ReceiveRequest other) {
        return one == null || (other != null && other.order < one.order) ? other : one;
    }

    /** Returns whether no receive and no message waits. */
    boolean isEmpty() {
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

    void post(ReceiveRequest receive) {
        MatchBucket bucket = buckets.open(receive.source, receive.tag);
        posted++;
        bucket.add(receive);
        receive.bucket = bucket;
        receive.order = posts++;
        if (hasWildcard(receive.source, receive.tag)) {
            wildcards++;
        }
    }

    void unpost(ReceiveRequest receive) {
        Objects.requireNonNull(receive.bucket).remove(receive);
        receive.bucket = null;
        if (hasWildcard(receive.source, receive.tag)) {
            wildcards--;
        }
        if (--posted == 0 && whenUnused != null) {
            runIfUnused();
        }
    }

    private static boolean hasWildcard(int source, int tag) {
        return source == Team.ANY_SOURCE || tag == Team.ANY_TAG;
    }

    /** Returns the earliest unexpected message that a receive would match. */
    @Nullable
    UnexpectedMessage findUnexpected(int source, int tag) {
        return oldest == null ? null : search(source, tag);
    }

    private @Nullable UnexpectedMessage search(int source, int tag) {
        if (!hasWildcard(source, tag)) {
            MatchBucket bucket = buckets.find(source, tag);
            return bucket != null && bucket.first() instanceof UnexpectedMessage message ? message : null;
        }
        int passed = 0;
        for (UnexpectedMessage message = oldest; message != null; message = message.newer) {
            if (index != null || ++passed > LONGEST_SEARCH) {
                return index().find(source, tag);
            }
            if ((source == Team.ANY_SOURCE || source == message.from.rank)
                    && (tag == Team.ANY_TAG ? message.tag >= 0 : tag == message.tag)) {
                return message;
            }
        }
        return null;
    }

    @Nullable
    UnexpectedMessage findRts(int source, int tag, long sendId) {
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

    void add(UnexpectedMessage message) {
        if (DiagnosisOptions.ANY) {
            engine.observer.held(message);
        }

        if (index != null) {
            index.add(message);
        }
        buckets.open(message.from.rank, message.tag).add(message);
        if (newest == null) {
            oldest = message;
        } else {
            newest.newer = message;
            message.older = newest;
        }
        newest = message;
    }

    void remove(UnexpectedMessage message) {
        buckets.open(message.from.rank, message.tag).remove(message);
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
    void discard(UnexpectedMessage message) {
        remove(message);
        Channel channel = message.from;
        if (message.kind == MessageHeaders.RTS) {
            channel.control(MessageHeaders.NACK, MessageHeaders.sendId(message.word), reasonToRefuse(message.tag));
        } else if (message.kind == MessageHeaders.LONG_EAGER) {
            channel.longEager.redirect(null);
        }

        engine.unexpectedPool.recycle(message);
    }

    void discardAll() {
        while (oldest != null) {
            engine.counters.add(Counter.DROPPED_MESSAGES, 1);
            discard(oldest);
        }
    }

    /**
     * Refuses the team's collectives from now on or, with a {@link RevokedException}, all its messages but agreements.
     * Returns whether that is news.
     */
    boolean revoke(BtlException cause) {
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
    void memberFailed(PeerException failure) {
        if (users != 0 && members != null && members.ranks.rankOf(failure.rank()) >= 0) {
            members.revoke(CollectiveTags.BLOCKING, failure);
        }
    }

    long reasonToRefuse(int tag) {
        BtlException cause = refusal(tag);
        return cause == null ? MessageHeaders.UNWANTED : MessageHeaders.blame(cause);
    }

    void failReceives(Predicate<ReceiveRequest> which, BtlException cause) {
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

    /** Returns whether a receive was posted before the last {@link #checkWildcards}. */
    boolean isOld(ReceiveRequest receive) {
        return receive.order < postsAtLastCheck;
    }

    /** Fails the old receives from any source that the program has awaited, if all their senders have closed or failed. */
    void checkWildcards() {
        for (ReceiveRequest receive : wildcards == 0 ? List.<ReceiveRequest>of() : buckets.receives()) {
            if (receive.source == Team.ANY_SOURCE && receive.awaited && isOld(receive)) {
                BtlException cause = receive.comm().whyNoSender(Channel::whyClosing);
                if (cause == null) {
                    break;
                }
                fail(receive, cause);
            }
        }
        postsAtLastCheck = posts;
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
