package io.jbtl.spi;

import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.Peer;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The one-sided half of an endpoint, made on first use. It joins the parts, and gives them their turns and their end.
 */
final class Channel {
    /** The most pieces that one operation or answer sends in one turn, so that other endpoints get theirs. */
    static final int PIECES_PER_TURN = 64;

    final Context context;
    final Endpoint endpoint;
    final Peer peer;
    final Link link;
    final int provider;
    final Traffic traffic;

    /** The most bytes in one of the layer's messages, in whole words. */
    final int capacity;

    final Carriers carriers;
    final FenceQueue queue;
    final Outbox outbox = new Outbox(this);
    final Holds holds = new Holds(this);
    final Attachments attachments = new Attachments(this);
    final HeldLink heldLink = new HeldLink(this);

    /** Whether a direct operation may go at once. */
    boolean clear = true;

    /** Whether the context's progress visits it. */
    boolean active;

    /** What the parts have done since the last turn. */
    int work;

    private final Ordering ordering = new Ordering();
    private final Responder responder = new Responder(this);
    private @Nullable Stage stage;
    private @Nullable BtlException end;
    private boolean lossTold;

    Channel(Context context, Endpoint endpoint, Peer peer, Link link, int provider, Traffic traffic) {
        this.context = context;
        this.endpoint = endpoint;
        this.peer = peer;
        this.link = link;
        this.provider = provider;
        this.traffic = traffic;
        this.capacity = link.limits().capacity() & -Long.BYTES;
        this.carriers = new Carriers(this, ordering);
        this.queue = new FenceQueue(this, ordering, carriers);
    }

    Stage stage() {
        if (stage == null) {
            stage = new Stage(link.limits().eagerLimit());
        }
        return stage;
    }

    /** Returns whether {@code count} more operations, one of them with {@code completion}, may be accepted. */
    boolean hasRoom(int count, @Nullable Completion completion) {
        return queue.hasRoom(count) && (completion == null || context.callbacks.hasRoom());
    }

    Op newOp(Op.Kind kind, @Nullable Completion completion) {
        return context.oneSided.newOp(kind, completion);
    }

    Op newSend(int tag, long header, int length, @Nullable Completion completion) {
        Op op = newOp(Op.Kind.SEND, completion);
        op.code = tag;
        op.value = header;
        op.length = length;
        return op;
    }

    /** Accepts a message that is read later, behind a fence or in place, or refuses. */
    boolean trySend(
            int tag,
            long header,
            MemorySegment data,
            @Nullable Region region,
            long offset,
            int length,
            Completion completion) {
        if (!hasRoom(1, completion)) {
            return false;
        }
        Op.checkAccessible(data);
        if (region != null) {
            region.beginUse();
        }
        Op op = newSend(tag, header, length, completion);
        op.segment = data;
        op.region = region;
        op.position = offset;
        if (queue.holdsSends()) {
            submit(op);
            return true;
        }
        boolean accepted = carriers.tryIssue(op);
        if (!accepted) {
            op.completion = null;
            context.callbacks.withdraw();
        }
        drop(op);
        activate();
        return accepted;
    }

    void submit(Op op) {
        queue.add(op);
        queue.issue();
        changed();
        context.idler.reset();
    }

    void fence() {
        if (isQuiet()) {
            VarHandle.releaseFence();
        } else {
            queue.fence();
            refresh();
        }
    }

    /** Returns whether all that was issued has taken effect, so that a fence has only the processor to tell. */
    boolean isQuiet() {
        return clear && ordering.unconfirmed() == 0 && !endpoint.mayHaveSent();
    }

    /** Returns whether a flush of the context concerns it. What a peer's end lost fails one flush, not every one. */
    boolean needsFlush() {
        boolean needed = queue.needsFlush() && !lossTold;
        lossTold = end != null;
        return needed;
    }

    /** The link's fast path counts nothing for a fence, so the fence asks. */
    void noteSends() {
        if (endpoint.mayHaveSent()) {
            ordering.use(Ordering.SENDS);
        }
    }

