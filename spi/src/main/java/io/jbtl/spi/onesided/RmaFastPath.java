package io.jbtl.spi.onesided;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.jbtl.memory.ArrayBytes;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Outcome;
import io.jbtl.spi.endpoint.TrafficCounters;
import io.jbtl.spi.fence.StagingBuffer;
import io.jbtl.spi.internal.NumericArrays;
import io.jbtl.spi.progress.CompletionQueue;
import io.jbtl.spi.progress.ContextGuard;
import io.jbtl.spi.progress.ContextGuard.Lease;
import io.jbtl.spi.progress.IdleStrategy;
import io.jbtl.spi.provider.Operation;
import io.jbtl.spi.region.LocalRegion;
import io.jbtl.spi.region.RegionImport;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Checks each operation on a remote region. If the region is mapped and no fence is pending, it does the operation at once; otherwise it queues an {@link RmaOp}. */
public final class RmaFastPath {
    private static final int PUT = RmaProtocol.code(Operation.PUT, Long.BYTES, false);
    private static final int GET = RmaProtocol.code(Operation.GET, Long.BYTES, false);
    private static final int SIGNAL = RmaProtocol.code(Operation.ADD, Long.BYTES, false);

    private final RmaEndpoint rma;
    private final RegionImport remote;
    private final ContextGuard guard;
    private final IdleStrategy idle;
    private final TrafficCounters traffic;
    private final CompletionQueue completions;
    private final long size;
    private final int eagerLimit;

    public RmaFastPath(RmaEndpoint rma, RegionImport remote) {
        this.rma = rma;
        this.remote = remote;
        this.guard = rma.context.guard;
        this.idle = rma.context.idle;
        this.traffic = rma.traffic;
        this.completions = rma.context.completions;
        this.size = remote.size;
        this.eagerLimit = rma.link.limits().eagerLimit();
    }

    public Outcome putNow(long offset, byte[] data, int index, int length) {
        Objects.checkFromIndexSize(index, length, data.length);
        checkEager(offset, length);
        Lease lease = guard.enter();
        try {
            if (isDirect(PUT)) {
                remote.mapping.putBytes(offset, data, index, length);
                return done();
            }
            long at = peekStaging(length);
            if (at == StagingBuffer.FULL) {
                return refuse();
            }
            ArrayBytes.toSegment(data, index, rma.staging().memory(), at, length);
            return submitStaged(offset, length);
        } finally {
            lease.exit();
        }
    }

    public Outcome putNow(long offset, MemorySegment data, long from, int length) {
        checkEager(offset, length);
        Lease lease = guard.enter();
        try {
            if (isDirect(PUT)) {
                copy(data, from, remote.mapped(), offset, length);
                return done();
            }
            long at = peekStaging(length);
            if (at == StagingBuffer.FULL) {
                return refuse();
            }
            copy(data, from, rma.staging().memory(), at, length);
            return submitStaged(offset, length);
        } finally {
            lease.exit();
        }
    }

    private long peekStaging(int length) {
        return admit(PUT, 1, null) ? rma.staging().peek(length) : StagingBuffer.FULL;
    }

    private Outcome submitStaged(long offset, int length) {
        RmaOp op = rma.newOp(RmaOp.Kind.PUT, null).target(remote, PUT, offset, length);
        rma.staging().assign(op, length);
        return submit(op);
    }

