package io.jbtl.mpi.message;

import io.jbtl.mpi.Status;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.datatype.DataSink;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.PeerException;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Sends and receives within one life of a team. Ranks are the team's. The caller is inside, and has checked them. */
public final class Group {
    public final Engine engine;
    public final RankMap ranks;
    public final int rank;
    public final int level;
    public final Mailbox mailbox;

    private final @Nullable Channel[] channels;

    /** Each member's mailbox key in the team's first life, or null if all have this rank's. */
    private final int @Nullable [] firstKeys;

    private final int keyAdvance;

    public Group(Engine engine, RankMap ranks, int rank, int level, Mailbox mailbox, int @Nullable [] firstKeys) {
        this.engine = engine;
        this.ranks = ranks;
        this.rank = rank;
        this.level = level;
        this.mailbox = mailbox;
        this.channels = engine.channels.row(level);
        this.firstKeys = firstKeys;
        this.keyAdvance = mailbox.key() - (firstKeys == null ? 0 : firstKeys[rank]);
    }

    Channel channel(int member) {
        int world = ranks.worldRank(member);
        Channel channel = channels[world];
        return channel != null ? channel : engine.channels.to(world, level);
    }

    private long address(int member, int tag) {
        return Wire.address(firstKeys == null ? keyAdvance : firstKeys[member] + keyAdvance, tag);
    }

    /** Sends a small message at once if that is possible, and returns whether it was. */
    public boolean trySend(int member, int tag, TypedBuffer data, long offset, long length) {
        return channel(member).trySendNow(address(member, tag), data, offset, length);
    }

    public void start(Send send, int member, int tag, TypedBuffer data, long offset, long length, boolean synchronous) {
        send.start(channel(member), address(member, tag), data, offset, length, synchronous);
    }

    /** Starts a receive or, with no sink, a probe. */
    public void start(Receive receive, int member, int tag, @Nullable DataSink sink, long offset, long room) {
        int source = member == Team.ANY_SOURCE ? member : ranks.worldRank(member);
        receive.prepare(this, source, tag, sink, offset, room);
        if (!mailbox.tryPostBehind(receive)) {
            startFirst(receive, member);
        }
    }

    private void startFirst(Receive receive, int member) {
        Envelope envelope = mailbox.findEnvelope(receive.source, receive.tag);
        if (envelope != null) {
            deliver(envelope, receive);
            return;
        }
        BtlException refusal = mailbox.refusal(receive.tag);
        BtlException cause = refusal != null ? refusal : hopeless(member);
        if (cause == null) {
            mailbox.post(receive);
        } else {
            receive.fail(cause);
        }
    }

    /**
     * Waits a moment for a message of {@code least} to {@code most} bytes, where that needs no receive. A collective's
     * tag is no wildcard.
     *
     * @return its length, or a negative number if the caller must {@link #start} a receive
     */
    public int receiveSoon(int member, int tag, DataSink sink, long offset, long least, long most) {
        Channel channel = channel(member);
        if (most > channel.eagerLimit || !mailbox.isEmpty() || channel.ending() != null || !engine.isAtRest()) {
            return Vigil.MISSED;
        }
        return engine.vigil.await(channel, Wire.address(mailbox.key(), tag), sink, offset, least, most);
    }

    /** Returns why no more messages can be expected from a member, or null. Asking makes the layer watch it. */
    public @Nullable BtlException hopeless(int member) {
        if (!engine.isOpen()) {
            return Engine.closedWhilePending();
        }
        return member == Team.ANY_SOURCE
                ? engine.failureAmong(ranks)
                : channel(member).ending();
    }

    private void deliver(Envelope envelope, Receive receive) {
        if (receive.isProbe()) {
            receive.probed(envelope.source, envelope.tag, envelope.length, envelope.firstWord);
            return;
        }
        long wanted = receive.matched(envelope.source, envelope.tag, envelope.length);
        mailbox.remove(envelope);
        Channel channel = engine.channels.to(envelope.source, envelope.level);
        int fitting = (int) Math.min(envelope.held, wanted);
        if (envelope.kind == Wire.EAGER) {
            receive.take(envelope.data, 0, fitting);
            receive.complete();
        } else if (envelope.kind == Wire.OFFER) {
            Inflow inflow = engine.envelopes.inflow(engine);
            inflow.start(channel, receive, envelope.word, envelope.regionOffset, wanted, fitting);
            receive.take(envelope.data, 0, fitting);
            inflow.headTaken();
        } else {
            receive.fail(poisoned(envelope.source, envelope.word));
        }
        channel.release(envelope.cost());
        engine.envelopes.recycle(envelope);
    }

    /** Returns whether a message waits, and describes it. */
    boolean peek(int member, int tag, Status status) {
        Envelope envelope = mailbox.findEnvelope(member == Team.ANY_SOURCE ? member : ranks.worldRank(member), tag);
        if (envelope != null) {
            Found.fill(status, ranks.rankOf(envelope.source), envelope.tag, envelope.length, envelope.firstWord);
        }
        return envelope != null;
    }

    /** Returns whether a message is small enough to go at once, but for the credit. */
    boolean lacksCredit(int member, long length) {
        Channel channel = channel(member);
        return length <= channel.eagerLimit && !channel.isEager(length);
    }

    /** Sends, in place of a message, the news that the collective which owed it has failed. */
    public void poison(int member, int tag, BtlException cause) {
        report(Wire.POISON, member, tag, cause);
    }

    /**
     * Ends the team's collectives on every member. One that has not depended on the fault yet would otherwise go on to
     * the next, and wait there for members that have given up.
     */
    public void revoke(int tag, BtlException cause) {
        if (Tags.isCollective(tag) && mailbox.revoke(cause)) {
            IntStream.range(0, ranks.size())
                    .filter(member -> member != rank)
                    .forEach(member -> report(Wire.REVOKE, member, tag, cause));
        }
    }

    private void report(int kind, int member, int tag, BtlException cause) {
        try {
            channel(member).control(kind, address(member, tag), Wire.blame(cause));
        } catch (BtlException unreachable) {
            // Then it cannot wait for this rank either.
        }
    }

    static BtlException poisoned(int messenger, long blamed) {
        return blamed < 0
                ? new BtlException("the collective failed on another member, as rank " + messenger + " reports")
                : PeerException.failed((int) blamed, "it is gone from a collective, as rank " + messenger + " reports");
    }

    /** Watches every other member, and returns why none of them can send any more, or null if one can. */
    @Nullable
    BtlException deserted() {
        BtlException cause = null;
        boolean anyOpen = false;
        for (int member = 0; member < ranks.size(); member++) {
            if (member != rank) {
                cause = channel(member).ending();
                anyOpen |= cause == null;
            }
        }
        return anyOpen ? null : cause;
    }
}
