package io.jbtl.mpi;

import io.jbtl.mpi.communicator.CommunicatorRegistry;
import io.jbtl.mpi.progress.ProgressEngine;
import io.jbtl.spi.Btl;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Region;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One rank's MPI core: its world, its progress and its counters.
 *
 * {@snippet :
 * try (Mpi mpi = Mpi.open(Threading.SINGLE)) {
 *     Team world = mpi.world();
 *     Span data = Span.of(new double[1000]);
 *     if (world.rank() == 0) {
 *         world.send(data, 1, TAG);
 *     } else if (world.rank() == 1) {
 *         world.recv(data, 0, TAG);
 *     }
 * }
 * }
 *
 * <p>Operations advance only while some thread is in a call that waits, tests or makes progress. Its {@link Threading}
 * says which threads may use it. It holds a span of the caller's only while an operation is pending.
 */
public final class Mpi implements AutoCloseable {
    private final ProgressEngine engine;
    private final CommunicatorRegistry teams;
    private final Runnable closeLayer;

    private Mpi(Btl btl, Threading threading, Runnable closeLayer) {
        this.engine = new ProgressEngine(btl, Objects.requireNonNull(threading, "threading"));
        this.teams = new CommunicatorRegistry(engine, btl);
        this.closeLayer = closeLayer;
    }

    /** Opens a layer as {@link Btl#open()} does, and the core on it. Closing the core closes that layer. */
    public static Mpi open(Threading threading) {
        Btl btl = Btl.open();
        try {
            return new Mpi(btl, threading, btl::close);
        } catch (RuntimeException | Error e) {
            btl.close();
            throw e;
        }
    }

    /**
     * Opens the core on the caller's layer, which the caller closes afterwards. The core takes context 0, with its tags
     * 220 to 255 and its handler of peer failures, for the rest of the layer's life.
     */
    public static Mpi open(Btl btl, Threading threading) {
        return new Mpi(btl, threading, () -> {});
    }

    /** Returns the team of all ranks. Closing it does nothing. */
    public Team world() {
        return teams.world();
    }

    /**
     * Returns a team of all ranks whose messages match only those of the same number, from 0 up. Nothing is sent to
     * make it, so it suits a library that agrees on its own communicator ids. It lasts as long as the core.
     */
    public Team world(int number) {
        return teams.world(number);
    }

    /** Advances what is pending without waiting, and returns whether anything happened. */
    public boolean progress() {
        engine.enter();
        try {
            return engine.progress(false);
        } finally {
            engine.lock.exit();
        }
    }

    /**
     * Makes progress until {@code condition} holds. It is asked after each round, at least every 10 ms, by whichever
     * thread makes progress, and has the limits of a {@link Request#whenDone} action.
     */
    public void progressUntil(BooleanSupplier condition) {
        engine.enter();
        try {
            engine.lock.await(condition);
        } finally {
            engine.lock.exit();
        }
    }

    /**
     * Waits until one of the requests is done, skipping nulls. Its own {@link Request#await} then gives its outcome.
     *
     * @return the lowest index of one that is done, or -1 if there are only nulls
     */
    public int awaitAny(@Nullable Request... requests) {
        engine.lock.enter();
        try {
            return engine.awaitAny(Arrays.asList(requests));
        } finally {
            engine.lock.exit();
        }
    }

    /** Waits until all the requests are done, skipping nulls, and then throws the error of the first that failed. */
    public void awaitAll(@Nullable Request... requests) {
        BtlException first = null;
        for (Request request : requests) {
            try {
                if (request != null) {
                    request.await();
                }
            } catch (BtlException e) {
                first = first == null ? e : first;
            }
        }
        if (first != null) {
            throw first;
        }
    }

    /**
     * Allocates zeroed memory that peers can read by RDMA, which saves a large message from it one copy or both. Any
     * thread may access it until it is freed, or the layer closes.
     *
     * @throws BtlException if the memory cannot be had
     */
    public MemorySegment allocate(long bytes) {
        engine.enter();
        try {
            return engine.rdmaRegions.allocate(bytes);
        } finally {
            engine.lock.exit();
        }
    }

    /**
     * Frees what {@link #allocate} returned. It waits as {@link Region#close} does for the peers that have read it.
     *
     * @throws IllegalStateException if a send from it has not been received
     */
    public void free(MemorySegment segment) {
        engine.enter();
        try {
            Region region = engine.rdmaRegions.remove(segment);
            // Another thread may be the one that asks, and a region throws only once.
            List<BtlException> faults = new ArrayList<>();
            engine.lock.await(() -> {
                try {
                    return region.tryClose();
                } catch (BtlException e) {
                    return faults.add(e);
                }
            });
            if (!faults.isEmpty()) {
                throw faults.getFirst();
            }
        } finally {
            engine.lock.exit();
        }
    }

    /** Returns this rank's counters by name. */
    public Map<String, Long> counters() {
        engine.lock.enter();
        try {
            return engine.counters.byName();
        } finally {
            engine.lock.exit();
        }
    }

    /**
     * Fails the receives that have not matched, and waits for at most {@code mpi_close_timeout} until the other
     * transfers have ended. It is not collective, and a second call does nothing.
     *
     * @throws BtlException if a transfer was cut short; the core is closed all the same
     */
    @Override
    public void close() {
        engine.lock.enter();
        try {
            engine.close(closeLayer);
        } finally {
            engine.lock.exit();
        }
    }
}
