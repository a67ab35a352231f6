package io.jbtl.spi;

import io.jbtl.spi.provider.Lane;
import io.jbtl.spi.provider.Memory;
import io.jbtl.spi.provider.RemoteMemory;
import io.jbtl.spi.provider.Transfer;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One endpoint's native operations: the lanes that it has met, and the pieces in flight, which retire in order. */
final class NativeLanes {
    private static final int MAX_PIECES = 64;

    /** A lane, with its bit of the {@link Ordering}. */
    static final class Track {
        private final Lane lane;
        private final boolean ordered;
        private final int bit;
        private long epoch;

        private Track(Lane lane, int index) {
            this.lane = lane;
            this.ordered = lane.isOrdered();
            this.bit = (Ordering.LINK + 1) << index;
        }
    }

    private static final class Piece implements Transfer {
        /** The operation that waits for it. A put that was copied does not. */
        @Nullable
        Op op;

        int flushes;
        long at;
        long bounceAt;
        int bounced;
        boolean ended;
        long value;

        @Nullable
        BtlException error;

        @Override
        public void end(long value, @Nullable BtlException error) {
            this.value = value;
            this.error = error;
            ended = true;
        }
    }

    private final Channel channel;
    private final Ordering ordering;
    private final Bounce bounce;
    private final List<Track> tracks = new ArrayList<>();
    private final Piece[] pieces = new Piece[MAX_PIECES];
    private int head;
    private int tail;

    /** Whether a piece has failed, after which no flush proves anything. */
    private boolean lostPiece;

    NativeLanes(Channel channel, Ordering ordering) {
        this.channel = channel;
        this.ordering = ordering;
        this.bounce = new Bounce(channel.context.providers().get(channel.provider));
        Arrays.setAll(pieces, _ -> new Piece());
    }

    @SuppressWarnings("ReferenceEquality") // A lane is its identity.
    Track track(Lane lane) {
        for (Track track : tracks) {
            if (track.lane == lane) {
                return track;
            }
        }
        if (tracks.size() == Lane.MAX_PER_LINK) {
            throw new BtlException("the provider gave one link more than " + Lane.MAX_PER_LINK + " lanes");
        }
        tracks.add(new Track(lane, tracks.size()));
        return tracks.getLast();
    }

    int followedBy(Op op) {
        Track track = op.remote().track();
        return track.ordered ? track.bit : 0;
    }

    /** Posts the next piece of {@code op}, or fails it; or returns false under back-pressure. */
    boolean tryPiece(Op op) {
        Piece piece = blank();
        if (piece == null) {
            return false;
        }
        Track track = op.remote().track();
        if (track.ordered && track.epoch != ordering.epoch() && (ordering.fence.pending() & track.bit) != 0) {
            track.epoch = ordering.epoch();
            track.lane.fence();
        }
        long length = op.kind == Op.Kind.ATOMIC ? postAtomic(op, piece) : postBytes(op, piece);
        if (length == 0) {
            return op.error != null;
        }
        piece.at = op.issued;
        op.issued += length;
        ordering.use(track.bit);
        channel.traffic.natives++;
        posted(piece, op.kind == Op.Kind.PUT && piece.bounced > 0 ? null : op);
        return true;
    }

    private static long postAtomic(Op op, Piece piece) {
        int code = op.code;
        RemoteMemory remote = op.remote().memory();
        return remote.tryAtomic(
                        Wire.operation(code),
                        Wire.bytes(code),
                        Wire.isFetching(code),
                        op.offset,
                        op.value,
                        op.expected,
                        piece)
                ? op.length
                : 0;
    }

    private long postBytes(Op op, Piece piece) {
        boolean put = op.kind == Op.Kind.PUT;
        long length = Math.min(
                op.length - op.issued,
                put ? op.remote().putLimit() : op.remote().getLimit());
        Memory local = op.region == null ? null : op.region.memory(channel.provider);
        if (local != null) {
            return post(op, local, op.position + op.issued, length, piece) ? length : 0;
        }
        try {
            local = bounce.memory();
        } catch (BtlException e) {
            op.fail(e);
            return 0;
        }
        int bytes = (int) Math.min(length, Bounce.MAX_PIECE);
        long at = bounce.peek(bytes);
        if (at == Bounce.FULL
                || (put && !op.read(op.issued, local.segment(), at, bytes))
                || !post(op, local, at, bytes, piece)) {
            return 0;
        }
        bounce.take(at, bytes);
        piece.bounceAt = at;
        piece.bounced = bytes;
        return bytes;
    }

    private static boolean post(Op op, Memory local, long at, long length, Piece piece) {
        RemoteMemory remote = op.remote().memory();
        if (op.kind == Op.Kind.PUT) {
            return remote.tryPut(op.offset + op.issued, local, at, length, piece);
        }
        VarHandle.fullFence(); // A lane may read with this processor, after a direct put and a fence.
        return remote.tryGet(op.offset + op.issued, local, at, length, piece);
    }

    /** Sends a message in place. */
    boolean trySend(Op op, Memory memory) {
        Piece piece = blank();
        if (piece == null || !channel.link.trySend(op.code, op.value, memory, op.position, (int) op.length, piece)) {
            return false;
        }
        posted(piece, op);
        return true;
    }

    void flush(int lanes) {
        for (int i = 0; i < tracks.size(); i++) {
            Track track = tracks.get(i);
            Piece piece = ordering.shouldFlush(track.bit, lanes) ? blank() : null;
            if (piece != null && track.lane.tryFlush(piece)) {
                piece.flushes = track.bit;
                ordering.flushStarted(track.bit);
                channel.traffic.laneFlushes++;
                posted(piece, null);
            }
        }
    }

    private @Nullable Piece blank() {
        if (tail - head == MAX_PIECES) {
            return null;
        }
        Piece piece = pieces[tail & (MAX_PIECES - 1)];
        piece.ended = false;
        piece.flushes = 0;
        piece.bounced = 0;
        return piece;
    }

    private void posted(Piece piece, @Nullable Op op) {
        piece.op = op;
        if (op != null) {
            op.references++;
        }
        tail++;
        retire();
    }

    /** Acts on the pieces that have ended. */
    void retire() {
        while (head != tail && pieces[head & (MAX_PIECES - 1)].ended) {
            Piece piece = pieces[head++ & (MAX_PIECES - 1)];
            channel.work++;
            BtlException error = piece.error == null ? null : channel.fail(piece.error);
            lostPiece |= error != null;
            if (!lostPiece && piece.flushes != 0) {
                ordering.flushFinished(piece.flushes);
            }
            if (piece.op != null) {
                finish(piece, piece.op, error);
                piece.op = null;
            }
            if (piece.bounced > 0) {
                bounce.release(piece.bounceAt, piece.bounced);
            }
        }
    }

    private void finish(Piece piece, Op op, @Nullable BtlException error) {
        if (error != null) {
            op.fail(error);
        } else if (op.kind == Op.Kind.ATOMIC) {
            op.value = piece.value;
        } else if (piece.bounced > 0) {
            op.write(bounce.memory().segment(), piece.bounceAt, piece.at, piece.bounced);
        }
        channel.drop(op);
    }

    int open() {
        return tail - head;
    }

    /** Ends the pieces that a worker left open when it closed. */
    void failAll(BtlException cause) {
        for (int i = head; i != tail; i++) {
            Piece piece = pieces[i & (MAX_PIECES - 1)];
            if (!piece.ended) {
                piece.end(0, cause);
            }
        }
        retire();
    }

    /** Frees the bounce buffer. No piece is open. */
    void close() {
        bounce.close();
    }
}
