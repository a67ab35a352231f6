package io.jbtl.mpi.pml;

import io.jbtl.mpi.Span;
import io.jbtl.mpi.Status;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.TruncationException;
import io.jbtl.mpi.datatype.DataSink;
import io.jbtl.mpi.datatype.ElementType;
import io.jbtl.mpi.datatype.TypeMap;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.internal.Counter;
import io.jbtl.mpi.internal.DiagnosisOptions;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Fragment;
import java.lang.reflect.Array;
import java.util.Objects;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A receive or a probe, from its posting to its last byte. One object is the entry in the posted queue, then the clear-to-send (CTS) of
 * a rendezvous in its channel's queue, and then the state of the transfer. It may be aimed and started again when it is done.
 */
public final class ReceiveRequest extends AbstractRequest implements QueuedMessage, Completion {
    /** The bucket that it waits in, or null once it has matched. */
    @Nullable
    MatchBucket bucket;

    /** Its place among the team's posted receives, which decides between one with a wildcard and one without. */
    long order;

    /** Whether a call waits for it and for nothing else. */
    boolean blocks;

    /** The source in the world, and the tag: as asked for and, once it has matched, as found. */
    public int source;

    public int tag;

    /** The same source as a rank of the team. */
    private int member;

    private @Nullable CommContext comm;

    /** Where the bytes go: to plain elements of an array, or else to a sink. A probe has neither, nor has a receive that is done. */
    private @Nullable Object array;

    private @Nullable DataSink sink;
    private long offset;
    private long capacity;

    /** The matched message's length and type, as {@link MessageHeaders#envelope} packs them, or -1. */
    private long envelope = -1;

    private long firstWord;
    private boolean announced;
    private @Nullable LongFunction<Span> allocator;
    private @Nullable TypedBuffer ownBuffer;

    // The state of a rendezvous.
    private @Nullable Channel channel;
    private int sendId;
    private long wanted;
    private long position;
    private boolean cleared;

    public ReceiveRequest(ProgressEngine engine) {
        super(engine);
    }

    /** Aims it at a caller's items, and checks them. */
    ReceiveRequest into(Object memory, long index, long count, TypeMap type) {
        long bytes = type.plainBytes(memory, index, count);
        if (bytes < 0) {
            if (ownBuffer == null) {
                ownBuffer = new TypedBuffer();
            }
            ownBuffer.wrap(memory, index, count, type);
            return into(engine.checkSpan(ownBuffer, true), 0, ownBuffer.bytes());
        }
        array = memory;
        offset = index << type.plainShift;
        capacity = bytes;
        return this;
    }

    /** Aims it at {@code bytes} of a sink. One that has not been aimed is a probe. */
    public ReceiveRequest into(DataSink target, long at, long bytes) {
        sink = target;
        offset = at;
        capacity = bytes;
        return this;
    }

    /** Has it ask for its span when it knows the message's size. */
    ReceiveRequest into(LongFunction<Span> room) {
        allocator = room;
        return into(TypedBuffer.EMPTY, 0, 0);
    }

    @SuppressWarnings("ReferenceEquality") // It only saves a store, which would cost a write barrier for each message.
    void begin(CommContext comm, int member, int source, int tag, boolean blocks) {
        begin();
        if (this.comm != comm) {
            this.comm = comm;
        }
        this.member = member;
        this.source = source;
        this.tag = tag;
        this.blocks = blocks;
        envelope = -1;
        firstWord = 0;
        announced = false;
    }

    /** Ends a receive from {@link Team#PROC_NULL}. */
    void receiveNothing() {
        tag = Team.ANY_TAG;
        envelope = 0;
        end(null);
    }

    public CommContext comm() {
        return Objects.requireNonNull(comm);
    }

    public boolean isProbe() {
        return array == null && sink == null;
    }

    /** Returns the type of the elements that a pending receive asks for, which is that of bytes if any will do. */
    public ElementType elementType() {
        ElementType ofArray = array == null ? null : ElementType.ofArray(array);
        return ofArray != null ? ofArray : sink instanceof TypedBuffer span ? span.type() : ElementType.BYTE;
    }

    boolean isFrom(Channel channel) {
        return source == channel.rank && comm().level == channel.level;
    }

    boolean isFromAnyOf(int rank) {
        return source == Team.ANY_SOURCE && comm().ranks.rankOf(rank) >= 0;
    }

    /** Returns the size of the message as it was sent. */
    public long length() {
        return MessageHeaders.length(envelope);
    }

    public long capacity() {
        return capacity;
    }

