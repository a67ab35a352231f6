package io.jbtl.spi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.jbtl.spi.ContextGuard.Lease;
import io.jbtl.spi.provider.Operation;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Checks each operation on a remote region, and does it on the spot if it is direct and nothing holds it back. */
final class Accesses {
    private static final int PUT = Wire.code(Operation.PUT, Long.BYTES, false);
    private static final int GET = Wire.code(Operation.GET, Long.BYTES, false);
    private static final int SIGNAL = Wire.code(Operation.ADD, Long.BYTES, false);

    private final Channel channel;
    private final Attachment remote;
    private final ContextGuard guard;
    private final Idler idler;
    private final Traffic traffic;
    private final Callbacks callbacks;
    private final long size;
    private final int eagerLimit;

    Accesses(Channel channel, Attachment remote) {
        this.channel = channel;
        this.remote = remote;
        this.guard = channel.context.guard;
        this.idler = channel.context.idler;
        this.traffic = channel.traffic;
        this.callbacks = channel.context.callbacks;
        this.size = remote.size;
        this.eagerLimit = channel.link.limits().eagerLimit();
    }

    Outcome putNow(long offset, byte[] data, int index, int length) {
        Objects.checkFromIndexSize(index, length, data.length);
        checkEager(offset, length);
        Lease lease = guard.enter();
        try {
            if (isDirect(PUT)) {
                ArrayCopies.write(data, index, length, JAVA_BYTE, remote.mapped(), offset);
                return done();
            }
            long at = peekStage(length);
            if (at == Stage.FULL) {
                return refuse();
            }
            ArrayCopies.write(data, index, length, JAVA_BYTE, channel.stage().memory(), at);
            return submitStaged(offset, length);
        } finally {
            lease.exit();
        }
    }

    Outcome putNow(long offset, MemorySegment data, long from, int length) {
        checkEager(offset, length);
        Lease lease = guard.enter();
        try {
            if (isDirect(PUT)) {
                copy(data, from, remote.mapped(), offset, length);
                return done();
            }
            long at = peekStage(length);
            if (at == Stage.FULL) {
                return refuse();
            }
            copy(data, from, channel.stage().memory(), at, length);
            return submitStaged(offset, length);
        } finally {
            lease.exit();
        }
    }

    private long peekStage(int length) {
        return admit(PUT, 1, null) ? channel.stage().peek(length) : Stage.FULL;
    }

    private Outcome submitStaged(long offset, int length) {
        Op op = channel.newOp(Op.Kind.PUT, null).aim(remote, PUT, offset, length);
        channel.stage().assign(op, length);
        return submit(op);
    }

    Outcome transfer(
            Op.Kind kind,
            long offset,
            MemorySegment buffer,
            @Nullable Region region,
            long at,
            long length,
            Completion completion) {
        checkTransfer(offset, buffer, region, at, length, completion);
        boolean put = kind == Op.Kind.PUT;
        if (!put && buffer.isReadOnly()) {
            throw new IllegalArgumentException("cannot get into a read-only segment");
        }
        Lease lease = guard.enter();
        try {
            if (isDirect(put ? PUT : GET) && callbacks.hasRoom()) {
                if (put) {
                    copy(buffer, at, remote.mapped(), offset, length);
                } else {
                    VarHandle.fullFence(); // A fence orders only stores, so that it costs a put nothing.
                    copy(remote.mapped(), offset, buffer, at, length);
                }
                return done(completion);
            }
            return admit(put ? PUT : GET, 1, completion)
                    ? submit(newTransfer(kind, offset, buffer, region, at, length, completion))
                    : refuse();
        } finally {
            lease.exit();
        }
    }

    Outcome transfer(Op.Kind kind, long offset, Object array, int index, int count, Completion completion) {
        ValueLayout layout = ArrayCopies.layoutOf(array);
        long length = count * layout.byteSize();
        Objects.checkFromIndexSize(index, count, Array.getLength(array));
        Objects.checkFromIndexSize(offset, length, size);
        Objects.requireNonNull(completion, "completion");
        int code = kind == Op.Kind.PUT ? PUT : GET;
        Lease lease = guard.enter();
        try {
            if (isDirect(code) && callbacks.hasRoom()) {
                if (code == PUT) {
                    ArrayCopies.write(array, index, count, layout, remote.mapped(), offset);
                } else {
                    VarHandle.fullFence();
                    ArrayCopies.read(remote.mapped(), offset, layout, array, index, count);
                }
                return done(completion);
            }
            if (!admit(code, 1, completion)) {
                return refuse();
            }
            Op op = channel.newOp(kind, completion).aim(remote, code, offset, length);
            op.array = array;
            op.position = index;
            return submit(op);
        } finally {
            lease.exit();
        }
    }

