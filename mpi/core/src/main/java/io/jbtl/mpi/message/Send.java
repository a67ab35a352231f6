package io.jbtl.mpi.message;

import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.internal.Counter;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Claim;
import io.jbtl.spi.Completion;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A send that could not leave at once: it waits for room, or goes by rendezvous. It may be started again when done. */
public final class Send extends Operation implements Outgoing, Completion {
    private enum Stage {
        QUEUED,
        OFFERED,
        WITHDRAWING,
        STREAMING,
        STREAMED
    }

    private @Nullable Channel channel;
    private TypedBuffer data = TypedBuffer.EMPTY;
    private Stage stage = Stage.QUEUED;
    private long address;
    private long offset;
    private long length;
    private long position;
    private boolean synchronous;
    private int id;
    private int completionsDue;
    private @Nullable BtlException problem;

    public Send(Engine engine) {
        super(engine);
    }

    void start(Channel channel, long address, TypedBuffer data, long offset, long length, boolean synchronous) {
        restart();
        this.channel = channel;
        this.address = address;
        this.data = data;
        this.offset = offset;
        this.length = length;
        this.synchronous = synchronous;
        stage = Stage.QUEUED;
        problem = null;
        channel.submit(this);
    }

    TypedBuffer data() {
        return data;
    }

    boolean uses(Channel other) {
        return channel == other;
    }

    private Channel channel() {
        return Objects.requireNonNull(channel);
    }

    @Override
    public boolean emit() {
        Channel to = channel();
        try {
            boolean eager = !synchronous && to.isEager(length);
            return eager ? to.trySendEager(address, data, offset, (int) length) : offer(to);
        } catch (IllegalStateException | WrongThreadException e) {
            problem = unreadable(e);
            return true;
        }
    }

    /** The first bytes go with the offer, which keeps the receiver busy while its answer travels. */
    private boolean offer(Channel to) {
        Exposed.Entry region = length > to.eagerLimit ? engine.exposed.holding(data) : null;
        if (region != null && !to.tryAnnounce(region)) {
            return false;
        }
        int room = Math.min(to.endpoint.rndvEagerLimit(), to.eagerLimit - Wire.OFFER_BYTES);
        int head = (int) Math.min(length, room & -Long.BYTES);
        if (region != null || head > to.credit() || (!synchronous && length <= to.eagerLimit)) {
            head = 0;
        }
        long firstWord = length < Long.BYTES ? 0 : data.wordAt(offset);
        Claim claim = to.endpoint.tryClaim(Wire.OFFER, address, Wire.OFFER_BYTES + head);
        if (claim == null) {
            return false;
        }
        id = engine.offers.nextId();
        claim.putLong(Wire.OFFER_LENGTH, length)
                .putLong(Wire.OFFER_IDS, Wire.ids(region == null ? Exposed.NONE : region.id(), id))
                .putLong(Wire.OFFER_REGION_OFFSET, region == null ? 0 : data.address() + offset - region.address())
                .putLong(Wire.OFFER_FIRST_WORD, firstWord);
        data.commit(claim, Wire.OFFER_BYTES, offset, head);
        engine.offers.add(this);
        engine.counters.add(
                synchronous || length > to.eagerLimit ? Counter.RENDEZVOUS_SENDS : Counter.SENDS_WITHOUT_CREDIT, 1);
        to.addCredit(-head);
        to.offered++;
        position = head;
        stage = Stage.OFFERED;
        return true;
    }

    @Override
    public void emitted() {
        if (stage == Stage.QUEUED) {
            conclude();
        }
    }

    /** The receiver has matched the offer, and wants this much of the message. */
    void accepted(long wanted) {
        length = Math.clamp(wanted, 0, length);
        if (position >= length) {
            conclude();
        } else {
            stage = Stage.STREAMING;
            channel().stream(this);
        }
    }

    void refused(long reason) {
        if (stage == Stage.WITHDRAWING) {
            release();
            finishCancelled();
        } else if (reason != Wire.UNWANTED) {
            fail(Group.poisoned(channel().rank, reason));
        } else {
            fail(new BtlException("rank " + channel().rank + " closed the team without receiving a message of " + length
                    + " bytes with tag " + Wire.tag(address)));
        }
    }

    /** Sends the next fragment, and returns its size, or 0 under back-pressure. */
    int pump() {
        Channel to = channel();
        if (problem == null) {
            try {
                return sendFragment(to);
            } catch (IllegalStateException | WrongThreadException e) {
                problem = unreadable(e);
            }
        }
        if (!to.tryControl(Wire.ABORT, 0, 0)) {
            return 0;
        }
        position = length;
        return Long.BYTES;
    }

    private int sendFragment(Channel to) {
        int limit = data.needsClaims() ? to.eagerLimit : to.endpoint.maxSendSize();
        // Whole cache lines keep both copies aligned.
        int size = (int) Math.min(length - position, limit < 64 ? limit : limit & -64);
        if (size <= to.eagerLimit) {
            if (!data.trySend(to.endpoint, Wire.DATA, 0, offset + position, size)) {
                return 0;
            }
        } else if (data.trySend(to.endpoint, Wire.DATA, offset + position, size, this)) {
            completionsDue++;
        } else {
            return 0;
        }
        position += size;
        return size;
    }

    boolean isPumped() {
        return position == length;
    }

    /** The channel has sent the last fragment. */
    void streamed() {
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
    protected void withdraw() {
        if (stage == Stage.QUEUED) {
            channel().dequeue(this);
            release();
            finishCancelled();
        } else if (stage == Stage.OFFERED) {
            stage = Stage.WITHDRAWING;
            channel().control(Wire.WITHDRAW, address, id);
        }
    }

    private void conclude() {
        release();
        finish(problem);
    }

    private void release() {
        if (stage != Stage.QUEUED) {
            channel().offered--;
        }
        data = TypedBuffer.EMPTY;
    }

    private static BtlException unreadable(RuntimeException e) {
        return new BtlException("the span of a send must stay readable until the send is done: " + e, e);
    }
}