    /** Returns whether only the message's length has come, from {@link CommContext#announce}. */
    public boolean isAnnounced() {
        return announced;
    }

    /** Notes the message that it has matched, and returns how many of its bytes fit. */
    long match(int from, int foundTag, long found) {
        if (source != from) {
            source = from;
            member = comm().ranks.rankOf(from);
        }
        tag = foundTag;
        envelope = found;
        if (allocator != null) {
            allocate(allocator);
        }
        if (DiagnosisOptions.ANY && !isProbe()) {
            engine.observer.matched(this);
        }
        engine.busyNotices.received();
        return Math.min(MessageHeaders.length(found), capacity);
    }

    private void allocate(LongFunction<Span> room) {
        try {
            TypedBuffer span = engine.checkSpan(room.apply(length()), true);
            into(span, 0, span.bytes());
        } catch (RuntimeException | Error e) {
            setError(new UnpackException(e));
        }
    }

    /** Ends a probe. */
    void probed(int from, int foundTag, long found, long word) {
        match(from, foundTag, found);
        firstWord = word;
        end(null);
    }

    /** Ends it with one of the two notes that stand for a collective's message. */
    void takeNote(int kind, int from, int foundTag, long word) {
        if (kind == MessageHeaders.POISON) {
            end(MessageHeaders.blamed(from, word));
        } else {
            match(from, foundTag, MessageHeaders.length(word));
            announced = true;
            complete();
        }
    }

    /** Takes the message's bytes from {@code start} on, as far as they fit. After a fault the rest is still taken, and dropped. */
    void take(long start, Fragment from, int at, int length) {
        int bytes = (int) Math.min(length, capacity - start);
        try {
            if (bytes > 0 && array != null) {
                from.getBytes(at, array, offset + start, bytes);
            } else if (bytes > 0 && sink != null && error() == null) {
                sink.take(offset + start, from, at, bytes);
            }
        } catch (RuntimeException | Error e) {
            setError(new UnpackException(e));
        }
    }

    /** Does the same from contiguous memory. */
    void take(long start, TypedBuffer from, long at, long length) {
        long bytes = Math.min(length, capacity - start);
        try {
            if (bytes > 0 && array != null) {
                from.copyToArray(at, array, offset + start, bytes);
            } else if (bytes > 0 && sink != null && error() == null) {
                sink.take(offset + start, from, at, bytes);
            }
        } catch (RuntimeException | Error e) {
            setError(new UnpackException(e));
        }
    }

    /**
     * Answers the request to send (RTS) that it has matched. It reads the data itself where that takes fewer copies than fragments,
     * which take two, and then asks for none of it. Otherwise its CTS asks for the data. The caller then stores the {@code head} bytes that
     * came with the RTS, while the CTS travels, and calls {@link #advance}.
     */
    void answer(Channel from, long ids, long regionOffset, int head) {
        channel = from;
        sendId = MessageHeaders.sendId(ids);
        wanted = Math.min(length(), capacity);
        position = 0;
        cleared = false;
        if (MessageHeaders.regionId(ids) == MessageHeaders.LENT && head == 0 && borrow(from, regionOffset)) {
            wanted = 0;
            from.submit(this);
            return;
        }
        RdmaPeerRegion remote = head == 0 ? from.remote(MessageHeaders.regionId(ids)) : null;
        if (remote == null || !remote.isReadable(regionOffset, wanted) || !read(remote, regionOffset, from)) {
            from.inboundStaging().expect(wanted - head);
            from.submit(this);
        }
    }

    /** Copies the data from the sender's own buffer, and returns false if the sender has recalled it. */
    private boolean borrow(Channel from, long serial) {
        Loans loans = from.peerLoans();
        Loan loan = loans == null ? null : loans.find(sendId);
        DataSink target = array != null ? wholeOf(array) : Objects.requireNonNull(sink);
        if (loan == null || error() != null || !loan.accept(serial)) {
            return false;
        }
        try {
            loan.copyTo(target, offset, wanted, from, sendId);
        } catch (RuntimeException | Error e) {
            setError(new UnpackException(e));
        }
        engine.counters.add(Counter.DIRECT_RECEIVES, 1);
        return true;
    }

    /** Returns the request's own buffer, aimed at all of an array. It stays so until the receive ends. */
    private TypedBuffer wholeOf(Object elements) {
        if (ownBuffer == null) {
            ownBuffer = new TypedBuffer();
        }
        ownBuffer.wrap(elements, 0, Array.getLength(elements), elementType().datatype());
        sink = ownBuffer;
        return ownBuffer;
    }

