package io.jbtl.mpi.p2p;

import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.internal.Counter;
import io.jbtl.mpi.p2p.protocol.EagerChannel;
import io.jbtl.mpi.p2p.protocol.MessageHeaders;
import io.jbtl.mpi.p2p.protocol.QueuedMessage;
import io.jbtl.mpi.p2p.rendezvous.OutboundStaging;
import io.jbtl.mpi.p2p.rendezvous.RdmaRegions;
import io.jbtl.mpi.progress.ProgressEngine;
import io.jbtl.mpi.request.AbstractRequest;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Claim;
import io.jbtl.spi.Completion;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A send that could not leave at once: it waits for room, or goes by rendezvous. It may be started again when done. */
public final class SendRequest extends AbstractRequest implements QueuedMessage, Completion {
    private enum Stage {
        QUEUED,
        /** The first fragments of a long eager message have left. */
        LONG_EAGER,
        AWAITING_CTS,
        CANCELLING,
        STREAMING,
        STREAMED
    }

    private @Nullable EagerChannel channel;
    private TypedBuffer data = TypedBuffer.EMPTY;
    private Stage stage = Stage.QUEUED;
    private long address;
    private long offset;
    private long length;
    private long position;
    private boolean synchronous;
    private boolean fromRegion;
    private int id;
    private int completionsDue;
    private @Nullable BtlException problem;
    private @Nullable TypedBuffer ownBuffer;
    private @Nullable StallWatch stallWatch;

    public SendRequest(ProgressEngine engine) {
        super(engine);
    }

    public void start(
            EagerChannel channel, long address, TypedBuffer data, long offset, long length, boolean synchronous) {
        restart();
        this.channel = channel;
        this.address = address;
        this.data = data;
        this.offset = offset;
        this.length = length;
        this.synchronous = synchronous;
        stage = Stage.QUEUED;
        position = 0;
        fromRegion = false;
        problem = null;
        channel.submit(this);
    }

    public TypedBuffer data() {
        return data;
    }

    public boolean uses(EagerChannel other) {
        return channel == other;
    }

    /** Returns a buffer for the caller to aim at its memory. It is cleared when the send ends. */
    TypedBuffer ownBuffer() {
        if (ownBuffer == null) {
            ownBuffer = new TypedBuffer();
        }
        return ownBuffer;
    }

    long unsentBytes() {
        return Math.max(0, length - position);
    }

    /** Copies what has not left yet, so that the caller's memory is free. */
    void continueFromCopy() {
        if (fromRegion) {
            throw new IllegalStateException("the receiver may be reading this memory");
        }
        TypedBuffer copy = TypedBuffer.allocate(unsentBytes());
        copy.take(0, data, offset + position, unsentBytes());
        releaseData();
        data = copy;
        offset = -position;
    }

    /** Returns a goal that holds once the send has ended, or its channel has not moved for {@code nanos}. */
    BooleanSupplier endOrStall(long nanos) {
        if (stallWatch == null) {
            stallWatch = new StallWatch();
        }
        stallWatch.patience = nanos;
        stallWatch.moves = -1;
        return stallWatch;
    }

    private final class StallWatch implements BooleanSupplier {
        long patience;
        long moves;
        long movedAt;

        @Override
        public boolean getAsBoolean() {
            long now = System.nanoTime();
            if (moves != channel().moves) {
                moves = channel().moves;
                movedAt = now;
            }
            return isDone() || now - movedAt > patience;
        }
    }

    public int tag() {
        return MessageHeaders.tag(address);
    }

    public long length() {
        return length;
    }

    public EagerChannel channel() {
        return Objects.requireNonNull(channel);
    }

    @Override
    public boolean emit() {
        EagerChannel to = channel();
        try {
            if (stage == Stage.LONG_EAGER) {
                return sendMore(to);
            } else if (synchronous || !to.isEagerSize(length) || !to.hasCreditFor(length)) {
                return requestToSend(to);
            } else if (length <= to.eagerLimit) {
                return to.trySendEager(address, data, offset, (int) length);
            }
            // An array cannot become unreadable halfway, and a segment may lie in a region that the peer can read.
            return data.isInArray() ? beginLongEager(to) && sendMore(to) : requestToSend(to);
        } catch (IllegalStateException | WrongThreadException e) {
            problem = unreadable(e);
            return true;
        }
    }

    private boolean beginLongEager(EagerChannel to) {
        int head = (to.eagerLimit - MessageHeaders.LONG_EAGER_BYTES) & -Long.BYTES;
        Claim claim = to.endpoint.tryClaim(MessageHeaders.LONG_EAGER, address, MessageHeaders.LONG_EAGER_BYTES + head);
        if (claim == null) {
            return false;
        }
        data.commit(claim.putLong(0, length), MessageHeaders.LONG_EAGER_BYTES, offset, head);
        to.addCredit(-length - MessageHeaders.EAGER_OVERHEAD);
        to.moves++;
        to.underWay++;
        position = head;
        stage = Stage.LONG_EAGER;
        return true;
    }

    private boolean sendMore(EagerChannel to) {
        while (position < length) {
            if (sendFragment(to, MessageHeaders.MORE) == 0) {
                return false;
            }
            to.moves++;
        }
        return true;
    }

