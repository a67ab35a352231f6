package io.jbtl.mpi.pml;

import io.jbtl.mpi.RevokedException;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.internal.DiagnosisOptions;
import io.jbtl.spi.BtlException;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A team as point to point sees it: how to reach and address each member, and the queues in which the members' messages meet their
 * receives. Ranks are the team's. The caller holds the progress lock and has validated them.
 */
public final class CommContext {
    public final ProgressEngine engine;
    public final RankMap ranks;
    public final int rank;
    public final int level;
    public final MatchQueues queues;

    /** False for a team that the core has made for itself, whose messages are parts of larger calls. */
    public boolean interruptible = true;

    /** The channels in use, by member. A team whose ranks are the world's shares the engine's row. */
    private final @Nullable Channel[] channels;

    /** The key of each member's match queues in the team's first life, or null if all have this rank's. */
    private final int @Nullable [] firstKeys;

    private final int keyAdvance;

    public CommContext(
            ProgressEngine engine, RankMap ranks, int rank, int level, MatchQueues queues, int @Nullable [] firstKeys) {
        this.engine = engine;
        this.ranks = ranks;
        this.rank = rank;
        this.level = level;
        this.queues = queues;
        this.channels = ranks.isIdentity() ? engine.channels.row(level) : new Channel[ranks.size()];
        this.firstKeys = firstKeys;
        this.keyAdvance = queues.key() - (firstKeys == null ? 0 : firstKeys[rank]);
        queues.members = this;
        if (queues
                .isRevoked()) { // The news came while the team was being created, when this rank could not pass it on.
            spreadRevocation(new RevokedException());
        }
    }

    /** Makes a context that reaches only some members of {@code all}: the remote group of an intercommunicator. */
    public CommContext(CommContext all, int[] members) {
        int[] worldRanks = new int[members.length];
        int[] keys = new int[members.length];
        for (int i = 0; i < members.length; i++) {
            worldRanks[i] = all.ranks.worldRank(members[i]);
            keys[i] = all.firstKeys == null ? 0 : all.firstKeys[members[i]];
        }
        engine = all.engine;
        ranks = new RankMap(worldRanks);
        rank = -1;
        level = all.level;
        queues = all.queues;
        channels = new Channel[members.length];
        firstKeys = keys;
        keyAdvance = all.keyAdvance;
    }

    public Channel channel(int member) {
        Channel channel = channels[member];
        return channel != null ? channel : openChannel(member);
    }

    private Channel openChannel(int member) {
        Channel channel = engine.channels.to(ranks.worldRank(member), level);
        channels[member] = channel;
        return channel;
    }

    /** Returns the header of a message to a member. */
    public long address(int member, int tag) {
        return MessageHeaders.address(firstKeys == null ? keyAdvance : firstKeys[member] + keyAdvance, tag);
    }

    /** Sends a small run of an array at once if that is possible, and returns whether it was. */
    public boolean sendInline(int member, int tag, TypedBuffer data, long offset, long length) {
        Object array = data.runArray();
        return array != null
                && channel(member)
                        .sendInline(address(member, tag), data.type().code(), array, data.position(offset), length);
    }

    public void start(
            SendRequest send, int member, int tag, TypedBuffer data, long offset, long length, boolean synchronous) {
        send.start(channel(member), address(member, tag), data, offset, length, synchronous);
    }

    /**
     * Starts a receive or a probe. The member may be {@link Team#ANY_SOURCE} or {@link Team#PROC_NULL}.
     *
     * @param blocks whether the caller will wait for it, and for nothing else
     */
    public ReceiveRequest start(ReceiveRequest receive, int member, int tag, boolean blocks) {
        Channel from = member < 0 ? null : channel(member);
        receive.begin(this, member, from == null ? member : from.rank, tag, blocks);
        if (member == Team.PROC_NULL) {
            receive.receiveNothing();
            return receive;
        }
        if (DiagnosisOptions.ANY) {
            engine.observer.posting(receive);
        }
        UnexpectedMessage message = queues.findUnexpected(receive.source, tag);
        BtlException cause;
        if (message != null && receive.isProbe()) {
            receive.probed(message.from.rank, message.tag, message.envelope, message.firstWord);
        } else if (message != null) {
            queues.remove(message);
            deliver(message, receive);
        } else if ((cause = queues.refusal(tag)) != null || (cause = sourceFailure(from)) != null) {
            receive.fail(cause);
        } else {
            queues.post(receive);
        }
        return receive;
    }

