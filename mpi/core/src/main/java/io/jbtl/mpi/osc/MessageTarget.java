package io.jbtl.mpi.osc;

import io.jbtl.mpi.Op;
import io.jbtl.mpi.datatype.ElementType;
import io.jbtl.mpi.datatype.TypeMap;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.pml.CommContext;
import io.jbtl.spi.RemoteRegion;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A member whose memory this rank has not mapped. Contiguous puts and gets are the layer's one-sided operations, which an adapter
 * carries out by itself. All else is a request to the member's {@link WindowServer}.
 */
final class MessageTarget extends Target {
    final RequestStream stream;

    /** Null if the window is dynamic, or the member could not register its memory. */
    private final @Nullable RegionAccess region;

    /** Only the target knows the bounds of a dynamic window, so each access waits for its verdict. */
    private final boolean dynamic;

    private volatile boolean granted;

    /** The caller holds the progress lock. */
    MessageTarget(CommContext comm, int member, long size, int unit, @Nullable RemoteRegion region, boolean dynamic) {
        super(comm, size, unit);
        stream = new RequestStream(comm, member);
        this.region = region == null ? null : new RegionAccess(engine, comm.channel(member).endpoint, region);
        this.dynamic = dynamic;
    }

    @Override
    void put(TypedBuffer data, long at, long count, TypeMap type) {
        engine.enter();
        try {
            if (region != null && type.isOneRun(count) && !data.needsClaims()) {
                region.put(at + type.trueLowerBound(), data);
            } else {
                var _ = request(WindowMessages.PUT, 0, at, count, type, 0, data.bytes(), data, null);
                confirmIfDynamic();
            }
        } finally {
            engine.lock.exit();
        }
    }

    @Override
    void get(TypedBuffer room, long at, long count, TypeMap type) {
        engine.enter();
        try {
            if (region != null && type.isOneRun(count) && !room.needsClaims()) {
                region.get(at + type.trueLowerBound(), room, count * type.size());
            } else {
                long reply = request(WindowMessages.GET, 0, at, count, type, 0, count * type.size(), null, room);
                if (dynamic) {
                    stream.await(reply);
                }
            }
        } finally {
            engine.lock.exit();
        }
    }

    /** Sends a request for a part of the items, with that part of {@code data}. With a {@code room}, it returns the number of the reply. */
    private long request(
            int kind,
            int operation,
            long at,
            long count,
            TypeMap type,
            long offset,
            long length,
            @Nullable TypedBuffer data,
            @Nullable TypedBuffer room) {
        stream.begin();
        try {
            int description = WindowMessages.describe(kind, operation, stream.numberOf(type));
            stream.send(
                    description,
                    at,
                    count,
                    offset,
                    length,
                    data == null ? TypedBuffer.EMPTY : data,
                    data == null ? 0 : offset,
                    data == null ? 0 : length);
            return room == null ? -1 : stream.expect(room, offset, length);
        } finally {
            stream.end();
        }
    }

    private void confirmIfDynamic() {
        if (dynamic) {
            stream.await(stream.ask(WindowMessages.FLUSH));
        }
    }

    @Override
    void accumulate(
            @Nullable TypedBuffer operands, @Nullable TypedBuffer result, long at, long count, TypeMap type, Op op) {
        int operation = WindowMessages.OPERATIONS.indexOf(op.combiner());
        int kind = result == null ? WindowMessages.ACCUMULATE : WindowMessages.FETCH;
        long total = count * type.size();
        engine.enter();
        try {
            for (long offset = 0; offset < total; ) {
                int piece = Accumulator.pieceBytes(offset, total, type, op);
                if (operation < 0) {
                    combineHere(Objects.requireNonNull(operands), result, at, count, type, offset, piece, op);
                } else {
                    long reply = request(kind, operation, at, count, type, offset, piece, operands, result);
                    if (result != null) {
                        stream.await(reply);
                    }
                }
                offset += piece;
            }
            if (result == null) {
                confirmIfDynamic();
            }
        } finally {
            engine.lock.exit();
        }
    }

    /** The target cannot run the program's own operation. So this rank does, and stores the outcome if nobody has changed the piece meanwhile. */
    private void combineHere(
            TypedBuffer operands,
            @Nullable TypedBuffer result,
            long at,
            long count,
            TypeMap type,
            long offset,
            int piece,
            Op op) {
        var accumulator = new Accumulator();
        accumulator.prepare(type.elementType(), piece);
        byte[] seen = new byte[piece];
        // Putting zeros in place of zeros only reads.
        swap(accumulator.values, accumulator.values, TypedBuffer.of(seen), at, count, type, offset);
        byte[] expected;
        do {
            expected = seen.clone();
            accumulator.operands.take(0, operands, offset, piece);
            accumulator.values.take(0, TypedBuffer.of(expected), 0, piece);
            accumulator.combine(op.combiner(), piece);
            swap(accumulator.values, TypedBuffer.of(expected), TypedBuffer.of(seen), at, count, type, offset);
        } while (!Arrays.equals(seen, expected));
        if (result != null) {
            result.take(offset, TypedBuffer.of(seen), 0, piece);
        }
    }

    @Override
    void compareAndSwap(TypedBuffer value, TypedBuffer expected, TypedBuffer result, long at) {
        engine.enter();
        try {
            swap(value, expected, result, at, result.bytes(), ElementType.BYTE.datatype(), 0);
        } finally {
            engine.lock.exit();
        }
    }

    private void swap(
            TypedBuffer value,
            TypedBuffer expected,
            TypedBuffer result,
            long at,
            long count,
            TypeMap type,
            long offset) {
        long bytes = result.bytes();
        long reply;
        stream.begin();
        try {
            stream.send(
                    WindowMessages.describe(WindowMessages.SWAP, 0, stream.numberOf(type)),
                    at,
                    count,
                    offset,
                    bytes,
                    expected,
                    0,
                    bytes);
            stream.sendMore(value, 0, bytes);
            reply = stream.expect(result, 0, bytes);
        } finally {
            stream.end();
        }
        stream.await(reply);
    }

    @Override
    void flush(boolean remotely) {
        engine.enter();
        try {
            if (remotely && stream.isUnconfirmed()) {
                var _ = stream.ask(WindowMessages.FLUSH);
            }
            if (region != null) {
                region.flush(remotely);
            }
            stream.awaitAll();
        } finally {
            engine.lock.exit();
        }
    }

    @Override
    void requestLock(boolean exclusive) {
        granted = false;
        tell(WindowMessages.LOCK, exclusive ? 1 : 0);
    }

    @Override
    void insistOnLock() {
        tell(WindowMessages.INSIST, 0);
    }

    private void tell(int kind, long count) {
        engine.enter();
        try {
            stream.begin();
            try {
                stream.send(kind, count);
            } finally {
                stream.end();
            }
        } finally {
            engine.lock.exit();
        }
    }

    void onGrant() {
        granted = true;
    }

    @Override
    boolean hasLock() {
        return granted;
    }

    @Override
    void pause() {
        super.pause();
        if (!granted) {
            stream.throwIfGone();
        }
    }

    /** The target reads the items of a get as it sends them, so those come first. Its other requests precede the UNLOCK anyway. */
    @Override
    void unlock() {
        engine.enter();
        try {
            try {
                if (region != null) {
                    region.flush(true);
                }
                stream.awaitAll();
            } finally {
                stream.await(stream.ask(WindowMessages.UNLOCK));
            }
        } finally {
            engine.lock.exit();
        }
    }
}
