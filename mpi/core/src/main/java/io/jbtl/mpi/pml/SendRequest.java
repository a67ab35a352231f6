package io.jbtl.mpi.pml;

import io.jbtl.mpi.datatype.TypeMap;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.internal.Counter;
import io.jbtl.mpi.internal.DiagnosisOptions;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Claim;
import io.jbtl.spi.Completion;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A send that could not leave inline: it is packed, waits for room, takes several fragments or goes by rendezvous. One object is the
 * entry in its channel's queues and the state of the transfer. It may be started again when it is done.
 */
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

    /** What the send takes of its {@link BufferedSends}' room, or 0 while the program's own buffer is in use. */
    long bufferedBytes;

    /** Whether that is room of {@code Mpi.attachBuffer}. */
    boolean attached;

    /** Whether it is a {@link Loan} only to save a copy, and could have gone eagerly. */
    boolean lentForEager;

    /** Whether it is a send of the program's own. */
    boolean interruptible;

    private @Nullable Channel channel;
    private TypedBuffer data = TypedBuffer.EMPTY;
    private Stage stage = Stage.QUEUED;
    private long address;
    private int typeCode;
    private long offset;
    private long length;
    private long position;
    private boolean synchronous;
    private boolean fromRegion;
    private int id;
    private int completionsDue;
    private @Nullable BtlException problem;
    private @Nullable TypedBuffer ownBuffer;
    private @Nullable Loan loan;

    public SendRequest(ProgressEngine engine) {
        super(engine);
    }

    /** Returns the request's own buffer, aimed at a caller's items, which it checks. It is cleared when the send ends. */
    TypedBuffer wrap(Object memory, long index, long count, TypeMap type) {
        if (ownBuffer == null) {
            ownBuffer = new TypedBuffer();
        }
        ownBuffer.wrap(memory, index, count, type);
        return engine.checkSpan(ownBuffer, false);
    }

    void start(Channel channel, long address, TypedBuffer data, long offset, long length, boolean synchronous) {
        begin();
        this.channel = channel;
        this.address = address;
        this.data = data;
        this.offset = offset;
        this.length = length;
        this.synchronous = synchronous;
        typeCode = data.type().code();
        stage = Stage.QUEUED;
        position = 0;
        fromRegion = false;
        lentForEager = false;
        problem = null;
        if (DiagnosisOptions.ANY) {
            engine.observer.sent(channel, address, length, this);
        }
        channel.submit(this);
    }

    public TypedBuffer data() {
        return data;
    }

    public int tag() {
        return MessageHeaders.tag(address);
    }

    public long length() {
        return length;
    }

    public Channel channel() {
        return Objects.requireNonNull(channel);
    }

    long unsentBytes() {
        return Math.max(0, length - position);
    }

    /** Returns whether the receiver may be reading the memory itself, so that no copy can take its place. */
    boolean isFromRegion() {
        return fromRegion;
    }

    /** Copies what has not left yet, so that the caller's memory is free. */
    void continueFrom(TypedBuffer copy) {
        Loan lent = loan;
        if (lent != null && !endLoan()) {
            position = length;
        }
        copy.take(0, data, offset + position, unsentBytes());
        releaseData();
        data = copy;
        offset = -position;
        if (lent != null && position == 0) {
            loan = lent;
            lent.offer(copy, 0);
        }
    }

    /** Returns false if the receiver has copied the data. Either way it no longer reads it. */
    private boolean endLoan() {
        Loan lent = loan;
        loan = null;
        return lent == null || lent.recall();
    }

    @Override
    public void releaseSpan() {
        if (isDone()) {
            return;
        }
        engine.lock.enter();
        try {
            if (!isDone() && !fromRegion && unsentBytes() != 0) {
                continueFrom(TypedBuffer.allocate(unsentBytes()));
            }
        } catch (OutOfMemoryError noCopy) {
            // The caller is about to reuse the span, so the send must end before this returns or throws.
            withdraw();
            join();
            if (isCancelled()) {
                throw noCopy;
            }
        } finally {
            engine.lock.exit();
        }
    }

    @Override
    public boolean emit() {
        Channel to = channel();
        try {
            if (stage == Stage.LONG_EAGER) {
                return sendMore(to);
            } else if (synchronous || !to.isEagerSize(length) || !to.hasCreditFor(length)) {
                return requestToSend(to);
            } else if (length <= to.eagerLimit) {
                return sendWhole(to);
            }
            // A collective's send is not lent, since nothing would take it over if its receiver were late.
            lentForEager = tag() >= 0 && engine.bufferedSends.holdsLittle() && canLend(to);
            // A receiver cannot give up half an eager message, and it reads a region faster itself.
            if (lentForEager || data.canBeClosed()) {
                return requestToSend(to);
            }
            return beginLongEager(to) && sendMore(to);
        } catch (IllegalStateException | WrongThreadException e) {
            problem = unreadable(e);
            return true;
        }
    }

    private boolean canLend(Channel to) {
        return length > to.eagerLimit && !data.canBeClosed() && to.peerLoans() != null;
    }

    private boolean sendWhole(Channel to) {
        boolean sent = data.trySend(to.endpoint, MessageHeaders.EAGER + typeCode, address, offset, (int) length);
        if (sent) {
            to.credit -= length + MessageHeaders.EAGER_OVERHEAD;
        }
        return sent;
    }

    private boolean beginLongEager(Channel to) {
        int head = (to.eagerLimit - MessageHeaders.LONG_EAGER_BYTES) & -Long.BYTES;
        Claim claim = to.endpoint.tryClaim(MessageHeaders.LONG_EAGER, address, MessageHeaders.LONG_EAGER_BYTES + head);
        if (claim == null) {
            return false;
        }
        claim.putLong(0, MessageHeaders.envelope(length, typeCode));
        data.commit(claim, MessageHeaders.LONG_EAGER_BYTES, offset, head);
        to.credit -= length + MessageHeaders.EAGER_OVERHEAD;
        to.moves++;
        to.underWay++;
        position = head;
        stage = Stage.LONG_EAGER;
        return true;
    }

    private boolean sendMore(Channel to) {
        while (position < length) {
            if (sendFragment(to, MessageHeaders.MORE) == 0) {
                return false;
            }
            to.moves++;
        }
        return true;
    }

    /** The first bytes go with the request to send (RTS), which keeps the receiver busy while its clear-to-send (CTS) travels. */
    private boolean requestToSend(Channel to) {
        RdmaRegions.Entry region = length > to.eagerLimit ? engine.rdmaRegions.holding(data) : null;
        if (region != null && !to.tryAnnounce(region)) {
            return false;
        }
        boolean starved = !synchronous && to.isEagerSize(length) && !to.hasCreditFor(length);
        boolean lends = region == null && canLend(to);
        int room = Math.min(to.endpoint.rndvEagerLimit(), to.eagerLimit - MessageHeaders.RTS_BYTES);
        int head = (int) Math.min(length, room & -Long.BYTES);
        if (region != null || lends || head > to.credit || starved) {
            head = 0;
        }
        long firstWord = length < Long.BYTES ? 0 : data.wordAt(offset);
        Claim claim = to.endpoint.tryClaim(MessageHeaders.RTS, address, MessageHeaders.RTS_BYTES + head);
        if (claim == null) {
            return false;
        }
        id = engine.rendezvousSends.nextId();
        int regionId = region == null ? RdmaRegions.NONE : region.id();
        long place = region == null ? 0 : data.address() + offset - region.address();
        if (lends) {
            Loan lent = engine.loans.forSend(id);
            regionId = MessageHeaders.LENT;
            place = lent.renew();
            lent.offer(data, offset);
            loan = lent;
        }
        claim.putLong(0, MessageHeaders.envelope(length, typeCode) | (starved ? MessageHeaders.STARVED : 0))
                .putLong(MessageHeaders.RTS_IDS, MessageHeaders.ids(regionId, id))
                .putLong(MessageHeaders.RTS_REGION_OFFSET, place)
                .putLong(MessageHeaders.RTS_FIRST_WORD, firstWord);
        data.commit(claim, MessageHeaders.RTS_BYTES, offset, head);
        engine.rendezvousSends.add(this);
        engine.counters.add(starved ? Counter.SENDS_WITHOUT_CREDIT : Counter.RENDEZVOUS_SENDS, 1);
        to.credit -= head;
        to.underWay++;
        position = head;
        fromRegion = region != null;
        stage = Stage.AWAITING_CTS;
        return true;
    }

    @Override
    public void emitted() {
        if (stage == Stage.QUEUED) {
            conclude(false);
        } else if (stage == Stage.LONG_EAGER) {
            streamed();
        }
    }

    /** The receiver has matched the RTS, and wants this much of the message. */
    void accepted(long wanted) {
        var _ = endLoan();
        problem = null; // A receive was posted after all, though the peer's program has ended.
        length = Math.clamp(wanted, 0, length);
        if (position >= length) {
            conclude(false);
        } else {
            stage = Stage.STREAMING;
            channel().stream(this);
        }
    }

    void refused(long reason) {
        if (stage == Stage.CANCELLING) {
            conclude(problem == null);
        } else if (reason != MessageHeaders.UNWANTED) {
            fail(MessageHeaders.blamed(channel().rank, reason));
        } else {
            fail(new BtlException("rank " + channel().rank + " closed the team without receiving a message of " + length
                    + " bytes with tag " + tag()));
        }
    }

    /** Sends the next fragment, and returns its size, or 0 under back-pressure. */
    int pump() {
        Channel to = channel();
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

    private int sendFragment(Channel to, int tag) {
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

    /** The channel has sent the last fragment. */
    void streamed() {
        stage = Stage.STREAMED;
        if (completionsDue == 0) {
            conclude(false);
        }
    }

    @Override
    public void onComplete(@Nullable BtlException error) {
        if (problem == null) {
            problem = error;
        }
        if (--completionsDue == 0 && stage == Stage.STREAMED) {
            conclude(false);
        }
    }

    @Override
    public void fail(BtlException cause) {
        problem = cause;
        if (completionsDue == 0) {
            conclude(false);
        } else {
            stage = Stage.STREAMED;
        }
    }

    @Override
    void withdraw() {
        if (stage == Stage.QUEUED) {
            channel().dequeue(this);
            conclude(true);
        } else if (stage == Stage.AWAITING_CTS) {
            stage = Stage.CANCELLING;
            channel().control(MessageHeaders.CANCEL, address, id);
        }
    }

    @Override
    boolean isInterruptible() {
        return interruptible;
    }

    @Override
    public boolean isHopeless() {
        return !getAsBoolean() && stage == Stage.AWAITING_CTS && channel().whyProgramHasEnded() != null;
    }

    /** The peer may have left a receive posted, so this asks it to drop the RTS, and fails only if it does. */
    @Override
    public void giveUp() {
        problem = channel().whyProgramHasEnded();
        withdraw();
    }

    private void conclude(boolean cancelled) {
        var _ = endLoan();
        if (stage != Stage.QUEUED) {
            channel().underWay--;
        }
        TypedBuffer sent = data;
        releaseData();
        if (cancelled) {
            finishCancelled();
        } else {
            finish(problem);
        }
        if (bufferedBytes != 0) {
            engine.bufferedSends.ended(this, sent);
        }
    }

    void releaseData() {
        data = TypedBuffer.EMPTY;
        if (ownBuffer != null) {
            ownBuffer.clear();
        }
    }

    private static BtlException unreadable(RuntimeException e) {
        return new BtlException("the span of a send must stay readable until the send is done: " + e, e);
    }
}
