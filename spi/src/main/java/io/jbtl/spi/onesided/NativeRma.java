package io.jbtl.spi.onesided;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.fence.LaneOrdering;
import io.jbtl.spi.provider.Lane;
import io.jbtl.spi.provider.Memory;
import io.jbtl.spi.provider.RemoteMemory;
import io.jbtl.spi.provider.Transfer;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Posts an endpoint's operations to the provider's own RDMA in pieces, and retires the pieces in order. */
public final class NativeRma {
    private static final int MAX_PIECES = 64;

    /** A lane, with its bit of the {@link LaneOrdering}. */
    public static final class LaneState {
        private final Lane lane;
        private final boolean ordered;
        private final int bit;
        private long epoch;

        private LaneState(Lane lane, int index) {
            this.lane = lane;
            this.ordered = lane.isOrdered();
            this.bit = (LaneOrdering.LINK + 1) << index;
        }
    }

    private static final class Piece implements Transfer {
        /** The operation that waits for it. A put that was copied does not. */
        @Nullable
        RmaOp op;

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

    private final RmaEndpoint rma;
    private final LaneOrdering ordering;
    private final BounceBuffer bounce;
    private final List<LaneState> laneStates = new ArrayList<>();
    private final Piece[] pieces = new Piece[MAX_PIECES];
    private int head;
    private int tail;

    /** Whether a piece has failed, after which no flush proves anything. */
    private boolean lostPiece;

    NativeRma(RmaEndpoint rma, LaneOrdering ordering) {
        this.rma = rma;
        this.ordering = ordering;
        this.bounce = new BounceBuffer(rma.context.modules.providers().get(rma.provider));
        Arrays.setAll(pieces, _ -> new Piece());
    }

    @SuppressWarnings("ReferenceEquality") // A lane is its identity.
    public LaneState laneState(Lane lane) {
        for (LaneState laneState : laneStates) {
            if (laneState.lane == lane) {
                return laneState;
            }
        }
        if (laneStates.size() == Lane.MAX_PER_LINK) {
            throw new BtlException("the provider gave one link more than " + Lane.MAX_PER_LINK + " lanes");
        }
        laneStates.add(new LaneState(lane, laneStates.size()));
        return laneStates.getLast();
    }

    public int followedBy(RmaOp op) {
        LaneState laneState = op.remote().laneState();
        return laneState.ordered ? laneState.bit : 0;
    }

    /** Posts the next piece of {@code op}, or fails it; or returns false under back-pressure. */
    boolean tryPiece(RmaOp op) {
        Piece piece = blank();
        if (piece == null) {
            return false;
        }
        LaneState laneState = op.remote().laneState();
        if (laneState.ordered
                && laneState.epoch != ordering.epoch()
                && (ordering.fence.pending() & laneState.bit) != 0) {
            laneState.epoch = ordering.epoch();
            laneState.lane.fence();
        }
        long length = op.kind == RmaOp.Kind.ATOMIC ? postAtomic(op, piece) : postBytes(op, piece);
        if (length == 0) {
            return op.error != null;
        }
        piece.at = op.issued;
        op.issued += length;
        ordering.use(laneState.bit);
        rma.traffic.nativeOps++;
        posted(piece, op.kind == RmaOp.Kind.PUT && piece.bounced > 0 ? null : op);
        return true;
    }

    private static long postAtomic(RmaOp op, Piece piece) {
        int code = op.code;
        RemoteMemory remote = op.remote().memory();
        return remote.tryAtomic(
                        RmaProtocol.operation(code),
                        RmaProtocol.bytes(code),
                        RmaProtocol.isFetching(code),
                        op.offset,
                        op.value,
                        op.expected,
                        piece)
                ? op.length
                : 0;
    }

    private long postBytes(RmaOp op, Piece piece) {
        boolean put = op.kind == RmaOp.Kind.PUT;
        long length = Math.min(
                op.length - op.issued,
                put ? op.remote().putLimit() : op.remote().getLimit());
        Memory local = op.region == null ? null : op.region.memory(rma.provider);
        if (local != null) {
            return post(op, local, op.position + op.issued, length, piece) ? length : 0;
        }
        try {
            local = bounce.memory();
        } catch (BtlException e) {
            op.fail(e);
            return 0;
        }
        int bytes = (int) Math.min(length, BounceBuffer.MAX_PIECE);
        long at = bounce.peek(bytes);
        if (at == BounceBuffer.FULL
                || (put && !op.read(op.issued, local.segment(), at, bytes))
                || !post(op, local, at, bytes, piece)) {
            return 0;
        }
        bounce.take(at, bytes);
        piece.bounceAt = at;
        piece.bounced = bytes;
        return bytes;
    }

    private static boolean post(RmaOp op, Memory local, long at, long length, Piece piece) {
        RemoteMemory remote = op.remote().memory();
        if (op.kind == RmaOp.Kind.PUT) {
            return remote.tryPut(op.offset + op.issued, local, at, length, piece);
        }
        VarHandle.fullFence(); // A lane may read with this processor, after a direct put and a fence.
        return remote.tryGet(op.offset + op.issued, local, at, length, piece);
    }

    /** Sends a message in place. */
    public boolean trySend(RmaOp op, Memory memory) {
        Piece piece = blank();
        if (piece == null || !rma.link.trySend(op.code, op.value, memory, op.position, (int) op.length, piece)) {
            return false;
        }
        posted(piece, op);
        return true;
    }

    public void flush(int lanes) {
        for (int i = 0; i < laneStates.size(); i++) {
            LaneState laneState = laneStates.get(i);
            Piece piece = ordering.shouldFlush(laneState.bit, lanes) ? blank() : null;
            if (piece != null && laneState.lane.tryFlush(piece)) {
                piece.flushes = laneState.bit;
                ordering.flushStarted(laneState.bit);
                rma.traffic.laneFlushes++;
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

    private void posted(Piece piece, @Nullable RmaOp op) {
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
            rma.work++;
            BtlException error = piece.error == null ? null : rma.fail(piece.error);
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

    private void finish(Piece piece, RmaOp op, @Nullable BtlException error) {
        if (error != null) {
            op.fail(error);
        } else if (op.kind == RmaOp.Kind.ATOMIC) {
            op.value = piece.value;
        } else if (piece.bounced > 0) {
            op.write(bounce.memory().segment(), piece.bounceAt, piece.at, piece.bounced);
        }
        rma.drop(op);
    }

    public int open() {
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
    public void close() {
        bounce.close();
    }
}
