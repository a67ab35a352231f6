package io.jbtl.spi;

import java.lang.invoke.VarHandle;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** A context's share of one-sided work: its channels, of which progress visits only those with work, and their pool. */
final class OneSided {
    final Regions regions;

    private final Context context;
    private final List<Channel> channels = new ArrayList<>();
    private final ArrayDeque<Channel> active = new ArrayDeque<>();
    private final ArrayDeque<Op> pool = new ArrayDeque<>();
    private final Queue<Hold> revoked = new ConcurrentLinkedQueue<>();
    private volatile boolean revoking;
    private boolean busy;

    OneSided(Context context, Regions regions) {
        this.context = context;
        this.regions = regions;
    }

    Channel add(Channel channel) {
        channels.add(channel);
        return channel;
    }

    void activate(Channel channel) {
        channel.active = true;
        active.add(channel);
        busy = true;
    }

    /** Any thread may call it. */
    void revokeLater(Hold hold) {
        revoked.add(hold);
        revoking = true;
        context.wakeUp();
    }

    boolean hasWork() {
        return busy || revoking;
    }

    int progress() {
        if (revoking) {
            revoking = false;
            for (Hold hold = revoked.poll(); hold != null; hold = revoked.poll()) {
                hold.channel.holds.revoke(hold);
            }
        }
        int work = 0;
        for (int turns = active.size(); turns > 0; turns--) {
            // It stays first until its turn is over, so that a provider's exception cannot lose it.
            Channel channel = active.element();
            boolean hadEnded = channel.hasEnded();
            work += channel.progress();
            active.remove();
            channel.active = !channel.isIdle() || hadEnded != channel.hasEnded();
            if (channel.active) {
                active.add(channel);
            }
        }
        busy = !active.isEmpty();
        return work;
    }

    Op newOp(Op.Kind kind, @Nullable Completion completion) {
        Op op = pool.isEmpty() ? new Op() : pool.pop();
        op.kind = kind;
        op.references = 1;
        if (completion != null) {
            op.completion = completion;
            context.callbacks.expect();
        }
        return op;
    }

    /** Gives back what an operation that has ended holds, and tells whoever waits for it. */
    void finish(Op op) {
        if (op.region != null) {
            op.region.endUse();
        }
        if (op.stage != null) {
            op.stage.release();
        }
        if (op.fetch != null && op.error != null) {
            op.fetch.fail(op.error);
        } else if (op.fetch != null) {
            op.fetch.succeed(op.length == Integer.BYTES ? (int) op.value : op.value);
        }
        if (op.completion != null) {
            context.callbacks.complete(op.completion, op.error);
        }
        if (op.whole != null) {
            endPart(op.whole, op.error);
        }
        op.clear();
        pool.push(op);
    }

    /** Flushes every endpoint that has something to flush. */
    void flush(Completion completion) {
        Op whole = newOp(Op.Kind.FLUSH, completion);
        for (int i = 0; i < channels.size(); i++) {
            Channel channel = channels.get(i);
            if (channel.needsFlush()) {
                Op part = newOp(Op.Kind.FLUSH, null);
                part.whole = whole;
                whole.references++;
                channel.submit(part);
            }
        }
        VarHandle.fullFence();
        endPart(whole, null);
    }

    private void endPart(Op whole, @Nullable BtlException error) {
        if (error != null) {
            whole.fail(error);
        }
        if (--whole.references == 0) {
            finish(whole);
        }
    }

    void beginClose() {
        RuntimeException cause = new IllegalStateException(context + " has closed, and with it its remote regions");
        channels.forEach(channel -> channel.attachments.releaseAll(cause));
    }

    /** Describes each endpoint that would lose something if the workers closed now. */
    List<String> unsettled() {
        return channels.stream()
                .filter(channel -> !channel.isSettled())
                .map(Channel::toString)
                .toList();
    }

    void finishClose() {
        BtlException cause = new BtlException(context + " closed before the operation had ended");
        channels.forEach(channel -> channel.close(cause));
    }
}
