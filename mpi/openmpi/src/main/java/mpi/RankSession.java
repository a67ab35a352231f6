package mpi;

import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.internal.CallScratch;
import io.jbtl.mpi.internal.RankLocal;
import io.jbtl.openmpi.Session;
import java.util.LinkedHashMap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One rank's state in this package. Each communicator refers to its own. */
final class RankSession implements Session {
    private static final RankLocal<RankSession> ALL = new RankLocal<>();

    final Intracomm world = new Intracomm(this, "MPI_COMM_WORLD");
    final Intracomm self = new Intracomm(this, "MPI_COMM_SELF");
    final Datatype bytes = new Datatype(BaseType.BYTE);

    /** The keys of attributes. The predefined ones lie below the first. */
    final AtomicInteger nextKey = new AtomicInteger(16);

    final Set<Integer> keys = ConcurrentHashMap.newKeySet();
    private final Info environment = new Info(new LinkedHashMap<>());

    /** Most programs call from the thread that started MPI, which so need not look its own up. */
    private final CallScratch ofFirstThread = CallScratch.get();

    private volatile @Nullable Mpi core;
    private volatile @Nullable Thread mainThread;
    private volatile int threadLevel;
    private byte @Nullable [] attached;

    /** {@code loader} is that of the rank's class {@link MPI}. */
    RankSession(ClassLoader loader) {
        world.errors.handler = Errhandler.FATAL;
        self.errors.handler = Errhandler.FATAL;
        ALL.put(loader, this);
    }

    /** Returns the calling rank's session, or null if that rank has not touched {@link MPI} yet. */
    static @Nullable RankSession ofCaller() {
        return ALL.ofCaller();
    }

    /** Does the same, or throws. */
    static RankSession calling() {
        RankSession session = ofCaller();
        if (session == null) {
            throw new ErrorClassException(
                    MPI.ERR_OTHER,
                    "MPI.Init has not been called, or this thread is the JVM's and runs no rank's code: then use --ranks-per-jvm 1");
        }
        return session;
    }

    @Nullable
    Mpi coreIfOpen() {
        return core;
    }

    Mpi core() {
        Mpi open = core;
        if (open == null) {
            throw new ErrorClassException(
                    MPI.ERR_OTHER, isInitialized() ? "MPI.Finalize has been called" : "MPI.Init has not been called");
        }
        return open;
    }

    CallScratch scratch() {
        return ofFirstThread.isOfThisThread() ? ofFirstThread : CallScratch.get();
    }

    @Override
    public synchronized int open(int required) throws MPIException {
        return Errors.THROWN.call("Init", () -> {
            if (isInitialized()) {
                throw new ErrorClassException(MPI.ERR_OTHER, "MPI.Init has been called already");
            }
            Mpi opened = Mpi.openLenient();
            core = opened;
            mainThread = Thread.currentThread();
            threadLevel = Math.clamp(required, MPI.THREAD_SINGLE, MPI.THREAD_MULTIPLE);
            Team all = opened.world();
            world.bind(all);
            self.bind(all.create(all.rank()));
            environment.describeJob(all.size());
            System.setProperty(RankLocal.STATE_PROPERTY + all.rank(), "initialized");
            return threadLevel;
        });
    }

    @Override
    public synchronized void close() throws MPIException {
        world.errors.run("Finalize", () -> {
            Mpi open = core();
            int rank = open.world().rank();
            try {
                open.closeTogether();
            } finally {
                core = null;
                System.setProperty(RankLocal.STATE_PROPERTY + rank, "finalized");
            }
        });
    }

    @Override
    public boolean isInitialized() {
        return mainThread != null;
    }

    @Override
    public boolean isFinalized() {
        return isInitialized() && core == null;
    }

    @Override
    public int threadLevel() throws MPIException {
        var _ = world.errors.call("queryThread", this::core);
        return threadLevel;
    }

    @Override
    public boolean isMainThread() throws MPIException {
        var _ = world.errors.call("isThreadMain", this::core);
        return Thread.currentThread().equals(mainThread);
    }

    @Override
    public String processorName() throws MPIException {
        return world.errors.call("getProcessorName", Mpi::processorName);
    }

    @Override
    public synchronized void attach(byte[] buffer) throws MPIException {
        world.errors.run("attachBuffer", () -> core().attachBuffer(buffer.length));
        attached = buffer;
    }

    @Override
    public synchronized byte @Nullable [] detach() throws MPIException {
        var _ = world.errors.call("detachBuffer", () -> core().detachBuffer());
        byte[] buffer = attached;
        attached = null;
        return buffer;
    }

    @Override
    public Datatype datatype(String name) {
        return name.equals("BYTE") ? bytes : new Datatype(BaseType.valueOf(name));
    }

    @Override
    public Op op(String name, io.jbtl.mpi.Op predefined) {
        return new Op(name, predefined);
    }

    @Override
    public Object constant(String name) {
        return switch (name) {
            case "ERRORS_ARE_FATAL" -> Errhandler.FATAL;
            case "ERRORS_ABORT" -> Errhandler.ABORT;
            case "ERRORS_RETURN" -> Errhandler.RETURN;
            case "COMM_WORLD" -> world;
            case "COMM_SELF" -> self;
            case "DATATYPE_NULL" -> new Datatype(null, BaseType.BYTE, "MPI_DATATYPE_NULL");
            case "int2" -> new Int2();
            case "shortInt" -> new ShortInt();
            case "longInt" -> new LongInt();
            case "floatInt" -> new FloatInt();
            case "doubleInt" -> new DoubleInt();
            case "REQUEST_NULL" -> new Request(null, world);
            case "GROUP_EMPTY" -> Group.EMPTY;
            case "INFO_ENV" -> environment;
            case "INFO_NULL" -> new Info(null);
            case "version" -> new Version(MPI.VERSION, MPI.SUBVERSION);
            default -> throw new IllegalArgumentException(name);
        };
    }
}