    /** The first bytes go with the RTS, which keeps the receiver busy while its CTS travels. */
    private boolean requestToSend(EagerChannel to) {
        RdmaRegions.Entry region = length > to.eagerLimit ? engine.rdmaRegions.holding(data) : null;
        if (region != null && !to.tryAnnounce(region)) {
            return false;
        }
        int room = Math.min(to.endpoint.rndvEagerLimit(), to.eagerLimit - MessageHeaders.RTS_BYTES);
        int head = (int) Math.min(length, room & -Long.BYTES);
        if (region != null || head > to.credit() || (!synchronous && length <= to.eagerLimit)) {
            head = 0;
        }
        long firstWord = length < Long.BYTES ? 0 : data.wordAt(offset);
        Claim claim = to.endpoint.tryClaim(MessageHeaders.RTS, address, MessageHeaders.RTS_BYTES + head);
        if (claim == null) {
            return false;
        }
        id = engine.rendezvousSends.nextId();
        claim.putLong(MessageHeaders.RTS_LENGTH, length)
                .putLong(
                        MessageHeaders.RTS_IDS, MessageHeaders.ids(region == null ? RdmaRegions.NONE : region.id(), id))
                .putLong(
                        MessageHeaders.RTS_REGION_OFFSET,
                        region == null ? 0 : data.address() + offset - region.address())
                .putLong(MessageHeaders.RTS_FIRST_WORD, firstWord);
        data.commit(claim, MessageHeaders.RTS_BYTES, offset, head);
        engine.rendezvousSends.add(this);
        engine.counters.add(
                synchronous || length > to.eagerLimit ? Counter.RENDEZVOUS_SENDS : Counter.SENDS_WITHOUT_CREDIT, 1);
        to.addCredit(-head);
        to.underWay++;
        position = head;
        fromRegion = region != null;
        stage = Stage.AWAITING_CTS;
        return true;
    }

    @Override
    public void emitted() {
        if (stage == Stage.QUEUED) {
            conclude();
        } else if (stage == Stage.LONG_EAGER) {
            streamed();
        }
    }

    /** The receiver has matched the RTS, and wants this much of the message. */
    public void accepted(long wanted) {
        length = Math.clamp(wanted, 0, length);
        if (position >= length) {
            conclude();
        } else {
            stage = Stage.STREAMING;
            channel().stream(this);
        }
    }

    public void refused(long reason) {
        if (stage == Stage.CANCELLING) {
            release();
            finishCancelled();
        } else if (reason != MessageHeaders.UNWANTED) {
            fail(CommContext.poisoned(channel().rank, reason));
        } else {
            fail(new BtlException("rank " + channel().rank + " closed the team without receiving a message of " + length
                    + " bytes with tag " + MessageHeaders.tag(address)));
        }
    }

    /** Sends the next fragment, and returns its size, or 0 under back-pressure. */
    public int pump() {
        EagerChannel to = channel();
        OutboundStaging staging = to.outboundStaging;
        if (problem == null) {
            try {
                if (staging == null || !staging.takes(length - position)) {
                    return sendFragment(to, MessageHeaders.DATA);
                }
                staging.fill(data, offset + position, length - position);
            } catch (IllegalStateException | WrongThreadException e) {
                problem = unreadable(e);
            }
        }
        if (staging != null && (problem == null || staging.isBusy())) {
            int bytes = staging.advance();
            position += bytes;
            return bytes;
        }
        if (!to.tryControl(MessageHeaders.ABORT, 0, 0)) {
            return 0;
        }
        position = length;
        return Long.BYTES;
    }

    private int sendFragment(EagerChannel to, int tag) {
        int limit = data.needsClaims() ? to.eagerLimit : to.endpoint.maxSendSize();
        // Whole cache lines keep both copies aligned.
        int size = (int) Math.min(length - position, limit < 64 ? limit : limit & -64);
        if (size <= to.eagerLimit) {
            if (!data.trySend(to.endpoint, tag, 0, offset + position, size)) {
                return 0;
            }
        } else if (data.trySend(to.endpoint, tag, offset + position, size, this)) {
            completionsDue++;
        } else {
            return 0;
        }
        position += size;
        return size;
    }

    public boolean isPumped() {
        return position == length;
    }

    /** The channel has sent the last fragment. */
    public void streamed() {
        stage = Stage.STREAMED;
        if (completionsDue == 0) {
            conclude();
        }
    }

    @Override
    public void onComplete(@Nullable BtlException error) {
        if (problem == null) {
            problem = error;
        }
        if (--completionsDue == 0 && stage == Stage.STREAMED) {
            conclude();
        }
    }

    @Override
    public void fail(BtlException cause) {
        problem = cause;
        if (completionsDue == 0) {
            conclude();
        } else {
            stage = Stage.STREAMED;
        }
    }

    @Override
    public void withdraw() {
        if (stage == Stage.QUEUED) {
            channel().dequeue(this);
            release();
            finishCancelled();
        } else if (stage == Stage.AWAITING_CTS) {
            stage = Stage.CANCELLING;
            channel().control(MessageHeaders.CANCEL, address, id);
        }
    }

    private void conclude() {
        release();
        finish(problem);
    }

    private void release() {
        if (stage != Stage.QUEUED) {
            channel().underWay--;
        }
        releaseData();
    }

    private void releaseData() {
        data = TypedBuffer.EMPTY;
        if (ownBuffer != null) {
            ownBuffer.clear();
        }
    }

    private static BtlException unreadable(RuntimeException e) {
        return new BtlException("the span of a send must stay readable until the send is done: " + e, e);
    }
}
