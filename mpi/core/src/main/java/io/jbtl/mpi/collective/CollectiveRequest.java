package io.jbtl.mpi.collective;

import io.jbtl.mpi.Op;
import io.jbtl.mpi.TruncationException;
import io.jbtl.mpi.datatype.DataSink;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.internal.Counter;
import io.jbtl.mpi.p2p.CollectiveTags;
import io.jbtl.mpi.p2p.CommContext;
import io.jbtl.mpi.p2p.ReceiveRequest;
import io.jbtl.mpi.p2p.SendRequest;
import io.jbtl.mpi.p2p.UnpackException;
import io.jbtl.mpi.request.AbstractRequest;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.PeerException;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link CollectiveSchedule}, and may run another when that is done. After a fault it still goes through every round, and
 * sends poison in place of data: so each member that waits for it fails too, and the next collective finds no stray
 * message. A member that is gone, or sizes that disagree, leave no such order, and revoke the team's collectives.
 */
public final class CollectiveRequest extends AbstractRequest {
    /** More scratch memory than this is not kept for the next collective. */
    private static final long KEPT_TEMP_BYTES = 4 << 20;

    private final CommContext group;
    private final ReductionSink reducer = new ReductionSink();
    private final Runnable advance = this::advance;
    private final Runnable messageEnded = this::messageEnded;
    private SendRequest[] sends = {};
    private ReceiveRequest[] receives = {};
    private CollectiveSchedule.Step[] steps = {};
    private TypedBuffer in = TypedBuffer.EMPTY;
    private TypedBuffer out = TypedBuffer.EMPTY;
    private TypedBuffer temp = TypedBuffer.EMPTY;
    private @Nullable IntUnaryOperator tagByPeer;
    private @Nullable BtlException problem;
    private int tag;
    private int nextStep;
    private int sendCount;
    private int receiveCount;
    private int pending;
    private boolean waiting;
    private boolean blocks;

    public CollectiveRequest(CommContext group) {
        super(group.engine);
        this.group = group;
    }

    /** Gives the messages with each peer their own tag. */
    public void useTags(IntUnaryOperator tagByPeer) {
        this.tagByPeer = tagByPeer;
    }

    boolean isRunning() {
        return nextStep < steps.length;
    }

    /** Starts a plan. The caller is inside the gate. */
    public void start(CollectiveSchedule plan, int tag, TypedBuffer in, TypedBuffer out, @Nullable Op op) {
        if (temp.bytes() < plan.tempBytes()) {
            temp = TypedBuffer.allocate(plan.tempBytes());
        }
        if (op != null) {
            reducer.prepare(op, in.type(), in.bytes());
        }
        restart();
        this.steps = plan.steps();
        this.tag = tag;
        this.in = in;
        this.out = out;
        blocks = tag == CollectiveTags.BLOCKING;
        nextStep = 0;
        problem = group.queues.refusal(tag);
        group.queues.retain();
        advance();
    }

    /** Fails the members that wait for this rank in a plan that it will not run. */
    public void renounce(CollectiveSchedule plan, BtlException cause) {
        for (CollectiveSchedule.Step step : plan.steps()) {
            if (step.kind() == CollectiveSchedule.Kind.SEND) {
                group.poison(step.peer(), tag(step.peer()), cause);
            }
        }
    }

    private void advance() {
        for (; nextStep < steps.length; nextStep++) {
            CollectiveSchedule.Step step = steps[nextStep];
            if (step.kind() != CollectiveSchedule.Kind.AWAIT) {
                attempt(step);
            } else if (pending == 0) {
                endRound();
            } else {
                waiting = true;
                blocks = false; // The rest runs in progress.
                return;
            }
        }
        in = TypedBuffer.EMPTY;
        out = TypedBuffer.EMPTY;
        reducer.forget();
        if (temp.bytes() > KEPT_TEMP_BYTES) {
            temp = TypedBuffer.EMPTY;
        }
        group.queues.release();
        finish(problem);
    }

    private void attempt(CollectiveSchedule.Step step) {
        try {
            perform(step);
        } catch (BtlException unreachable) {
            problem = unreachable;
        }
    }

