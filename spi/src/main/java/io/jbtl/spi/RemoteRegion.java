package io.jbtl.spi;

import io.jbtl.spi.onesided.FetchResult;
import io.jbtl.spi.onesided.RmaEndpoint;
import io.jbtl.spi.onesided.RmaFastPath;
import io.jbtl.spi.onesided.RmaOp;
import io.jbtl.spi.progress.ContextGuard;
import io.jbtl.spi.progress.ContextGuard.Lease;
import io.jbtl.spi.provider.Operation;
import io.jbtl.spi.region.RegionImport;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.Optional;

/**
 * A peer's {@link Region}, as one endpoint reaches it. It comes from {@link Endpoint#unpack}.
 *
 * <p>Operations may take effect in any order, unless an {@link Endpoint#fence} parts them. The completion of a put says
 * that its buffer is free again; {@link Endpoint#tryFlush} says that it has arrived. Those that come before the owner
 * has granted access wait in the endpoint's queue. An offset outside the region throws {@link
 * IndexOutOfBoundsException}, a misaligned atomic {@link IllegalArgumentException}, and a revoked key {@link
 * BtlException}.
 *
 * <p>Only the thread that is in the {@link Context} may call it; any may call {@link #size}. An operation with a
 * completion owns its buffer until that fires, and may copy it in any progress till then.
 */
public final class RemoteRegion implements AutoCloseable {
    private final ContextGuard guard;
    private final RegionImport imported;
    private final RmaFastPath fastPath;

    RemoteRegion(RmaEndpoint rma, RegionImport imported) {
        this.guard = rma.context.guard;
        this.imported = imported;
        this.fastPath = new RmaFastPath(rma, imported);
    }

    /** Returns the region's size in bytes. */
    public long size() {
        return imported.size;
    }

    /**
     * Returns whether the owner has granted access, which it does in its progress.
     *
     * @throws BtlException if the key is revoked or the peer is gone
     */
    public boolean isReady() {
        Lease lease = guard.enter();
        try {
            fastPath.checkOpen();
            return imported.isGranted();
        } finally {
            lease.exit();
        }
    }

    /**
     * Returns, once it {@link #isReady}, what carries the operations that are not emulated over the endpoint's route.
     */
    public Route route() {
        Lease lease = guard.enter();
        try {
            return imported.route();
        } finally {
            lease.exit();
        }
    }

    /**
     * Returns the region itself, if it {@link #isReady} and this process can map it. Any thread may access the segment.
     * It stops being alive when this closes, the key is revoked, or the peer is gone.
     */
    public Optional<MemorySegment> mapping() {
        Lease lease = guard.enter();
        try {
            fastPath.checkOpen();
            return imported.userMapping();
        } finally {
            lease.exit();
        }
    }

    /** Puts up to {@link Endpoint#eagerLimit} bytes. They are the caller's again when this returns. */
    public Outcome tryPut(long remoteOffset, byte[] data, int index, int length) {
        return fastPath.putNow(remoteOffset, data, index, length);
    }

    /** Puts up to {@link Endpoint#eagerLimit} bytes. They are the caller's again when this returns. */
    public Outcome tryPut(long remoteOffset, MemorySegment data, long dataOffset, int length) {
        return fastPath.putNow(remoteOffset, data, dataOffset, length);
    }

    /** Puts any number of bytes of a segment. */
    public Outcome tryPut(long remoteOffset, MemorySegment data, long dataOffset, long length, Completion completion) {
        return fastPath.transfer(RmaOp.Kind.PUT, remoteOffset, data, null, dataOffset, length, completion);
    }

    /** Puts any number of bytes of a region, in place where the transport can. */
    public Outcome tryPut(long remoteOffset, Region data, long dataOffset, long length, Completion completion) {
        return fastPath.transfer(
                RmaOp.Kind.PUT, remoteOffset, data.segment(), data.local, dataOffset, length, completion);
    }

    /** Puts {@code count} elements of an array of a numeric type, or of char, in the machine's byte order. */
    public Outcome tryPutArray(long remoteOffset, Object array, int index, int count, Completion completion) {
        return fastPath.transfer(RmaOp.Kind.PUT, remoteOffset, array, index, count, completion);
    }

