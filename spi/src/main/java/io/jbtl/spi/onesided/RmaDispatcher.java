package io.jbtl.spi.onesided;

import io.jbtl.spi.fence.LaneOrdering;
import io.jbtl.spi.provider.Memory;
import io.jbtl.spi.provider.RemoteMemory.Path;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** Issues each queued operation of an endpoint on its path: a mapping, a native lane, or emulation over the link. */
public final class RmaDispatcher {
    /** The lanes that a later message cannot overtake. */
    public static final int FOLLOWED_BY_MESSAGES = LaneOrdering.SENDS | LaneOrdering.WRITES;

    private static final int DIRECT_PIECE = 1 << 30;

    final EmulatedRmaOrigin origin;
    public final NativeRma nativeRma;

    private final RmaEndpoint rma;
    private final LaneOrdering ordering;

    RmaDispatcher(RmaEndpoint rma, LaneOrdering ordering) {
        this.rma = rma;
        this.ordering = ordering;
        this.origin = new EmulatedRmaOrigin(rma, ordering);
        this.nativeRma = new NativeRma(rma, ordering);
    }

    /** Returns the lanes whose earlier operations take effect before {@code op} with no flush. */
    public int followedBy(RmaOp op) {
        return switch (pathOf(op)) {
            case EMULATED -> op.kind == RmaOp.Kind.GET ? LaneOrdering.LINK : FOLLOWED_BY_MESSAGES;
            case NATIVE -> nativeRma.followedBy(op);
            default -> 0;
        };
    }

    private static Path pathOf(RmaOp op) {
        return op.remote == null ? Path.EMULATED : op.remote.path(op.code);
    }

    /** Issues as much of {@code op} as can go now, and returns whether none is left, or it has failed. */
    public boolean tryIssue(RmaOp op) {
        if (op.kind == RmaOp.Kind.SEND) {
            return trySend(op);
        }
        Path path = pathOf(op);
        if (path == Path.DIRECT) {
            access(op, op.remote().mapped());
            return true;
        }
        for (int budget = RmaEndpoint.PIECES_PER_TURN; op.issued < op.length && op.error == null; budget--) {
            if (budget == 0
                    || rma.hasEnded()
                    || !(path == Path.NATIVE ? nativeRma.tryPiece(op) : origin.tryPiece(op))) {
                return false;
            }
            rma.work++;
        }
        return true;
    }

    private void access(RmaOp op, MemorySegment mapped) {
        rma.traffic.direct++;
        if (op.kind == RmaOp.Kind.ATOMIC) {
            op.value = CpuAtomics.apply(
                    mapped,
                    op.offset,
                    RmaProtocol.operation(op.code),
                    RmaProtocol.bytes(op.code),
                    op.value,
                    op.expected);
            return;
        }
        VarHandle.fullFence();
        for (long at = 0; at < op.length; at += DIRECT_PIECE) {
            int bytes = (int) Math.min(DIRECT_PIECE, op.length - at);
            if (op.kind == RmaOp.Kind.PUT) {
                op.read(at, mapped, op.offset + at, bytes);
            } else {
                op.write(mapped, op.offset + at, at, bytes);
            }
        }
    }

    private boolean trySend(RmaOp op) {
        Memory memory = op.region == null ? null : op.region.memory(rma.provider);
        try {
            if (memory != null
                    ? !nativeRma.trySend(op, memory)
                    : !rma.link.trySend(op.code, op.value, op.segment, op.position, (int) op.length)) {
                return false;
            }
            ordering.use(LaneOrdering.SENDS);
        } catch (IllegalStateException | WrongThreadException e) {
            op.lostBuffer(e);
        }
        return true;
    }

    /** Starts to flush those of {@code lanes} that can be now. */
    public void flush(int lanes) {
        if (lanes != 0 && !rma.hasEnded()) {
            origin.flush(lanes);
            nativeRma.flush(lanes);
        }
    }
}
