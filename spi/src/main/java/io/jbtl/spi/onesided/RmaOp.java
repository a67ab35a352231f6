package io.jbtl.spi.onesided;

import io.jbtl.memory.ArrayBytes;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Completion;
import io.jbtl.spi.fence.StagingBuffer;
import io.jbtl.spi.region.LocalRegion;
import io.jbtl.spi.region.RegionImport;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A put, get, atomic, fenced send or flush that could not be done at once. A context keeps a pool of them. */
public final class RmaOp {
    public enum Kind {
        PUT,
        GET,
        ATOMIC,
        SEND,
        FLUSH,
        /** A flush, after which an imported region is released. */
        RELEASE
    }

    public Kind kind = Kind.FLUSH;

    /** A {@link RmaProtocol#code}, or the tag of a send. */
    public int code;

    public @Nullable RegionImport remote;

    public long offset;
    public long length;

    /** How many of the bytes have been issued. */
    long issued;

    /** An atomic's operand and then its result, or the header of a send. */
    public long value;

    long expected;

    /** The local buffer is this array, or else {@link #segment}. */
    public @Nullable Object array;

    public MemorySegment segment = MemorySegment.NULL;

    /** The byte offset in the array or the segment. */
    public long position;

    /** The region that holds the segment, if any. The operation keeps it open. */
    public @Nullable LocalRegion region;

    /** The staging buffer that holds the segment, if any. */
    public @Nullable StagingBuffer staging;

    @Nullable
    Completion completion;

    @Nullable
    FetchResult fetch;

    public @Nullable BtlException error;

    /** The flush of a whole context that this flush is a part of. */
    @Nullable
    RmaOp whole;

    /** Whether a fence follows it. */
    public boolean endsEpoch;

    /** Whether the next operation is its signal, which must not be given if this one fails. */
    public boolean signalled;

    /** It ends when nothing refers to it: no queue, no piece in flight, no part. */
    int references;

    public RmaOp target(RegionImport remote, int code, long offset, long length) {
        this.remote = remote;
        this.code = code;
        this.offset = offset;
        this.length = length;
        return this;
    }

    public RegionImport remote() {
        return Objects.requireNonNull(remote);
    }

    public void fail(BtlException cause) {
        if (error == null) {
            error = cause;
        }
    }

    /** Copies bytes of the local buffer out, or fails the operation. */
    public boolean read(long from, MemorySegment target, long at, int bytes) {
        try {
            if (array == null) {
                MemorySegment.copy(segment, position + from, target, at, bytes);
            } else {
                ArrayBytes.toSegment(array, position + from, target, at, bytes);
            }
            return true;
        } catch (IllegalStateException | WrongThreadException e) {
            lostBuffer(e);
            return false;
        }
    }

    /** Copies bytes into the local buffer, or fails the operation. */
    public void write(MemorySegment source, long at, long to, int bytes) {
        try {
            if (array == null) {
                MemorySegment.copy(source, at, segment, position + to, bytes);
            } else {
                ArrayBytes.fromSegment(source, at, array, position + to, bytes);
            }
        } catch (IllegalStateException | WrongThreadException e) {
            lostBuffer(e);
        }
    }

    /** Checks the buffer when the operation is accepted, so that misuse throws at the call. */
    static void checkAccessible(MemorySegment buffer) {
        if (!buffer.scope().isAlive()) {
            throw new IllegalStateException("the buffer's arena is closed");
        }
        if (!buffer.isAccessibleBy(Thread.currentThread())) {
            throw new WrongThreadException("the buffer's arena is confined to another thread");
        }
    }

    void lostBuffer(RuntimeException cause) {
        fail(new BtlException(
                "an operation lost its buffer (" + cause.getMessage() + "): until the completion, keep the arena open"
                        + " and accessible to the thread that makes progress",
                cause));
    }

    public void clear() {
        remote = null;
        issued = 0;
        length = 0;
        array = null;
        segment = MemorySegment.NULL;
        region = null;
        staging = null;
        completion = null;
        fetch = null;
        error = null;
        whole = null;
        endsEpoch = false;
        signalled = false;
    }
}
