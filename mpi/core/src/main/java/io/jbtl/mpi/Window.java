package io.jbtl.mpi;

import io.jbtl.mpi.osc.RmaWindow;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * Memory of each member of a team, which the others read and write with no call by its owner: MPI's window. {@link
 * Team#allocateWindow}, {@link Team#createWindow} and {@link Team#createDynamicWindow} make one.
 *
 * {@snippet :
 * try (Window counter = team.allocateWindow(Long.BYTES, Long.BYTES)) {
 *     long[] ticket = {0};
 *     counter.lockAll();
 *     counter.getAccumulate(Span.of(new long[] {1}), Span.of(ticket), 0, 0, 1, Datatype.LONG, Op.SUM);
 *     counter.unlockAll();
 * }
 * }
 *
 * <p>An access names {@code count} items of a datatype at the target, from a displacement in the target's unit, and its
 * spans have as many bytes as those items, though the receiving side of a put or a get may have more. The target may be {@link Team#PROC_NULL}. An access needs an <i>epoch</i>,
 * which a {@link #fence}, a {@link #start} or a lock opens. Outside one it throws {@link IllegalStateException}, and
 * outside the target's memory {@link IndexOutOfBoundsException}; it has then touched nothing. Its spans are the
 * library's until the epoch ends or is flushed.
 *
 * <p>Unless every member has mapped all the memory, accesses need their target's progress. With {@link
 * Threading#MULTIPLE} a background thread makes that while the target computes.
 *
 * <p>The {@link Threading} of its {@link Mpi} says which threads may use it. Threads may lock and unlock
 * different targets at once. Only one thread at a time may open or close any other epoch.
 */
public sealed interface Window extends AutoCloseable permits RmaWindow {
    /** Returns the members. */
    Group group();

    /** Returns this rank's memory, which is empty for a dynamic window. */
    MemorySegment memory();

    /** Returns a member's memory for plain loads and stores, if all members have mapped all of it. */
    Optional<MemorySegment> sharedMemory(int rank);

    /**
     * Adds memory to a dynamic window, as {@link Team#createWindow} takes it.
     *
     * @return its displacement: 0 for the first, and otherwise the next multiple of 8 after all that is attached
     */
    long attach(MemorySegment memory);

    /** Takes back the attached memory that starts where {@code memory} does. */
    void detach(MemorySegment memory);

    /** Copies {@code origin} to the target. */
    void put(Span origin, int target, long displacement, long count, Datatype type);

    /** Copies from the target into {@code result}. */
    void get(Span result, int target, long displacement, long count, Datatype type);

    /** Combines {@code origin}, as the left operand, into the target. Accumulates are atomic for each operand, and take effect in their order. */
    void accumulate(Span origin, int target, long displacement, long count, Datatype type, Op op);

    /**
     * Does an {@link #accumulate}, and returns once {@code result} holds what the target held before. With {@link
     * Op#NO_OP}, {@code origin} is not read.
     */
    void getAccumulate(Span origin, Span result, int target, long displacement, long count, Datatype type, Op op);

    /**
     * Replaces up to 8 bytes of the target with {@code value} if they equal {@code expected}, and returns once {@code
     * result} holds what they were. It is atomic against accumulates.
     */
    void compareAndSwap(Span value, Span expected, Span result, int target, long displacement);

    /** Completes every member's accesses and, if {@code opensEpoch}, allows more to all members. It is collective. */
    void fence(boolean opensEpoch);

    /** Lets these members access this rank's memory, from their {@link #start} to their {@link #complete}. */
    void post(Group origins);

    /** Opens an epoch on these members. The first access waits until they have called {@link #post}. */
    void start(Group targets);

    /** Completes the accesses since {@link #start}, and tells the targets. */
    void complete();

    /** Waits until all the origins of {@link #post} have called {@link #complete}. */
    void await();

    /** Makes progress once, and does an {@link #await} if that would return at once. It returns whether it did. */
    boolean test();

    /** Waits for the target's lock, and opens an epoch on it. Members get it in the order in which they ask, and any number may hold a lock that is not exclusive. */
    void lock(int target, boolean exclusive);

    /** Completes the accesses to the target, and gives up its lock. */
    void unlock(int target);

    /** Opens an epoch with a shared lock on every member. That of another rank is taken at the first access. */
    void lockAll();

    /** Completes all accesses, and gives up the locks of {@link #lockAll}. */
    void unlockAll();

    /** Waits until this rank's accesses to the target have taken effect. It needs a lock on the target. */
    void flush(int target);

    /** Does a {@link #flush} for every target that is locked. */
    void flushAll();

    /** Waits until the spans of this rank's accesses to the target are the caller's again, in any epoch. */
    void flushLocal(int target);

    /** Makes progress once, and orders this rank's loads and stores against the accesses of others. */
    void sync();

    /** Waits for all members, and gives up the window. Allocated memory is freed. A second call does nothing. */
    @Override
    void close();
}
