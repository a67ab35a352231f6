package io.jbtl.spi;

import io.jbtl.spi.provider.Memory;
import io.jbtl.spi.provider.RemoteMemory.Path;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** Hands each operation of an endpoint to what carries it: a mapping, a native lane, or the link. */
final class Carriers {
    /** The lanes that a later message cannot overtake. */
    static final int FOLLOWED_BY_MESSAGES = Ordering.SENDS | Ordering.WRITES;

    private static final int DIRECT_PIECE = 1 << 30;

    final Emulator emulator;
    final NativeLanes natives;

    private final Channel channel;
    private final Ordering ordering;

    Carriers(Channel channel, Ordering ordering) {
        this.channel = channel;
        this.ordering = ordering;
        this.emulator = new Emulator(channel, ordering);
        this.natives = new NativeLanes(channel, ordering);
    }

    /** Returns the lanes whose earlier operations take effect before {@code op} with no flush. */
    int followedBy(Op op) {
        return switch (pathOf(op)) {
            case EMULATED -> op.kind == Op.Kind.GET ? Ordering.LINK : FOLLOWED_BY_MESSAGES;
            case NATIVE -> natives.followedBy(op);
            default -> 0;
        };
    }

    private static Path pathOf(Op op) {
        return op.remote == null ? Path.EMULATED : op.remote.path(op.code);
    }

    /** Issues as much of {@code op} as can go now, and returns whether none is left, or it has failed. */
    boolean tryIssue(Op op) {
        if (op.kind == Op.Kind.SEND) {
            return trySend(op);
        }
        Path path = pathOf(op);
        if (path == Path.DIRECT) {
            access(op, op.remote().mapped());
            return true;
        }
        for (int budget = Channel.PIECES_PER_TURN; op.issued < op.length && op.error == null; budget--) {
            if (budget == 0
                    || channel.hasEnded()
                    || !(path == Path.NATIVE ? natives.tryPiece(op) : emulator.tryPiece(op))) {
                return false;
            }
            channel.work++;
        }
        return true;
    }

    private void access(Op op, MemorySegment mapped) {
        channel.traffic.direct++;
        if (op.kind == Op.Kind.ATOMIC) {
            op.value =
                    Words.apply(mapped, op.offset, Wire.operation(op.code), Wire.bytes(op.code), op.value, op.expected);
            return;
        }
        VarHandle.fullFence();
        for (long at = 0; at < op.length; at += DIRECT_PIECE) {
            int bytes = (int) Math.min(DIRECT_PIECE, op.length - at);
            if (op.kind == Op.Kind.PUT) {
                op.read(at, mapped, op.offset + at, bytes);
            } else {
                op.write(mapped, op.offset + at, at, bytes);
            }
        }
    }

    private boolean trySend(Op op) {
        Memory memory = op.region == null ? null : op.region.memory(channel.provider);
        try {
            if (memory != null
                    ? !natives.trySend(op, memory)
                    : !channel.link.trySend(op.code, op.value, op.segment, op.position, (int) op.length)) {
                return false;
            }
            ordering.use(Ordering.SENDS);
        } catch (IllegalStateException | WrongThreadException e) {
            op.lostBuffer(e);
        }
        return true;
    }

    /** Starts to flush those of {@code lanes} that can be now. */
    void flush(int lanes) {
        if (lanes != 0 && !channel.hasEnded()) {
            emulator.flush(lanes);
            natives.flush(lanes);
        }
    }
}
