package io.jbtl.spi.provider;

import io.jbtl.spi.Route;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * A peer's region, as one link reaches it. The layer has checked bounds and alignment, splits operations at {@link
 * #limit}, and passes only those whose path is {@link Path#NATIVE}. A refusal means that nothing was accepted.
 *
 * <p>Only the thread that is in the context calls it. Local memory is the provider's until the transfer ends.
 */
public interface RemoteMemory extends AutoCloseable {
    /** How an operation travels. Any thread may use it. */
    enum Path {
        /** The layer accesses the {@link #map mapping}. */
        DIRECT,
        /** The provider carries it, on the {@link #lane}. */
        NATIVE,
        /** The layer sends messages, and the owner's processor does it. */
        EMULATED,
        /** It is not allowed. */
        NONE
    }

    /**
     * Returns how an operation travels, which never changes. Atomics of all holders must be atomic against each other,
     * and direct and emulated ones are the processor's.
     *
     * @param bytes the size of an atomic's word, 4 or 8
     * @param fetching whether an atomic returns what it found
     */
    Path path(Operation operation, int bytes, boolean fetching);

    /** Returns the most bytes in one native or emulated piece of a put, or of a get. */
    long limit(Operation operation);

    /** Returns what carries the direct and native operations, or the link's route if there are none. */
    Route route();

    /** Returns the region as a segment of {@code arena}, if it is mapped. It stays mapped until {@link #close}. */
    Optional<MemorySegment> map(Arena arena);

    /**
     * Returns the region for the layer's own direct operations, if it is mapped. The layer stops using the segment before
     * {@link #close}, which may end it. By default it is {@link #map(Arena)} with the global arena.
     */
    default Optional<MemorySegment> map() {
        return map(Arena.global());
    }

    /** Returns the lane of the native operations. */
    Lane lane();

    /** Accepts a put, whose transfer ends when {@code local} may be reused, or refuses. */
    boolean tryPut(long offset, Memory local, long localOffset, long length, Transfer transfer);

    /** Accepts a get, whose transfer ends when the bytes are in {@code local}, or refuses. */
    boolean tryGet(long offset, Memory local, long localOffset, long length, Transfer transfer);

    /** Accepts an atomic, or refuses. Only a compare-and-swap uses {@code expected}. */
    boolean tryAtomic(
            Operation operation,
            int bytes,
            boolean fetching,
            long offset,
            long operand,
            long expected,
            Transfer transfer);

    /** Lets go of the region. No transfer is open, and the worker may have closed. */
    @Override
    void close();
}