    private void perform(CollectiveSchedule.Step step) {
        BufferRange from = step.from();
        BufferRange to = step.to();
        switch (step.kind()) {
            case SEND -> send(step.peer(), from);
            case RECEIVE -> receive(step.peer(), memory(to), to.offset(), to.bytes());
            case COPY -> copy(from, to);
            default -> {
                boolean theirsFirst = step.kind() == CollectiveSchedule.Kind.COMBINE_THEIRS_FIRST;
                reducer.begin(memory(from), from.offset(), memory(to), to.offset(), to.bytes(), theirsFirst);
                receive(step.peer(), reducer, 0, to.bytes());
            }
        }
    }

    private TypedBuffer memory(BufferRange area) {
        return area.buffer() == BufferRange.Buffer.IN ? in : area.buffer() == BufferRange.Buffer.OUT ? out : temp;
    }

    private int tag(int peer) {
        return tagByPeer == null ? tag : tagByPeer.applyAsInt(peer);
    }

    private void send(int peer, BufferRange from) {
        try {
            if (problem == null && !group.trySend(peer, tag(peer), memory(from), from.offset(), from.bytes())) {
                sendSlowly(peer, from);
            }
        } catch (IllegalStateException | WrongThreadException e) {
            spoil(e);
        }
        if (problem != null) {
            group.poison(peer, tag(peer), problem);
        }
    }

    private void sendSlowly(int peer, BufferRange from) {
        if (sendCount == sends.length) {
            sends = grown(sends, () -> new SendRequest(engine));
        }
        SendRequest send = sends[sendCount++];
        group.start(send, peer, tag(peer), memory(from), from.offset(), from.bytes(), false);
        track(send);
    }

    private void receive(int peer, DataSink sink, long offset, long bytes) {
        if (blocks
                && pending == 0
                && problem == null
                && steps[nextStep + 1].kind() == CollectiveSchedule.Kind.AWAIT
                && receiveSoon(peer, sink, offset, bytes)) {
            return;
        }
        if (receiveCount == receives.length) {
            receives = grown(receives, () -> new ReceiveRequest(engine));
        }
        ReceiveRequest receive = receives[receiveCount++];
        group.start(receive, peer, tag(peer), sink, offset, problem == null ? bytes : 0);
        track(receive);
    }

    private boolean receiveSoon(int peer, DataSink sink, long offset, long bytes) {
        try {
            return group.receiveSoon(peer, tag(peer), sink, offset, bytes, bytes) >= 0;
        } catch (UnpackException e) {
            problem = e;
            return true;
        }
    }

    private static <T> T[] grown(T[] pool, Supplier<T> maker) {
        T[] larger = Arrays.copyOf(pool, pool.length * 2 + 1);
        for (int i = pool.length; i < larger.length; i++) {
            larger[i] = maker.get();
        }
        return larger;
    }

    private void copy(BufferRange from, BufferRange to) {
        try {
            if (problem == null) {
                memory(to).take(to.offset(), memory(from), from.offset(), from.bytes());
            }
        } catch (IllegalStateException | WrongThreadException e) {
            spoil(e);
        }
    }

    private void spoil(RuntimeException e) {
        problem = new BtlException("the spans of a collective must stay usable until it is done: " + e, e);
    }

    private void track(AbstractRequest message) {
        if (!message.isDone()) {
            pending++;
            message.listen(messageEnded);
        }
    }

    private void messageEnded() {
        if (--pending == 0 && waiting) {
            waiting = false;
            engine.defer(advance);
        }
    }

    private void endRound() {
        for (int i = 0; i < receiveCount && problem == null; i++) {
            ReceiveRequest receive = receives[i];
            problem = receive.error();
            if (problem instanceof TruncationException || (problem == null && receive.length() != receive.room())) {
                problem = mismatch(receive);
                group.revoke(tag(group.rank), problem);
            }
        }
        for (int i = 0; i < sendCount && problem == null; i++) {
            problem = sends[i].error();
        }
        if (problem instanceof PeerException) {
            group.revoke(tag(group.rank), problem);
        }
        receiveCount = 0;
        sendCount = 0;
        engine.counters.add(Counter.COLLECTIVE_ROUNDS, 1);
    }

    private static BtlException mismatch(ReceiveRequest receive) {
        return new BtlException("rank " + receive.status().source() + " of the team sent " + receive.length()
                + " bytes where this rank expected " + receive.room()
                + ": all members must call the same collectives, with sizes that agree");
    }
}
