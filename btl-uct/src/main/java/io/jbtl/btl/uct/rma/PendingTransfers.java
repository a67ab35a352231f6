package io.jbtl.btl.uct.rma;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Transfer;
import io.jbtl.uct.Ucs;
import io.jbtl.uct.UctCompletion;
import io.jbtl.uct.UctEp;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The operations that one context has in flight. To post one, pass {@link #completion} to UCT, and then its status to
 * {@link #track}. Only the thread that is in the context calls it.
 *
 * <p>An operation that fails breaks its link, and ends only when that has closed its endpoints. By then the link has
 * told the layer whether the peer failed or closed in order, which the error alone cannot tell.
 */
public final class PendingTransfers {
    /** The link that an operation belongs to. */
    public interface Origin {
        /** UCT needs progress to end an operation. */
        void inFlight();

        /** Such an operation has ended well. */
        default void landed() {}

        /** An operation failed, and its endpoint must close. */
        void broke(int status);
    }

    /** Something that goes on once operations have ended. */
    public interface Follower {
        /** Does what is due, and returns whether it needs further calls. */
        boolean advance();
    }

    private static final class Slot {
        final UctCompletion completion;

        @Nullable
        UctEp ep;

        @Nullable
        Origin origin;

        @Nullable
        Transfer transfer;

        int resultBytes;
        int failure = Ucs.OK;

        Slot(UctCompletion completion) {
            this.completion = completion;
        }

        long result() {
            return resultBytes == Integer.BYTES ? completion.result32() : completion.result64();
        }
    }

    private final ArrayDeque<Slot> free = new ArrayDeque<>();
    private final ArrayDeque<Slot> open = new ArrayDeque<>();
    private final List<Follower> followers = new ArrayList<>();
    private final MemorySegment sink = Arena.ofAuto().allocate(Long.BYTES);

    /** Returns the completion for the next operation. A context's UCT workers close together, so they can share it. */
    public UctCompletion completion(UctEp ep) {
        if (free.isEmpty()) {
            free.push(new Slot(ep.iface().worker().newCompletion()));
        }
        return free.element().completion;
    }

    /** Returns the address of a word that a get may write to, and that nobody reads. */
    long sink() {
        return sink.address();
    }

    /** Takes the status of an operation, and returns whether that was accepted. If so its transfer will end. */
    public boolean track(int status, UctEp ep, Origin origin, Transfer transfer) {
        return track(status, ep, origin, transfer, 0);
    }

    /** {@code resultBytes} is the width of what a fetching atomic leaves in the completion. */
    boolean track(int status, UctEp ep, Origin origin, Transfer transfer, int resultBytes) {
        if (status == Ucs.ERR_NO_RESOURCE) {
            return false;
        }
        Slot slot = free.element();
        slot.resultBytes = resultBytes;
        if (status == Ucs.OK) {
            transfer.end(slot.result(), null);
            return true;
        }
        slot.ep = ep;
        slot.origin = origin;
        slot.transfer = transfer;
        open.add(free.pop());
        if (status == Ucs.INPROGRESS) {
            origin.inFlight();
        } else {
            fail(slot, status);
        }
        return true;
    }

    public boolean isEmpty() {
        return open.isEmpty() && followers.isEmpty();
    }

    /** Has each {@link #progress} call a follower, until that needs no more. The caller adds it only once for that time. */
    public void follow(Follower follower) {
        followers.add(follower);
    }

    public boolean hasFollowers() {
        return !followers.isEmpty();
    }

    /** Ends the transfers that UCT has finished, and those whose endpoint has closed. Returns how many. */
    public int progress() {
        int before = open.size();
        for (int left = before; left > 0; left--) {
            Slot slot = open.remove();
            if (!tryEnd(slot)) {
                open.add(slot);
            }
        }
        int ended = before - open.size();
        for (int i = followers.size() - 1; i >= 0; i--) {
            if (!followers.get(i).advance()) {
                followers.remove(i);
            }
        }
        return ended;
    }

    private boolean tryEnd(Slot slot) {
        UctEp ep = Objects.requireNonNull(slot.ep);
        Transfer transfer = Objects.requireNonNull(slot.transfer);
        if (slot.failure == Ucs.OK && slot.completion.isDone()) {
            if (slot.completion.status() == Ucs.OK) {
                Objects.requireNonNull(slot.origin).landed();
                transfer.end(slot.result(), null);
                free.push(slot);
                return true;
            }
            fail(slot, slot.completion.status());
        }
        if (ep.state() != Ucs.ERR_CANCELED) {
            return false;
        }
        String why = Ucs.describe(slot.failure == Ucs.OK ? Ucs.ERR_CANCELED : slot.failure);
        transfer.end(0, new BtlException("an operation on " + ep.iface() + " ended with '" + why + "'"));
        return true; // The slot is not reused, since UCT may yet count its completion down.
    }

    private static void fail(Slot slot, int status) {
        slot.failure = status;
        Objects.requireNonNull(slot.origin).broke(status);
    }
}
