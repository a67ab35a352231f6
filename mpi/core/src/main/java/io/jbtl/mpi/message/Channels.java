package io.jbtl.mpi.message;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.PeerException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A rank's channels, made on first use, and the list of those that have something to send. */
final class Channels {
    private final Engine engine;
    private final Context context;
    private final int size;
    private final long credit;
    private final @Nullable Channel[] @Nullable [] byLevel = new Channel[Endpoint.LOWEST_LEVEL + 2][];
    private final List<Channel> all = new ArrayList<>();
    private final Chain<Channel> waiting = new Chain<>();
    private final Map<Integer, PeerException> failures = new HashMap<>();
    private @Nullable BtlException end;

    Channels(Engine engine, Context context, int size, long credit) {
        this.engine = engine;
        this.context = context;
        this.size = size;
        this.credit = credit;
    }

    /** Returns the channels of a level by rank. */
    @Nullable
    Channel[] row(int level) {
        @Nullable Channel[] row = byLevel[level + 1];
        if (row == null) {
            row = new Channel[size];
            byLevel[level + 1] = row;
        }
        return row;
    }

    Channel to(int rank, int level) {
        Channel channel = row(level)[rank];
        return channel != null ? channel : open(rank, level);
    }

    private Channel open(int rank, int level) {
        Channel channel = new Channel(engine, context.endpoint(rank, level), credit);
        row(level)[rank] = channel;
        all.add(channel);
        BtlException cause = end != null ? end : failures.get(rank);
        if (cause != null) {
            channel.end(cause);
        }
        return channel;
    }

    /** Has progress flush the channel until it has sent all. */
    void schedule(Channel channel) {
        if (!channel.scheduled) {
            channel.scheduled = true;
            waiting.add(channel);
        }
    }

    boolean hasQueued() {
        return !waiting.isEmpty();
    }

    /** Sends what is queued, and returns whether anything left. */
    boolean flush() {
        boolean worked = false;
        for (Channel channel = waiting.first(); channel != null; ) {
            worked |= channel.flush();
            Channel next = (Channel) channel.next;
            if (!channel.hasQueued()) {
                channel.scheduled = false;
                waiting.remove(channel);
            }
            channel = next;
        }
        return worked;
    }

    void failed(PeerException failure) {
        failures.put(failure.rank(), failure);
        for (int i = 0; i < all.size(); i++) {
            if (all.get(i).rank == failure.rank()) {
                all.get(i).end(failure);
            }
        }
        engine.mailboxes.failReceives(receive -> receive.isFromAnyOf(failure.rank()), failure);
    }

    /** Returns the failure of one of the ranks, or null if none is known. */
    @Nullable
    PeerException failureAmong(RankMap ranks) {
        if (!failures.isEmpty()) {
            for (PeerException failure : failures.values()) {
                if (ranks.rankOf(failure.rank()) >= 0) {
                    return failure;
                }
            }
        }
        return null;
    }

    void noticeCloses() {
        for (int i = 0; i < all.size(); i++) {
            all.get(i).noticeClose();
        }
    }

    List<Integer> busyRanks() {
        return all.stream().filter(Channel::isBusy).map(channel -> channel.rank).toList();
    }

    void endAll(BtlException cause) {
        end = cause;
        List.copyOf(all).forEach(channel -> channel.end(cause));
    }
}