    public Outcome transfer(
            RmaOp.Kind kind,
            long offset,
            MemorySegment buffer,
            @Nullable LocalRegion region,
            long at,
            long length,
            Completion completion) {
        checkTransfer(offset, buffer, region, at, length, completion);
        boolean put = kind == RmaOp.Kind.PUT;
        if (!put && buffer.isReadOnly()) {
            throw new IllegalArgumentException("cannot get into a read-only segment");
        }
        Lease lease = guard.enter();
        try {
            if (isDirect(put ? PUT : GET) && completions.hasRoom()) {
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

    public Outcome transfer(RmaOp.Kind kind, long offset, Object array, int index, int count, Completion completion) {
        int shift = NumericArrays.shift(array);
        long position = (long) index << shift;
        long length = (long) count << shift;
        Objects.checkFromIndexSize(index, count, ArrayBytes.size(array) >> shift);
        Objects.checkFromIndexSize(offset, length, size);
        Objects.requireNonNull(completion, "completion");
        int code = kind == RmaOp.Kind.PUT ? PUT : GET;
        Lease lease = guard.enter();
        try {
            if (isDirect(code) && completions.hasRoom()) {
                if (code == PUT) {
                    remote.mapping.putBytes(offset, array, position, length);
                } else {
                    VarHandle.fullFence();
                    remote.mapping.getBytes(offset, array, position, length);
                }
                return done(completion);
            }
            if (!admit(code, 1, completion)) {
                return refuse();
            }
            RmaOp op = rma.newOp(kind, completion).target(remote, code, offset, length);
            op.array = array;
            op.position = position;
            return submit(op);
        } finally {
            lease.exit();
        }
    }

    public Outcome putWithSignal(
            long offset,
            MemorySegment data,
            @Nullable LocalRegion region,
            long at,
            long length,
            RmaFastPath signal,
            long signalOffset,
            long addend,
            Completion completion) {
        checkTransfer(offset, data, region, at, length, completion);
        signal.checkWord(signalOffset, Long.BYTES);
        if (signal.rma != rma) {
            throw new IllegalArgumentException(
                    "the signal's region must be unpacked on the same endpoint as the data's");
        }
        Lease lease = guard.enter();
        try {
            if (isDirect(PUT) && signal.isDirect(SIGNAL) && rma.isQuiet() && completions.hasRoom()) {
                copy(data, at, remote.mapped(), offset, length);
                CpuAtomics.apply(signal.remote.mapped(), signalOffset, Operation.ADD, Long.BYTES, addend, 0);
                traffic.direct++;
                return done(completion);
            }
            if (!admit(PUT, 2, completion) || !signal.admit(SIGNAL, 2, null)) {
                return refuse();
            }
            RmaOp put = newTransfer(RmaOp.Kind.PUT, offset, data, region, at, length, completion);
            put.signalled = true;
            rma.queue.add(put);
            rma.queue.fence();
            return submit(signal.newAtomic(SIGNAL, signalOffset, addend, 0, null));
        } finally {
            lease.exit();
        }
    }

    public Outcome atomic(
            Operation operation, int bytes, long offset, long operand, long expected, @Nullable FetchResult fetch) {
        checkWord(offset, bytes);
        int code = RmaProtocol.code(operation, bytes, fetch != null);
        Completion completion = fetch == null ? null : fetch.completion;
        Lease lease = guard.enter();
        try {
            if (isDirect(code) && (completion == null || completions.hasRoom())) {
                long found = CpuAtomics.apply(remote.mapped(), offset, operation, bytes, operand, expected);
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

    private RmaOp newTransfer(
            RmaOp.Kind kind,
            long offset,
            MemorySegment buffer,
            @Nullable LocalRegion region,
            long at,
            long length,
            Completion completion) {
        RmaOp.checkAccessible(buffer);
        if (region != null) {
            region.beginUse();
        }
        RmaOp op = rma.newOp(kind, completion).target(remote, kind == RmaOp.Kind.PUT ? PUT : GET, offset, length);
        op.segment = buffer;
        op.region = region;
        op.position = at;
        return op;
    }

    private RmaOp newAtomic(int code, long offset, long operand, long expected, @Nullable FetchResult fetch) {
        RmaOp op = rma.newOp(RmaOp.Kind.ATOMIC, fetch == null ? null : fetch.completion);
        op.value = operand;
        op.expected = expected;
        if (fetch != null) {
            op.fetch = fetch;
            fetch.begin();
        }
        return op.target(remote, code, offset, RmaProtocol.bytes(code));
    }

    private static void copy(MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
        if (length == Long.BYTES) { // One word is the commonest size, and a bulk copy costs several times as much.
            to.set(JAVA_LONG_UNALIGNED, toOffset, from.get(JAVA_LONG_UNALIGNED, fromOffset));
        } else {
            MemorySegment.copy(from, fromOffset, to, toOffset, length);
        }
    }

    private boolean isDirect(int code) {
        return (remote.directCodes >>> code & 1) != 0 && rma.clear;
    }

    private Outcome done() {
        traffic.direct++;
        idle.reset();
        return Outcome.ACCEPTED;
    }

    private Outcome done(Completion completion) {
        completions.expect();
        completions.complete(completion, null);
        return done();
    }

    private boolean admit(int code, int count, @Nullable Completion completion) {
        rma.endpoint.checkUsable();
        remote.checkAllowed(code);
        return rma.hasRoom(count, completion);
    }

    private Outcome submit(RmaOp op) {
        rma.submit(op);
        return Outcome.ACCEPTED;
    }

    private Outcome refuse() {
        traffic.retries++;
        return Outcome.RETRY;
    }

    private void checkTransfer(
            long offset,
            MemorySegment buffer,
            @Nullable LocalRegion region,
            long at,
            long length,
            Completion completion) {
        Objects.checkFromIndexSize(offset, length, size);
        Objects.checkFromIndexSize(at, length, buffer.byteSize());
        Objects.requireNonNull(completion, "completion");
        if (region != null) {
            region.checkUsable(rma.context);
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

    public void checkOpen() {
        rma.endpoint.checkUsable();
        remote.checkOpen();
    }

    public void close() {
        rma.imports.release(
                remote, new IllegalStateException("the remote " + remote + " is closed: unpack its key again"));
    }
}
