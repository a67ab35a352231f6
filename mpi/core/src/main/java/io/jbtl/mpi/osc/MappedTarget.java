package io.jbtl.mpi.osc;

import io.jbtl.memory.RawSegment;
import io.jbtl.mpi.Op;
import io.jbtl.mpi.coll.PredefinedOp;
import io.jbtl.mpi.datatype.ElementType;
import io.jbtl.mpi.datatype.TypeMap;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.pml.CommContext;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * A member whose memory this rank has mapped. An access is a plain copy, and needs neither the progress lock nor the member. A second
 * region has the member's locks:
 *
 * <pre>
 * | SpinLock of the accumulates | SpinLock of the queue | LockQueue |
 * </pre>
 */
final class MappedTarget extends Target {
    final MemorySegment memory;
    private final TypedBuffer bytes;
    private final SpinLock accumulates;
    private final SpinLock queueGuard;
    private final LockQueue queue;

    // The lock of the accumulates guards these two.
    private final Accumulator accumulator = new Accumulator();
    private final TypedBuffer items = new TypedBuffer();

    /** Whether a put has come since the last flush. An accumulate needs no fence, since the next one takes the lock that it has released. */
    private boolean written;

    MappedTarget(CommContext comm, MemorySegment memory, MemorySegment locks, int unit) {
        super(comm, memory.byteSize(), unit);
        this.memory = memory;
        bytes = TypedBuffer.of(memory);
        accumulates = new SpinLock(locks, this);
        queueGuard = new SpinLock(locks.asSlice(SpinLock.BYTES), this);
        queue = new LockQueue(locks.asSlice(2 * SpinLock.BYTES), comm.ranks.size());
    }

    static long lockBytes(int members) {
        return 2 * SpinLock.BYTES + (long) Long.BYTES * LockQueue.words(members);
    }

    @Override
    void put(TypedBuffer data, long at, long count, TypeMap type) {
        written = true;
        // One int or long is the commonest access by far, and a copy would take longer to start than this does in all.
        if (count == 1 && type.isInteger && data.bytes() == type.size()) {
            boolean isLong = type.size() == Long.BYTES;
            RawSegment.putInteger(memory, at, isLong, data.getInteger(0, isLong));
        } else if (type.isOneRun(count)) {
            bytes.take(at + type.trueLowerBound(), data, 0, data.bytes());
        } else {
            TypedBuffer.of(memory, at, count, type).take(0, data, 0, data.bytes());
        }
    }

    @Override
    void get(TypedBuffer room, long at, long count, TypeMap type) {
        if (count == 1 && type.isInteger) {
            boolean isLong = type.size() == Long.BYTES;
            room.putInteger(0, isLong, RawSegment.getInteger(memory, at, isLong));
        } else if (type.isOneRun(count)) {
            room.take(0, bytes, at + type.trueLowerBound(), count * type.size());
        } else {
            room.take(0, TypedBuffer.of(memory, at, count, type), 0, count * type.size());
        }
    }

    @Override
    void accumulate(
            @Nullable TypedBuffer operands, @Nullable TypedBuffer result, long at, long count, TypeMap type, Op op) {
        if (count == 1 && type.isInteger && op.width() == 1 && op.combiner() instanceof PredefinedOp builtin) {
            accumulateInteger(operands, result, at, type.size() == Long.BYTES, builtin);
        } else {
            accumulatePieces(operands, result, at, count, type, op);
        }
    }

    private void accumulateInteger(
            @Nullable TypedBuffer operand, @Nullable TypedBuffer result, long at, boolean isLong, PredefinedOp op) {
        long left = operand == null ? 0 : operand.getInteger(0, isLong);
        long old;
        accumulates.lock();
        try {
            old = RawSegment.getInteger(memory, at, isLong);
            if (operand != null) {
                RawSegment.putInteger(memory, at, isLong, op.apply(left, old));
            }
        } finally {
            accumulates.unlock();
        }
        if (result != null) {
            result.putInteger(0, isLong, old);
        }
    }

    private void accumulatePieces(
            @Nullable TypedBuffer operands, @Nullable TypedBuffer result, long at, long count, TypeMap type, Op op) {
        long total = count * type.size();
        for (long offset = 0; offset < total; ) {
            int piece = Accumulator.pieceBytes(offset, total, type, op);
            accumulates.lock();
            try {
                items.wrap(memory, at, count, type);
                accumulator.prepare(type.elementType(), piece);
                accumulator.values.take(0, items, offset, piece);
                if (operands != null) {
                    accumulator.operands.take(0, operands, offset, piece);
                }
                if (result != null) {
                    result.take(offset, accumulator.values, 0, piece);
                }
                if (operands != null) {
                    accumulator.combine(op.combiner(), piece);
                    items.take(offset, accumulator.values, 0, piece);
                }
            } finally {
                accumulates.unlock();
            }
            offset += piece;
        }
    }

    @Override
    void compareAndSwap(TypedBuffer value, TypedBuffer expected, TypedBuffer result, long at) {
        int length = (int) result.bytes();
        accumulates.lock();
        try {
            accumulator.prepare(ElementType.BYTE, length);
            accumulator.values.take(0, bytes, at, length);
            accumulator.operands.take(0, expected, 0, length);
            if (accumulator.areEqual(length)) {
                bytes.take(at, value, 0, length);
            }
            result.take(0, accumulator.values, 0, length);
        } finally {
            accumulates.unlock();
        }
    }

    @Override
    void flush(boolean remotely) {
        if (remotely && written) {
            written = false;
            VarHandle.fullFence();
        } else {
            VarHandle.releaseFence();
        }
    }

    @Override
    void requestLock(boolean exclusive) {
        queueGuard.lock();
        var _ = queue.request(comm.rank, exclusive);
        queueGuard.unlock();
    }

    @Override
    boolean hasLock() {
        return !queue.isWaiting(comm.rank);
    }

    @Override
    void insistOnLock() {
        queueGuard.lock();
        var _ = queue.insist(comm.rank);
        queueGuard.unlock();
    }

    @Override
    void unlock() {
        queueGuard.lock();
        queue.release();
        while (queue.grantNext() >= 0) {
            // Each sees in its place that it has the lock.
        }
        queueGuard.unlock();
    }
}