    /** Gives up one reference to an operation. The last one ends it. */
    void drop(Op op) {
        if (--op.references == 0) {
            if (op.error != null
                    && op.completion == null
                    && op.fetch == null
                    && op.whole == null
                    && op.kind != Op.Kind.RELEASE) {
                queue.noteFault(op.error);
            }
            context.oneSided.finish(op);
        }
    }

    /** Takes one of the layer's own messages, which came through {@code via}. */
    void receive(int tag, long header, MemorySegment data, long at, int length, int via) {
        if (end != null) {
            return;
        }
        switch (tag) {
            case Wire.PUT -> responder.put(header, data, at, length);
            case Wire.GET -> responder.get(header, data, at, length);
            case Wire.ATOMIC -> responder.atomic(header, data, at, length);
            case Wire.CONFIRM -> responder.confirm();
            case Wire.DATA -> carriers.emulator.onData(data, at, length);
            case Wire.VALUE -> carriers.emulator.onValue(header);
            case Wire.FAULT -> carriers.emulator.onFault();
            default -> receiveControl(tag, header, data.asSlice(at, length).toArray(ValueLayout.JAVA_BYTE), via);
        }
    }

    private void receiveControl(int tag, long handle, byte[] payload, int via) {
        Wire.require(tag >= Wire.ATTACH && tag <= Wire.RELEASE, "a message of an unknown kind");
        activate();
        switch (tag) {
            case Wire.ATTACH -> holds.attach(handle, payload, via);
            case Wire.RELEASE -> holds.release(handle);
            default -> attachments.receive(tag, handle, payload);
        }
    }

    /** Gives each part a turn, and returns a count of the work done. */
    int progress() {
        carriers.natives.retire();
        responder.progress();
        outbox.progress();
        queue.issue();
        queue.finishFlushes();
        if (end != null) {
            windUp(end);
        }
        attachments.progress();
        if (!endpoint.hasFailed()) { // A failure has a report of its own.
            queue.tellFault();
        }
        refresh();
        int done = work;
        work = 0;
        return done;
    }

    private void windUp(BtlException cause) {
        carriers.emulator.failAll(cause);
        queue.failAll(cause);
        responder.clear();
        outbox.clear();
        holds.dismissAll();
        if (carriers.natives.open() == 0) {
            attachments.letGoOfAll(cause);
            carriers.natives.close();
        }
    }

    /** Returns whether only a message from the peer or a call of the user's can give it work. */
    boolean isIdle() {
        return queue.isIdle()
                && carriers.natives.open() == 0
                && responder.isIdle()
                && outbox.size() == 0
                && attachments.isIdle()
                && (end == null || carriers.emulator.open() == 0);
    }

    /** Returns whether closing now would lose nothing. */
    boolean isSettled() {
        return isIdle() && carriers.emulator.open() == 0;
    }

    void changed() {
        refresh();
        if (!isIdle()) {
            activate();
        }
    }

    private void refresh() {
        clear = end == null && queue.isClear();
        if (!clear && queue.holdsSends()) {
            endpoint.shut();
        }
    }

    void activate() {
        if (!active) {
            context.oneSided.activate(this);
        }
    }

    boolean hasEnded() {
        return end != null;
    }

    /** Takes the endpoint's terminal error. This may come in the middle of any step, so the next turn acts on it. */
    void end(BtlException cause) {
        if (end == null) {
            end = cause;
            clear = false;
            activate();
        }
    }

    /** Treats the peer as failed, since nothing can be ordered after a lost operation. Returns the terminal error. */
    BtlException fail(BtlException cause) {
        if (end == null && context.peers.fail(peer.rank(), String.valueOf(cause.getMessage()))) {
            traffic.peerFailures++;
        }
        return Objects.requireNonNullElse(end, cause);
    }

    /** Ends what is left, after the workers have closed. */
    void close(BtlException cause) {
        end(cause);
        carriers.natives.failAll(cause);
        progress();
    }

    @Override
    public String toString() {
        return peer + " has " + queue + ", " + (carriers.natives.open() + carriers.emulator.open())
                + " pieces in flight and " + outbox.size() + " messages about regions unsent";
    }
}
