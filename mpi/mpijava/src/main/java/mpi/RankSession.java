package mpi;

import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.internal.CallScratch;
import io.jbtl.mpi.internal.RankLocal;
import io.jbtl.mpijava.ItemType;
import io.jbtl.mpijava.Session;
import org.jspecify.annotations.Nullable;

/** One rank's state in this package. Each communicator refers to its own, so no other class has static state. */
final class RankSession implements Session {
    private static final RankLocal<RankSession> ALL = new RankLocal<>();

    private final Intracomm world = new Intracomm(this);
    private final Intracomm self = new Intracomm(this);

    /** Most programs call from the thread that started MPI, which so need not look its own up. */
    private final CallScratch ofFirstThread = CallScratch.get();

    private volatile boolean hasOtherThreads;
    private volatile @Nullable Mpi core;
    private volatile @Nullable Thread mainThread;

    /** {@code loader} is that of the rank's class {@link MPI}. */
    RankSession(ClassLoader loader) {
        ALL.put(loader, this);
    }

    /** Returns the calling rank's session, for a call whose arguments do not lead to it. It is null if that rank has not touched {@link MPI} yet. */
    static @Nullable RankSession ofCaller() {
        return ALL.ofCaller();
    }

    /** Does {@link #ofCaller}, or throws. */
    static RankSession calling() {
        RankSession session = ofCaller();
        if (session == null) {
            throw notInitialized();
        }
        return session;
    }

    private static IllegalStateException notInitialized() {
        return new IllegalStateException("MPI.Init has not been called");
    }

    /** Does {@link #failure} for the calling rank. */
    static MPIException callerFailure(String call, RuntimeException cause) {
        RankSession session = ofCaller();
        return session == null ? Errhandler.RETURN.handle(call, cause) : session.failure(call, cause);
    }

    CallScratch scratch() {
        if (ofFirstThread.isOfThisThread()) {
            return ofFirstThread;
        } else if (!hasOtherThreads) {
            hasOtherThreads = true;
        }
        return CallScratch.get();
    }

    /** Makes visible all that other threads have stored, if several have called {@link #scratch}, by stopping them for a moment. */
    void fenceOtherThreads() {
        var _ = scratch();
        if (hasOtherThreads) {
            var _ = Thread.getAllStackTraces();
        }
    }

    @Override
    public void open() {
        if (core == null) {
            Mpi opened = Mpi.openLenient();
            core = opened;
            mainThread = Thread.currentThread();
            Team all = opened.world();
            world.bind(all);
            System.setProperty(RankLocal.STATE_PROPERTY + all.rank(), "initialized");
        }
    }

    @Override
    public void close() {
        Mpi closing = core();
        core = null;
        world.peers = null;
        self.peers = null;
        System.setProperty(RankLocal.STATE_PROPERTY + closing.world().rank(), "finalized");
        closing.closeTogether();
    }

    @Override
    public boolean isOpen() {
        return core != null;
    }

    @Override
    public boolean isMainThread() {
        return Thread.currentThread().equals(mainThread);
    }

    @Override
    public Mpi core() {
        Mpi open = core;
        if (open == null) {
            throw mainThread == null ? notInitialized() : new IllegalStateException("MPI.Finalize has been called");
        }
        return open;
    }

    @Override
    public MPIException failure(String call, RuntimeException cause) {
        return world.failure(call, cause);
    }

    boolean isPredefined(Comm comm) {
        return comm.equals(world) || comm.equals(self);
    }

    @Override
    public Intracomm world() {
        return world;
    }

    @Override
    public Intracomm self() {
        return self;
    }

    @Override
    public Group emptyGroup() {
        return new Group(io.jbtl.mpi.Group.empty());
    }

    @Override
    public Request inactiveRequest() {
        return new Request();
    }

    @Override
    public Datatype emptyType() {
        return Datatype.of(0, new ItemType("MPI.NULL", new byte[0], 1, io.jbtl.mpi.Datatype.BYTE.contiguous(0)));
    }

    @Override
    public Datatype basic(int baseType, String name, Object emptyArray, io.jbtl.mpi.Datatype element) {
        return Datatype.basic(baseType, name, emptyArray, element);
    }

    @Override
    public Datatype marker(int baseType, boolean lower) {
        return Datatype.marker(baseType, lower);
    }

    @Override
    public Datatype pairOf(Datatype element) {
        return Datatype.of(element.baseType, element.items.with(element.items.layout.pair()));
    }

    @Override
    public Op op(io.jbtl.mpi.Op predefined) {
        return new Op(predefined);
    }

    @Override
    public Errhandler errhandler(boolean fatal) {
        return fatal ? Errhandler.FATAL : Errhandler.RETURN;
    }
}