    Outcome putWithSignal(
            long offset,
            MemorySegment data,
            @Nullable Region region,
            long at,
            long length,
            Accesses signal,
            long signalOffset,
            long addend,
            Completion completion) {
        checkTransfer(offset, data, region, at, length, completion);
        signal.checkWord(signalOffset, Long.BYTES);
        if (signal.channel != channel) {
            throw new IllegalArgumentException(
                    "the signal's region must be unpacked on the same endpoint as the data's");
        }
        Lease lease = guard.enter();
        try {
            if (isDirect(PUT) && signal.isDirect(SIGNAL) && channel.isQuiet() && callbacks.hasRoom()) {
                copy(data, at, remote.mapped(), offset, length);
                Words.apply(signal.remote.mapped(), signalOffset, Operation.ADD, Long.BYTES, addend, 0);
                traffic.direct++;
                return done(completion);
            }
            if (!admit(PUT, 2, completion) || !signal.admit(SIGNAL, 2, null)) {
                return refuse();
            }
            Op put = newTransfer(Op.Kind.PUT, offset, data, region, at, length, completion);
            put.signalled = true;
            channel.queue.add(put);
            channel.queue.fence();
            return submit(signal.newAtomic(SIGNAL, signalOffset, addend, 0, null));
        } finally {
            lease.exit();
        }
    }

    Outcome atomic(Operation operation, int bytes, long offset, long operand, long expected, @Nullable Fetch fetch) {
        checkWord(offset, bytes);
        int code = Wire.code(operation, bytes, fetch != null);
        Completion completion = fetch == null ? null : fetch.completion;
        Lease lease = guard.enter();
        try {
            if (isDirect(code) && (completion == null || callbacks.hasRoom())) {
                long found = Words.apply(remote.mapped(), offset, operation, bytes, operand, expected);
                if (fetch != null) {
                    fetch.succeed(found);
                }
                return completion == null ? done() : done(completion);
            }
            return admit(code, 1, completion) ? submit(newAtomic(code, offset, operand, expected, fetch)) : refuse();
        } finally {
            lease.exit();
        }
    }

    private Op newTransfer(
            Op.Kind kind,
            long offset,
            MemorySegment buffer,
            @Nullable Region region,
            long at,
            long length,
            Completion completion) {
        Op.checkAccessible(buffer);
        if (region != null) {
            region.beginUse();
        }
        Op op = channel.newOp(kind, completion).aim(remote, kind == Op.Kind.PUT ? PUT : GET, offset, length);
        op.segment = buffer;
        op.region = region;
        op.position = at;
        return op;
    }

    private Op newAtomic(int code, long offset, long operand, long expected, @Nullable Fetch fetch) {
        Op op = channel.newOp(Op.Kind.ATOMIC, fetch == null ? null : fetch.completion);
        op.value = operand;
        op.expected = expected;
        if (fetch != null) {
            op.fetch = fetch;
            fetch.begin();
        }
        return op.aim(remote, code, offset, Wire.bytes(code));
    }

    private static void copy(MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
        if (length == Long.BYTES) { // One word is the commonest size, and a bulk copy costs several times as much.
            to.set(JAVA_LONG_UNALIGNED, toOffset, from.get(JAVA_LONG_UNALIGNED, fromOffset));
        } else {
            MemorySegment.copy(from, fromOffset, to, toOffset, length);
        }
    }

    private boolean isDirect(int code) {
        return (remote.directCodes >>> code & 1) != 0 && channel.clear;
    }

    private Outcome done() {
        traffic.direct++;
        idler.reset();
        return Outcome.ACCEPTED;
    }

    private Outcome done(Completion completion) {
        callbacks.expect();
        callbacks.complete(completion, null);
        return done();
    }

    private boolean admit(int code, int count, @Nullable Completion completion) {
        channel.endpoint.checkUsable();
        remote.checkAllowed(code);
        return channel.hasRoom(count, completion);
    }

    private Outcome submit(Op op) {
        channel.submit(op);
        return Outcome.ACCEPTED;
    }

    private Outcome refuse() {
        traffic.retries++;
        return Outcome.RETRY;
    }

    private void checkTransfer(
            long offset, MemorySegment buffer, @Nullable Region region, long at, long length, Completion completion) {
        Objects.checkFromIndexSize(offset, length, size);
        Objects.checkFromIndexSize(at, length, buffer.byteSize());
        Objects.requireNonNull(completion, "completion");
        if (region != null) {
            region.checkUsable(channel.context);
        }
    }

    private void checkEager(long offset, int length) {
        Objects.checkFromIndexSize(offset, length, size);
        if (length > eagerLimit) {
            throw new IllegalArgumentException("cannot put " + length + " bytes at once: the eager_limit is "
                    + eagerLimit + ". Pass a completion, with which a put may have any size");
        }
    }

    private void checkWord(long offset, int bytes) {
        Objects.checkFromIndexSize(offset, bytes, size);
        if ((offset & (bytes - 1)) != 0) {
            throw new IllegalArgumentException("an atomic of " + bytes + " bytes is misaligned at offset " + offset
                    + ": use a multiple of " + bytes);
        }
    }

    void checkOpen() {
        channel.endpoint.checkUsable();
        remote.checkOpen();
    }

    void close() {
        channel.attachments.release(
                remote, new IllegalStateException("the remote " + remote + " is closed: unpack its key again"));
    }
}
