package io.jbtl.spi;

import java.util.ArrayDeque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The completions and errors that a context owes its user, kept until progress may run them. */
final class Callbacks {
    /** The most operations that may await their completion in one context. */
    static final int MAX_OUTSTANDING = 4096;

    private static final int MAX_SUPPRESSED = 16;

    private final @Nullable Completion[] completions = new Completion[MAX_OUTSTANDING];
    private final @Nullable BtlException[] results = new BtlException[MAX_OUTSTANDING];
    private final ArrayDeque<PeerException> failures = new ArrayDeque<>();
    private final ArrayDeque<Runnable> chores = new ArrayDeque<>();
    private final Runnable discardClaim;
    private @Nullable Consumer<PeerException> failureHandler;
    private @Nullable BtlException error;
    private int moreErrors;
    private int outstanding;
    private int head;
    private int tail;
    private boolean pending;

    /** {@code discardClaim} ends a claim that a callback left open, and reports that. */
    Callbacks(Runnable discardClaim) {
        this.discardClaim = discardClaim;
    }

    boolean hasFailureHandler() {
        return failureHandler != null;
    }

    void onPeerFailure(@Nullable Consumer<PeerException> handler) {
        failureHandler = handler;
    }

    /** Returns whether one more operation with a completion may be accepted. */
    boolean hasRoom() {
        return outstanding < MAX_OUTSTANDING;
    }

    /** Counts an accepted operation, which must be {@link #complete}d once. */
    void expect() {
        outstanding++;
    }

    /** Takes {@link #expect} back, for an operation that was refused after all. */
    void withdraw() {
        outstanding--;
    }

    void complete(Completion completion, @Nullable BtlException result) {
        int slot = tail++ & (MAX_OUTSTANDING - 1);
        completions[slot] = completion;
        results[slot] = result;
        pending = true;
    }

    void peerFailed(PeerException failure) {
        failures.add(failure);
        pending = true;
    }

    /** Keeps a step of the layer's own for progress, where no provider is in the middle of a call. */
    void later(Runnable chore) {
        chores.add(chore);
        pending = true;
    }

    /** Keeps an error for progress to throw. */
    void report(BtlException problem) {
        if (error == null) {
            error = problem;
        } else if (!error.equals(problem) && ++moreErrors <= MAX_SUPPRESSED) {
            error.addSuppressed(problem);
        }
        pending = true;
    }

    boolean isPending() {
        return pending;
    }

    /** Runs what was due when it was called, so that a completion that starts an operation cannot keep it for ever. */
    int run() {
        int count = tail - head;
        for (int i = 0; i < count; i++) {
            completeNext();
        }
        for (PeerException failure; (failure = failures.poll()) != null; count++) {
            announce(failure);
        }
        for (Runnable chore; (chore = chores.poll()) != null; count++) {
            chore.run();
        }
        pending = head != tail || !failures.isEmpty() || error != null;
        return count;
    }

    private void completeNext() {
        int slot = head++ & (MAX_OUTSTANDING - 1);
        Completion completion = completions[slot];
        BtlException result = results[slot];
        completions[slot] = null;
        results[slot] = null;
        outstanding--;
        try {
            if (completion != null) {
                completion.onComplete(result);
            }
        } catch (Throwable e) {
            report(new BtlException("a completion threw " + e, e));
        }
        discardClaim.run();
    }

    private void announce(PeerException failure) {
        if (failureHandler == null) {
            report(failure);
            return;
        }
        try {
            failureHandler.accept(failure);
        } catch (Throwable e) {
            report(new BtlException("the handler of peer failures threw " + e, e));
        }
        discardClaim.run();
    }

    /** Returns the errors so far as one exception, and forgets them. */
    @Nullable
    BtlException takeError() {
        BtlException first = error;
        if (first != null && moreErrors > MAX_SUPPRESSED) {
            first.addSuppressed(new BtlException("and " + (moreErrors - MAX_SUPPRESSED) + " more errors"));
        }
        error = null;
        moreErrors = 0;
        return first;
    }
}
