package io.jbtl.mpi;

import io.jbtl.mpi.pml.AbstractRequest;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.PeerException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * An operation that has started. Its spans are the library's until it is done. A request needs no release, and one
 * that nobody waits for still advances whenever its {@link Mpi} makes progress.
 *
 * <p>The {@link Threading} of its {@code Mpi} says which threads may use it.
 */
public sealed interface Request permits AbstractRequest, PersistentRequest, TeamRequest {
    /**
     * Waits until the operation is done or cancelled. Unless the core is {@link Mpi#openLenient lenient}, an interrupt does a {@link #cancel}. If that is
     * too late, the wait goes on.
     *
     * @throws OperationInterruptedException if an interrupt has withdrawn the operation
     * @throws TruncationException if the message did not fit
     * @throws PeerException if a rank that it needs has failed or closed
     * @throws BtlException if it failed for another reason
     */
    void await();

    /** Does an {@link #await()} for at most this long, and returns whether the operation is done. If it is not, it goes on. */
    boolean await(Duration timeout);

    /**
     * Returns a future that completes as the operation ends, with its {@link #status} or its error, though no thread waits.
     * Cancelling or completing it, as {@code orTimeout} does, is a {@link #cancel}. It ends only if that succeeds, so a future that is done always
     * means that the span is free.
     *
     * <p>Its stages may call this library. As with any {@code CompletableFuture}, a plain stage may run on a thread that adds it, waits for the
     * future or cancels it; if the operation has ended already, it runs at once, on the caller. If a stage waits for another rank, add it with an
     * {@code Async} method, such as {@code thenApplyAsync}, which gives it a virtual thread of its own. After {@code allOf} or
     * {@code anyOf}, pass {@code Thread::startVirtualThread} as the executor for that.
     *
     * @throws IllegalStateException without {@link Threading#MULTIPLE}
     */
    CompletableFuture<Status> future();

    /** Makes progress once, and returns whether the operation is done. It throws what {@link #await} would. */
    boolean test();

    /** Returns whether the operation has succeeded, failed or been cancelled. It makes no progress and never throws. */
    boolean isDone();

    /**
     * Asks to withdraw a send or a receive that has not been matched. Wait for the request as usual, and then ask
     * {@link #isCancelled}. A small send that has left, and a collective, run to their end.
     */
    void cancel();

    /** Returns whether the operation was withdrawn, and so had no effect. */
    boolean isCancelled();

    /**
     * Describes the message that a receive matched, even if it was truncated. For anything else it describes none.
     *
     * @throws IllegalStateException if the operation is not done
     */
    Status status();

    /** Does {@link #status()} into the caller's object. */
    void status(Status into);

    /**
     * Says that the caller will not use this request again, so that a later call may return the same object and need not
     * allocate one. It is never required, and does not withdraw a pending operation.
     */
    void free();

    /**
     * Has a pending send go on from a copy, so that its span is the caller's again. It does nothing for any other request, nor for a
     * send from {@link Mpi#allocate}'s memory, which the receiver may be reading.
     *
     * @throws OutOfMemoryError if there is no room for the copy, and the send has therefore been cancelled
     */
    void releaseSpan();

    /**
     * Runs {@code action} once the operation is done: now if it is, and otherwise in some thread's progress. The action
     * must not block or throw, and of this library may call only {@link #isDone}, {@link #isCancelled} and {@link
     * #status}.
     */
    void whenDone(Runnable action);
}