    /** Gets any number of bytes into a segment. They are there when the completion fires. */
    public Outcome tryGet(
            long remoteOffset, MemorySegment target, long targetOffset, long length, Completion completion) {
        return fastPath.transfer(RmaOp.Kind.GET, remoteOffset, target, null, targetOffset, length, completion);
    }

    /** Gets any number of bytes into a region, in place where the transport can. */
    public Outcome tryGet(long remoteOffset, Region target, long targetOffset, long length, Completion completion) {
        return fastPath.transfer(
                RmaOp.Kind.GET, remoteOffset, target.segment(), target.local, targetOffset, length, completion);
    }

    /** Gets {@code count} elements into an array of a numeric type, or of char, in the machine's byte order. */
    public Outcome tryGetArray(long remoteOffset, Object array, int index, int count, Completion completion) {
        return fastPath.transfer(RmaOp.Kind.GET, remoteOffset, array, index, count, completion);
    }

    /**
     * A put, a fence, and an atomic add of {@code addend} to the 64-bit word at {@code signalOffset} of {@code signal},
     * accepted or refused as one. Whoever sees the sum sees the data. {@code signal} is this region, or another of the
     * same endpoint; the completion is the put's.
     */
    public Outcome tryPutWithSignal(
            long remoteOffset,
            MemorySegment data,
            long dataOffset,
            long length,
            RemoteRegion signal,
            long signalOffset,
            long addend,
            Completion completion) {
        return fastPath.putWithSignal(
                remoteOffset, data, null, dataOffset, length, signal.fastPath, signalOffset, addend, completion);
    }

    /** A put with signal from a region, in place where the transport can. */
    public Outcome tryPutWithSignal(
            long remoteOffset,
            Region data,
            long dataOffset,
            long length,
            RemoteRegion signal,
            long signalOffset,
            long addend,
            Completion completion) {
        return fastPath.putWithSignal(
                remoteOffset,
                data.segment(),
                data.local,
                dataOffset,
                length,
                signal.fastPath,
                signalOffset,
                addend,
                completion);
    }

    /** Changes the 64-bit word at an offset that is a multiple of 8. */
    public Outcome tryAtomicLong(AtomicOp op, long remoteOffset, long operand) {
        return fastPath.atomic(op.operation, Long.BYTES, remoteOffset, operand, 0, null);
    }

    /** Changes the 32-bit word at an offset that is a multiple of 4. */
    public Outcome tryAtomicInt(AtomicOp op, long remoteOffset, int operand) {
        return fastPath.atomic(op.operation, Integer.BYTES, remoteOffset, operand, 0, null);
    }

    /** Changes a 64-bit word, and fetches what it held. */
    public Outcome tryAtomicLong(AtomicOp op, long remoteOffset, long operand, Fetch result) {
        return fastPath.atomic(op.operation, Long.BYTES, remoteOffset, operand, 0, given(result));
    }

    /** Changes a 32-bit word, and fetches what it held. */
    public Outcome tryAtomicInt(AtomicOp op, long remoteOffset, int operand, Fetch result) {
        return fastPath.atomic(op.operation, Integer.BYTES, remoteOffset, operand, 0, given(result));
    }

    /** Sets a 64-bit word to {@code value} if it holds {@code expected}, and fetches what it held. */
    public Outcome tryCompareAndSwapLong(long remoteOffset, long expected, long value, Fetch result) {
        return fastPath.atomic(Operation.COMPARE_AND_SWAP, Long.BYTES, remoteOffset, value, expected, given(result));
    }

    /** Sets a 32-bit word to {@code value} if it holds {@code expected}, and fetches what it held. */
    public Outcome tryCompareAndSwapInt(long remoteOffset, int expected, int value, Fetch result) {
        return fastPath.atomic(Operation.COMPARE_AND_SWAP, Integer.BYTES, remoteOffset, value, expected, given(result));
    }

    private static FetchResult given(Fetch fetch) {
        FetchResult result = Objects.requireNonNull(fetch, "result").result;
        result.checkIdle();
        return result;
    }

    /**
     * Lets go of the region, without waiting. What it has accepted still takes effect, and then progress tells the
     * owner. A second call does nothing.
     */
    @Override
    public void close() {
        if (!imported.isStopped()) {
            Lease lease = guard.enter();
            try {
                fastPath.close();
            } finally {
                lease.exit();
            }
        }
    }

    @Override
    public String toString() {
        return imported.toString();
    }
}