    /** Returns why no more messages can be expected from a peer or, with null, from any member. Otherwise it returns null. */
    @Nullable
    BtlException sourceFailure(@Nullable Channel from) {
        if (!engine.isOpen()) {
            return ProgressEngine.closedWhilePending();
        }
        return from == null ? engine.channels.failureAmong(ranks, false) : from.ending();
    }

    /** Hands a message that has left the unexpected queue to a receive. */
    void deliver(UnexpectedMessage message, ReceiveRequest receive) {
        if (DiagnosisOptions.ANY) {
            engine.observer.delivering(message);
        }
        message.deliverTo(receive);
        engine.unexpectedPool.recycle(message);
    }

    /** Sends, in place of a message, the news that the collective which owed it has failed. */
    public void poison(int member, int tag, BtlException cause) {
        report(MessageHeaders.POISON, member, tag, cause);
    }

    /** Sends, in place of a collective's message, only its length. */
    public void announce(int member, int tag, long length) {
        channel(member).control(MessageHeaders.SIZE, address(member, tag), length);
    }

    /** Returns why a collective of all members cannot start, or null. */
    public @Nullable BtlException whyNoCollective(int tag) {
        BtlException cause = queues.refusal(tag);
        // Members that know of a failure may stay out of the collective, so waiting for them could last for ever.
        if (cause == null && (cause = engine.channels.failureAmong(ranks, false)) != null) {
            revoke(tag, cause);
        }
        return cause;
    }

    /**
     * Ends the team's collectives on every member. One that has not depended on the fault yet would otherwise go on to
     * the next, and wait there for members that have given up.
     */
    public void revoke(int tag, BtlException cause) {
        if (CollectiveTags.isCollective(tag) && queues.revoke(cause)) {
            IntStream.range(0, ranks.size())
                    .filter(member -> member != rank)
                    .forEach(member -> report(MessageHeaders.REVOKE, member, tag, cause));
        }
    }

    /**
     * Ends all the team's messages but agreements, on every member. Each member that hears of it tells those at a
     * distance of a power of two, in both directions, so the news gets round members that have failed.
     */
    public void revokeTeam() {
        RevokedException cause = new RevokedException();
        if (queues.revoke(cause)) {
            spreadRevocation(cause);
        }
    }

    private void spreadRevocation(RevokedException cause) {
        int size = ranks.size();
        for (int distance = 1; distance < size; distance <<= 1) {
            report(MessageHeaders.REVOKE, (rank + distance) % size, CollectiveTags.BLOCKING, cause);
            report(MessageHeaders.REVOKE, (rank + size - distance) % size, CollectiveTags.BLOCKING, cause);
        }
    }

    private void report(int kind, int member, int tag, BtlException cause) {
        try {
            channel(member).control(kind, address(member, tag), MessageHeaders.blame(cause));
        } catch (BtlException unreachable) {
            // Then it cannot wait for this rank either.
        }
    }

    /** Asks of every other member why it can send no more, and returns one of the reasons if all have one. */
    @Nullable
    BtlException whyNoSender(Function<Channel, @Nullable BtlException> reason) {
        BtlException cause = null;
        boolean anyLeft = false;
        for (int member = 0; member < ranks.size(); member++) {
            if (member != rank) {
                cause = reason.apply(channel(member));
                anyLeft |= cause == null;
            }
        }
        return anyLeft ? null : cause;
    }
}
