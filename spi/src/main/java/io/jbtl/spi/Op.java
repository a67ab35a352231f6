package io.jbtl.spi;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An accepted operation that could not be done on the spot. A context keeps a pool of them. */
final class Op {
    enum Kind {
        PUT,
        GET,
        ATOMIC,
        SEND,
        FLUSH,
        /** A flush, after which the layer lets go of an attachment. */
        RELEASE
    }

    Kind kind = Kind.FLUSH;

    /** A {@link Wire#code}, or the tag of a send. */
    int code;

    @Nullable
    Attachment remote;

    long offset;
    long length;

    /** How many of the bytes have been issued. */
    long issued;

    /** An atomic's operand and then its result, or the header of a send. */
    long value;

    long expected;

    /** The local buffer is this array, or else {@link #segment}. */
    @Nullable
    Object array;

    MemorySegment segment = MemorySegment.NULL;

    /** An index into the array, or an offset into the segment. */
    long position;

    /** The region that the segment is, which the operation keeps open. */
    @Nullable
    Region region;

    /** The stage that the segment is. */
    @Nullable
    Stage stage;

    @Nullable
    Completion completion;

    @Nullable
    Fetch fetch;

    @Nullable
    BtlException error;

    /** The flush of a whole context that this flush is a part of. */
    @Nullable
    Op whole;

    /** Whether a fence follows it. */
    boolean endsEpoch;

    /** Whether the next operation is its signal, which must not be given if this one fails. */
    boolean signalled;

    /** It ends when nothing refers to it: no queue, no piece in flight, no part. */
    int references;

    Op aim(Attachment remote, int code, long offset, long length) {
        this.remote = remote;
        this.code = code;
        this.offset = offset;
        this.length = length;
        return this;
    }

    Attachment remote() {
        return Objects.requireNonNull(remote);
    }

    void fail(BtlException cause) {
        if (error == null) {
            error = cause;
        }
    }

    /** Copies bytes of the local buffer out, or fails the operation. {@code from} is a multiple of 8. */
    boolean read(long from, MemorySegment target, long at, int bytes) {
        try {
            if (array == null) {
                MemorySegment.copy(segment, position + from, target, at, bytes);
            } else {
                ValueLayout layout = ArrayCopies.layoutOf(array);
                ArrayCopies.write(array, index(from, layout), (int) (bytes / layout.byteSize()), layout, target, at);
            }
            return true;
        } catch (IllegalStateException | WrongThreadException e) {
            lostBuffer(e);
            return false;
        }
    }

    /** Copies bytes into the local buffer, or fails the operation. {@code to} is a multiple of 8. */
    void write(MemorySegment source, long at, long to, int bytes) {
        try {
            if (array == null) {
                MemorySegment.copy(source, at, segment, position + to, bytes);
            } else {
                ValueLayout layout = ArrayCopies.layoutOf(array);
                ArrayCopies.read(source, at, layout, array, index(to, layout), (int) (bytes / layout.byteSize()));
            }
        } catch (IllegalStateException | WrongThreadException e) {
            lostBuffer(e);
        }
    }

    private int index(long bytes, ValueLayout layout) {
        return (int) (position + bytes / layout.byteSize());
    }

    /** Throws now what a later copy would. */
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

    void clear() {
        remote = null;
        issued = 0;
        length = 0;
        array = null;
        segment = MemorySegment.NULL;
        region = null;
        stage = null;
        completion = null;
        fetch = null;
        error = null;
        whole = null;
        endsEpoch = false;
        signalled = false;
    }
}
