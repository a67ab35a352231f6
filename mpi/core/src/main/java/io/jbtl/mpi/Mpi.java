package io.jbtl.mpi;

import io.jbtl.mpi.comm.CommunicatorRegistry;
import io.jbtl.mpi.comm.PortDirectory;
import io.jbtl.mpi.diagnosis.Diagnosis;
import io.jbtl.mpi.job.ThreadRanks;
import io.jbtl.mpi.pml.ProgressEngine;
import io.jbtl.mpi.pml.RequestSets;
import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.BtlException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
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
 * <p>Its {@link Threading} says which threads may use it, and whether operations advance while the program computes.
 * It holds a span of the caller's only while an operation is pending.
 */
public final class Mpi implements AutoCloseable {
    /** What {@link #testAny} returns when no request is done yet. */
    public static final int NONE_DONE = -2;

    /** What each rank of {@link #run} does, on that rank's own thread. */
    @FunctionalInterface
    public interface Body<T extends @Nullable Object> {
        /** Returns the rank's result, which may be null. */
        T run(Team world) throws Exception;
    }

    private final Btl btl;
    private final ProgressEngine engine;
    private final RequestSets requestSets;

    private final CommunicatorRegistry teams;
    private final Ports ports;
    private final Runnable closeLayer;

    private Mpi(Btl btl, Threading threading, boolean lenient, Runnable closeLayer) {
        this.btl = btl;

        this.engine =
                new ProgressEngine(btl, Objects.requireNonNull(threading, "threading"), lenient, new Diagnosis(btl));
        this.requestSets = new RequestSets(engine);
        this.teams = new CommunicatorRegistry(engine, btl);
        this.ports = new PortDirectory(engine, teams);
        this.closeLayer = closeLayer;
    }

    /**
     * Runs a job on new threads of this JVM, with {@link Threading#MULTIPLE} and no launcher, and returns each rank's result in their order. The ranks share the
     * program's static fields. Any thread may call it, also a rank's, and each call is a job of its own.
     *
     * @param ranks from 1 to 1,024
     * @throws RankFailedException as soon as one rank throws. The others are interrupted, and their calls fail
     * @throws BtlException if the calling thread is interrupted, which ends the job likewise
     */
    public static <T extends @Nullable Object> List<T> run(int ranks, Body<T> body) {
        ClassLoader loader = body.getClass().getClassLoader();
        return new ThreadRanks<T>(ranks, Params.load()).run(_ -> loader, ThreadRanks.NO_TIMEOUT, () -> {
            Mpi mpi = open(Threading.MULTIPLE);
            T result = body.run(mpi.world());
            mpi.closeTogether();
            return result;
        });
    }

    /** Opens a layer as {@link Btl#open()} does, and the core on it. Closing the core closes that layer. */
    public static Mpi open(Threading threading) {
        return openWithLayer(threading, false);
    }

    /**
     * Opens a core for programs that count on more than MPI promises, as many written for MPJ Express do. Any thread may
     * call it. A standard send of up to {@code mpj_eager_limit} never waits for its receive while its copy fits in {@code
     * mpj_send_buffer}. The receiver of a broadcast or a gather may offer more room than is sent, so a gather divides its output evenly among the members.
     * Closing logs a warning where it would otherwise throw.
     */
    public static Mpi openLenient() {
        return openWithLayer(Threading.MULTIPLE, true);
    }

    /** Does {@link #openLenient()} on the caller's layer, as {@link #open(Btl, Threading)} does. */
    public static Mpi openLenient(Btl btl) {
        return new Mpi(btl, Threading.MULTIPLE, true, () -> {});
    }