    private boolean read(RdmaPeerRegion remote, long regionOffset, Channel from) {
        TypedBuffer mapping = remote.mapping();
        if (mapping != null) {
            from.reads++;
            take(0, mapping, regionOffset, wanted);
            onComplete(null);
            return true;
        }
        if (wanted == 0 || !(sink instanceof TypedBuffer target)) {
            return false;
        }
        RdmaRegions.Entry local = engine.rdmaRegions.holding(target);
        if (local == null) {
            return false;
        }
        long at = target.address() + offset - local.address();
        try {
            boolean started = !remote.region
                    .tryGet(regionOffset, local.region(), at, wanted, this)
                    .shouldRetry();
            from.reads += started ? 1 : 0;
            return started;
        } catch (BtlException | IllegalStateException gone) {
            return false;
        }
    }

    /** The read has ended. If it failed, fragments carry the data, or report what is wrong. */
    @Override
    public void onComplete(@Nullable BtlException error) {
        if (error == null) {
            engine.counters.add(Counter.RDMA_RECEIVES, 1);
            wanted = 0;
        }
        channel().reads--;
        channel().submit(this);
    }

    private Channel channel() {
        return Objects.requireNonNull(channel);
    }

    @Override
    public boolean emit() {
        return channel().tryControl(MessageHeaders.CTS, sendId, wanted);
    }

    /** A receive ends only once its CTS has left, or the sender would wait for this rank's next call. */
    @Override
    public void emitted() {
        cleared = true;
        if (position == wanted) {
            complete();
        } else {
            channel().incoming.add(this);
        }
    }

    /** Returns how many bytes of the rendezvous are yet to come. */
    long remaining() {
        return wanted - position;
    }

    /** Takes the next fragment of the rendezvous. */
    void takeNext(Fragment fragment) {
        take(position, fragment, 0, fragment.length());
        advance(fragment.length());
    }

    /** Takes its next bytes from a staging area. */
    void takeNext(TypedBuffer area, long at, long bytes) {
        engine.counters.add(Counter.STAGED_CHUNKS, 1);
        take(position, area, at, bytes);
        advance(bytes);
    }

    /** Notes that more bytes of the rendezvous have been stored. */
    void advance(long bytes) {
        position += Math.min(bytes, remaining());
        if (cleared && position == wanted && !getAsBoolean()) {
            channel().incoming.remove(this);
            complete();
        }
    }

    /** Ends it, now that all that fits has arrived. */
    void complete() {
        end(MessageHeaders.length(envelope) > capacity && error() == null ? truncation() : null);
    }

    private TruncationException truncation() {
        return new TruncationException("a message of " + length() + " bytes from rank " + member + " with tag " + tag
                + " does not fit in " + capacity + " bytes: receive into a larger buffer, or probe for the size first");
    }

    @Override
    public void fail(BtlException cause) {
        end(cause);
    }

    private void end(@Nullable BtlException cause) {
        releaseBuffer();
        finish(cause);
    }

    private void releaseBuffer() {
        array = null;
        if (sink != null) {
            sink = null;
            allocator = null;
            if (ownBuffer != null) {
                ownBuffer.clear();
            }
        }
    }

    @Override
    void withdraw() {
        if (bucket != null) {
            comm().queues.unpost(this);
            releaseBuffer();
            finishCancelled();
        }
    }

    @Override
    boolean isInterruptible() {
        return tag >= Team.ANY_TAG && comm().interruptible;
    }

    @Override
    public boolean isHopeless() {
        return bucket != null && whyHopeless() != null;
    }

    private @Nullable BtlException whyHopeless() {
        if (source != Team.ANY_SOURCE) {
            return comm().channel(member).whyProgramHasEnded();
        }
        // Asking every member connects to all of them, so a receive from any does that only once it has waited a while.
        BtlException cause = comm().queues.isOld(this) ? comm().whyNoSender(Channel::whyProgramHasEnded) : null;
        return cause != null && engine.threads.areStillBut(engine.lock.waitingThreads()) ? cause : null;
    }

    @Override
    public void giveUp() {
        BtlException cause = bucket == null ? null : whyHopeless();
        if (cause != null) {
            comm().queues.unpost(this);
            end(cause);
        }
    }

    @Override
    void describe(Status status) {
        if (envelope < 0) {
            super.describe(status);
        } else {
            MutableStatus.fill(
                    status, member, tag, MessageHeaders.length(envelope), MessageHeaders.typeCode(envelope), firstWord);
        }
    }
}
