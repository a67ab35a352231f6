package io.jbtl.spi.progress;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.Completion;
import io.jbtl.spi.PeerException;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The completions, peer failures and errors of a context, kept until progress may hand them to the user. */
public final class CompletionQueue {
    /** The most operations that may await their completion in one context. */
    public static final int MAX_OUTSTANDING = 4096;

    private static final int MAX_SUPPRESSED = 16;

    private final @Nullable Completion[] completions = new Completion[MAX_OUTSTANDING];
    private final @Nullable BtlException[] results = new BtlException[MAX_OUTSTANDING];
    private final ArrayDeque<PeerException> failures = new ArrayDeque<>();
    private final ArrayDeque<Runnable> deferred = new ArrayDeque<>();
    private final ContextEngine context;
    private @Nullable Consumer<PeerException> failureHandler;
    private @Nullable BtlException error;
    private int moreErrors;
    private int outstanding;
    private int head;
    private int tail;
    private @Nullable Throwable undescribed;

    /** Whether progress has anything to run or to throw. */
    boolean pending;

    CompletionQueue(ContextEngine context) {
        this.context = context;
    }

    public boolean hasFailureHandler() {
        return failureHandler != null;
    }

    public void onPeerFailure(@Nullable Consumer<PeerException> handler) {
        failureHandler = handler;
    }

    /** Returns whether one more operation with a completion may be accepted. */
    public boolean hasRoom() {
        return outstanding < MAX_OUTSTANDING;
    }

    /** Counts an accepted operation, which must be {@link #complete}d once. */
    public void expect() {
        outstanding++;
    }

    /** Takes {@link #expect} back, for an operation that was refused after all. */
    public void withdraw() {
        outstanding--;
    }

    public void complete(Completion completion, @Nullable BtlException result) {
        int slot = tail++ & (MAX_OUTSTANDING - 1);
        completions[slot] = completion;
        results[slot] = result;
        pending = true;
    }

    public void peerFailed(PeerException failure) {
        failures.add(failure);
        pending = true;
    }

    /** Defers an internal task to the end of progress, when no provider is in the middle of a call. */
    public void later(Runnable task) {
        deferred.add(task);
        pending = true;
    }

    /** Keeps an error for progress to throw. */
    public void report(BtlException problem) {
        if (error == null) {
            error = problem;
        } else if (!error.equals(problem) && ++moreErrors <= MAX_SUPPRESSED) {
            error.addSuppressed(problem);
        }
        pending = true;
    }

    /** Keeps what a callback threw, when the heap has no room to describe it. Progress describes the first such. */
    public void reportWithoutAllocating(Throwable thrown) {
        if (undescribed == null) {
            undescribed = thrown;
        }
        pending = true;
    }

    private void reportThrown(String callback, Throwable thrown) {
        try {
            report(new BtlException(callback + " threw " + thrown, thrown));
        } catch (Throwable _) {
            reportWithoutAllocating(thrown);
        }
    }

    /** Runs what was due when it was called, so that a completion that starts an operation cannot make it loop for ever. */
    public int run() {
        int count = tail - head;
        for (int i = 0; i < count; i++) {
            completeNext();
        }
        for (PeerException failure; (failure = failures.poll()) != null; count++) {
            announce(failure);
        }
        for (Runnable task; (task = deferred.poll()) != null; count++) {
            task.run();
        }
        pending = head != tail || !failures.isEmpty() || error != null || undescribed != null;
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
            reportThrown("a completion", e);
        }
        context.discardForgottenClaim();
    }

    private void announce(PeerException failure) {
        if (failureHandler == null) {
            report(failure);
            return;
        }
        try {
            failureHandler.accept(failure);
        } catch (Throwable e) {
            reportThrown("the handler of peer failures", e);
        }
        context.discardForgottenClaim();
    }

    /** Returns the errors so far as one exception, and forgets them. */
    @Nullable
    BtlException takeError() {
        if (undescribed != null) {
            report(new BtlException(
                    "a handler or completion threw " + undescribed.getClass().getName(), undescribed));
            undescribed = null;
        }
        BtlException first = error;
        if (first != null && moreErrors > MAX_SUPPRESSED) {
            first.addSuppressed(new BtlException("and " + (moreErrors - MAX_SUPPRESSED) + " more errors"));
        }
        error = null;
        moreErrors = 0;
        return first;
    }
}