    private static Mpi openWithLayer(Threading threading, boolean lenient) {
        Btl btl = Btl.open();
        try {
            return new Mpi(btl, threading, lenient, btl::close);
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
        return new Mpi(btl, threading, false, () -> {});
    }

    /** Returns the name of this machine. Any thread may call it. */
    public static String processorName() {
        try {
            // The JDK also looks the name up, which can take seconds, and fails in many containers.
            Path linux = Path.of("/proc/sys/kernel/hostname");
            return Files.exists(linux)
                    ? Files.readString(linux).strip()
                    : InetAddress.getLocalHost().getHostName();
        } catch (IOException e) {
            throw new BtlException("cannot find this machine's name: " + e, e);
        }
    }

    /** Returns the team of all ranks. Closing it does nothing. */
    public Team world() {
        return teams.world();
    }

    /**
     * Returns a team of all ranks whose messages match only those of the same number, from 0 up. Nothing is sent to
     * make it, so it suits a library that agrees on its own communicator ids. It lasts until {@link #freeWorld}. The core itself uses the two highest numbers.
     */
    public Team world(int number) {
        return teams.world(number);
    }

    /**
     * Closes a numbered world, and frees what it holds once its operations have ended. It is not collective, but all ranks
     * must free it between the same two of its collectives. The number may be used again, and messages to it wait for that.
     */
    public void freeWorld(int number) {
        teams.freeWorld(number);
    }

    /** Returns the job's ports and published names. */
    public Ports ports() {
        return ports;
    }

    /** Ends every rank of the job, this one included, with an exit status. Any thread may call it, at any time. */
    public void abort(int status, String reason) {
        btl.abort(status, reason);
    }

    /**
     * Lets {@link PointToPoint#bsend} keep copies of up to {@code bytes} in all. The memory is the heap's.
     *
     * @throws IllegalStateException if a buffer is attached already
     */
    public void attachBuffer(long bytes) {
        engine.enter();
        try {
            engine.bufferedSends.attach(bytes);
        } finally {
            engine.lock.exit();
        }
    }

    /** Waits until the copies of {@link #attachBuffer} have left, and returns the size that was attached, or 0. */
    public long detachBuffer() {
        engine.enter();
        try {
            return engine.bufferedSends.detach();
        } finally {
            engine.lock.exit();
        }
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
            engine.await(condition);
        } finally {
            engine.lock.exit();
        }
    }

    /**
     * Waits until one of the requests is done, skipping nulls. Its own {@link Request#await} then gives its outcome. An interrupt withdraws none, and throws {@link OperationInterruptedException}.
     *
     * @return the lowest index of one that is done, or -1 if there are only nulls
     */
    public int awaitAny(@Nullable Request... requests) {
        return requestSets.any(requests, true);
    }

    /** Makes progress once, and returns what {@link #awaitAny} would, or {@link #NONE_DONE} if that would wait. */
    public int testAny(@Nullable Request... requests) {
        return requestSets.any(requests, false);
    }

    /**
     * Does an {@link #awaitAny}, and puts the indices of all requests that are done at the start of {@code indices}.
     *
     * @return their number, or -1 if there are only nulls
     */
    public int awaitSome(@Nullable Request[] requests, int[] indices) {
        return requestSets.some(requests, indices, true);
    }

    /** Makes progress once, and returns what {@link #awaitSome} would, or 0 if that would wait. */
    public int testSome(@Nullable Request[] requests, int[] indices) {
        return requestSets.some(requests, indices, false);
    }

    /** Makes progress once, and returns whether {@link #awaitAll} would return at once. It throws no request's error. */
    public boolean testAll(@Nullable Request... requests) {
        return requestSets.testAll(requests);
    }

    /** Waits until all the requests are done, skipping nulls, and then throws the error of the first that failed. */
    public void awaitAll(@Nullable Request... requests) {
        requestSets.awaitAll(requests);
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
     * Frees what {@link #allocate} returned. It returns at once, and the memory goes when the peers that have read it have let go.
     *
     * @throws IllegalStateException if a send from it has not been received
     */
    public void free(MemorySegment segment) {
        engine.enter();
        try {
            engine.rdmaRegions.remove(segment).closeLater();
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
     * Waits until every rank has called it, and then does {@link #close}, as {@code MPI_Finalize} does. A rank that meanwhile blocks in a
     * call that needs this one gets a {@link PeerException}, and does not wait for ever.
     */
    public void closeTogether() {
        try (Mpi closing = this) {
            // A world of its own, since an error that the program has caught may have ended the collectives of the
            // usual one.
            Team all = closing.world(Integer.MAX_VALUE);
            engine.enter();
            try {
                engine.beginFinalize();
            } finally {
                engine.lock.exit();
            }
            all.barrier();
        }
    }

    /**
     * Fails the receives that have not matched, and waits until the other transfers have ended, or for the {@code mpi_close_timeout}
     * that you have set. It is not collective, and a second call does nothing.
     *
     * @throws BtlException if a transfer was cut short; the core is closed all the same
     */
    @Override
    public void close() {
        engine.lock.enter();
        try {
            engine.close(closeLayer);
        } catch (BtlException e) {
            if (!engine.lenient) {
                throw e;
            }
            System.getLogger("io.jbtl")
                    .log(System.Logger.Level.WARNING, "rank " + btl.rank() + ": at MPI.Finalize, " + e.getMessage());
        } finally {
            engine.lock.exit();
        }
    }
}
