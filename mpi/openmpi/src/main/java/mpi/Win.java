package mpi;

import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Window;
import io.jbtl.mpi.internal.CallScratch;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/**
 * A window: memory that the other members read and write. Sizes and displacement units count elements of the buffer
 * that is given. Any thread may use it. The buffers of an access are
 * the library's until its epoch ends or is flushed, and the window keeps its own buffer reachable.
 */
public final class Win implements Freeable {
    /** No window. */
    public static final int WIN_NULL = 0;

    /** Has the library allocate a window's memory. */
    public static final int FLAVOR_PRIVATE = 0;

    /** Does the same, for the ranks of one node. */
    public static final int FLAVOR_SHARED = 1;

    private final AttributeValues attributes = new AttributeValues();

    private final Errors errors = new Errors(Errhandler.FATAL, Win.class);
    private final RankSession session;
    private final int members;
    private final int unit;
    private @Nullable Window window;
    private volatile Info hints;
    private volatile String name = "";
    private volatile boolean noLocks;

    private interface Maker {
        Window make(Team team, int unit);
    }

    private Win(Info info, Comm comm, @Nullable Buffer base, int dispUnit, Maker maker) throws MPIException {
        session = comm.session;
        try {
            hints = Info.copyOf(info);
            noLocks = Boolean.parseBoolean(hints.get("no_locks"));
            unit = base == null ? dispUnit : Math.multiplyExact(dispUnit, Buffers.elementBytes(base));
            members = comm.team().size();
            window = maker.make(comm.team(), unit);
        } catch (RuntimeException e) {
            throw comm.errors.raise("new Win", e);
        }
    }

    /** Makes a window of the first {@code size} elements of a direct buffer. The window ends with the buffer if that is shorter. It is collective. */
    public Win(@Nullable Buffer base, int size, int dispUnit, Info info, Comm comm) throws MPIException {
        this(info, comm, base, dispUnit, (team, unit) -> create(team, base, size, unit));
    }

    /**
     * Makes a window of zeroed memory, which is the fastest kind on one node. It is collective. {@code base} only gives the
     * size of an element, so a rank reaches its own part as it does any other.
     */
    public Win(int size, int dispUnit, Info info, Comm comm, Buffer base, int flavor) throws MPIException {
        this(info, comm, base, dispUnit, (team, unit) -> team.allocateWindow(bytes(base, size), unit));
    }

    /** Makes a window that has no memory until {@link #attach}, and displacements in bytes. It is collective. */
    public Win(Info info, Comm comm) throws MPIException {
        this(info, comm, null, 1, (team, _) -> team.createDynamicWindow());
    }

    private static Window create(Team team, @Nullable Buffer base, int size, int unit) {
        MemorySegment memory;
        try {
            memory = memory(base, size);
        } catch (ErrorClassException fault) {
            throw failTogether(team, fault);
        }
        return team.createWindow(memory, unit);
    }

    /** Takes part with a unit that the core refuses, so that the other members throw too, and do not wait for ever. */
    private static ErrorClassException failTogether(Team team, ErrorClassException fault) {
        try {
            team.createWindow(MemorySegment.NULL, 0).close();
        } catch (IllegalArgumentException _) {
            // The fault says more.
        }
        return fault;
    }

    private static long bytes(@Nullable Buffer base, int size) {
        return base == null ? size : (long) size * Buffers.elementBytes(base);
    }

    private static MemorySegment memory(@Nullable Buffer base, int size) {
        if (size == 0 && (base == null || !base.isDirect())) {
            return MemorySegment.NULL;
        } else if (base == null || !base.isDirect()) {
            throw new ErrorClassException(MPI.ERR_BUFFER, "a window needs a direct buffer, as from MPI.newByteBuffer");
        } else if (size < 0) {
            throw new ErrorClassException(MPI.ERR_SIZE, "size " + size + " is negative");
        }
        return Buffers.segment(base).asSlice(0, bytes(base, Math.min(size, base.capacity())));
    }

    private Window window() {
        Window open = window;
        if (open == null) {
            throw new ErrorClassException(MPI.ERR_WIN, "the window has been freed");
        }
        return open;
    }

    private Window lockable() {
        if (noLocks) {
            throw new ErrorClassException(MPI.ERR_RMA_SYNC, "the window was made with the hint no_locks");
        }
        return window();
    }

    private int target(int rank) {
        if ((rank < 0 || rank >= members) && rank != MPI.PROC_NULL) {
            throw new ErrorClassException(
                    MPI.ERR_RANK, "rank " + rank + " is outside the window's 0 to " + (members - 1));
        }
        return rank;
    }

    private @Nullable Object attribute(int keyval) {
        return switch (keyval) {
            case MPI.WIN_BASE -> window().memory().address();
            case MPI.WIN_SIZE -> sizeOrUndefined(window().memory().byteSize());
            case MPI.WIN_DISP_UNIT -> unit;
            default -> attributes.get(keyval);
        };
    }

    private static int sizeOrUndefined(long bytes) {
        return bytes > Integer.MAX_VALUE ? MPI.UNDEFINED : (int) bytes;
    }

    private Request completed(int targetRank) throws MPIException {
        flushLocal(targetRank);
        return Request.finished(session, 0);
    }

    /** Adds memory to a dynamic window. A rank's first has displacement 0, and each further one the next multiple of 8 bytes after those attached. */
    public void attach(Buffer base, int size) throws MPIException {
        errors.run("attach", () -> window().attach(memory(base, size)));
    }

    /** Takes back what {@link #attach} added. */
    public void detach(Buffer base) throws MPIException {
        errors.run("detach", () -> window().detach(Buffers.segment(base)));
    }

    /** Returns the members. */
    public Group getGroup() throws MPIException {
        return errors.call("getGroup", () -> new Group(window().group()));
    }

    /** Copies items to the target. */
    public void put(
            @Nullable Buffer origin,
            int orgCount,
            Datatype orgType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType)
            throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            window().put(
                            Buffers.span(scratch.send, origin, orgCount, orgType),
                            target(targetRank),
                            targetDisp,
                            targetCount,
                            Datatype.layoutOf(targetType));
        } catch (RuntimeException e) {
            throw errors.raise("put", e);
        } finally {
            scratch.clear();
        }
    }

    /** Does a {@link #put}, and returns once its buffers are free, with a request that is done. */
    public final Request rPut(
            @Nullable Buffer origin,
            int orgCount,
            Datatype orgType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType)
            throws MPIException {
        put(origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
        return completed(targetRank);
    }

    /** Copies items from the target. */
    public void get(
            @Nullable Buffer origin,
            int orgCount,
            Datatype orgType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType)
            throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            window().get(
                            Buffers.span(scratch.send, origin, orgCount, orgType),
                            target(targetRank),
                            targetDisp,
                            targetCount,
                            Datatype.layoutOf(targetType));
        } catch (RuntimeException e) {
            throw errors.raise("get", e);
        } finally {
            scratch.clear();
        }
    }

    /** Does a {@link #get}, and returns once its buffers are free, with a request that is done. */
    public final Request rGet(
            @Nullable Buffer origin,
            int orgCount,
            Datatype orgType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType)
            throws MPIException {
        get(origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType);
        return completed(targetRank);
    }

    /** Combines items into the target's, atomically. */
    public void accumulate(
            @Nullable Buffer origin,
            int orgCount,
            Datatype orgType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType,
            Op op)
            throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            window().accumulate(
                            Buffers.span(scratch.send, origin, orgCount, orgType),
                            target(targetRank),
                            targetDisp,
                            targetCount,
                            Datatype.layoutOf(targetType),
                            Op.on(op, targetType));
        } catch (RuntimeException e) {
            throw errors.raise("accumulate", e);
        } finally {
            scratch.clear();
        }
    }

    /** Does a {@link #accumulate}, and returns once its buffers are free, with a request that is done. */
    public Request rAccumulate(
            @Nullable Buffer origin,
            int orgCount,
            Datatype orgType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType,
            Op op)
            throws MPIException {
        accumulate(origin, orgCount, orgType, targetRank, targetDisp, targetCount, targetType, op);
        return completed(targetRank);
    }

    /** Does an {@link #accumulate}, and fetches what the target held before. */
    public void getAccumulate(
            @Nullable Buffer origin,
            int orgCount,
            Datatype orgType,
            @Nullable Buffer result,
            int resultCount,
            Datatype resultType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType,
            Op op)
            throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            Span operands = Op.onlyReads(op) ? Span.empty() : Buffers.span(scratch.send, origin, orgCount, orgType);
            window().getAccumulate(
                            operands,
                            Buffers.span(scratch.receive, result, resultCount, resultType),
                            target(targetRank),
                            targetDisp,
                            targetCount,
                            Datatype.layoutOf(targetType),
                            Op.on(op, targetType));
        } catch (RuntimeException e) {
            throw errors.raise("getAccumulate", e);
        } finally {
            scratch.clear();
        }
    }

    /** Does a {@link #getAccumulate}, and returns once its buffers are free, with a request that is done. */
    public Request rGetAccumulate(
            @Nullable Buffer origin,
            int orgCount,
            Datatype orgType,
            @Nullable Buffer result,
            int resultCount,
            Datatype resultType,
            int targetRank,
            int targetDisp,
            int targetCount,
            Datatype targetType,
            Op op)
            throws MPIException {
        getAccumulate(
                origin,
                orgCount,
                orgType,
                result,
                resultCount,
                resultType,
                targetRank,
                targetDisp,
                targetCount,
                targetType,
                op);
        return completed(targetRank);
    }

    /** Does a {@link #getAccumulate} of one item. */
    public void fetchAndOp(
            @Nullable Buffer origin, Buffer result, Datatype dataType, int targetRank, int targetDisp, Op op)
            throws MPIException {
        getAccumulate(origin, 1, dataType, result, 1, dataType, targetRank, targetDisp, 1, dataType, op);
    }

    /** Replaces the target's item with {@code origin} if it equals {@code compareAddr}, and fetches what it was. */
    public void compareAndSwap(
            Buffer origin, Buffer compareAddr, Buffer resultAddr, Datatype targetType, int targetRank, int targetDisp)
            throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            window().compareAndSwap(
                            Buffers.span(scratch.send, origin, 1, targetType),
                            Buffers.span(scratch.compare, compareAddr, 1, targetType),
                            Buffers.span(scratch.receive, resultAddr, 1, targetType),
                            target(targetRank),
                            targetDisp);
        } catch (RuntimeException e) {
            throw errors.raise("compareAndSwap", e);
        } finally {
            scratch.clear();
        }
    }

    /** Completes every member's accesses and, unless {@link MPI#MODE_NOSUCCEED} is asserted, allows more. It is collective. */
    public void fence(int assertion) throws MPIException {
        errors.run("fence", () -> window().fence((assertion & MPI.MODE_NOSUCCEED) == 0));
    }

    /** Opens an epoch on members that call {@link #post}. */
    public void start(Group group, int assertion) throws MPIException {
        try {
            window().start(Group.membersOf(group));
        } catch (RuntimeException e) {
            throw errors.raise("start", e);
        }
    }

    /** Completes the accesses since {@link #start}. */
    public void complete() throws MPIException {
        errors.run("complete", () -> window().complete());
    }

    /** Lets these members access this rank's memory. */
    public void post(Group group, int assertion) throws MPIException {
        errors.run("post", () -> window().post(Group.membersOf(group)));
    }

    /** Waits until the members of {@link #post} have called {@link #complete}. */
    public void waitFor() throws MPIException {
        errors.run("waitFor", () -> window().await());
    }

    /** Does a {@link #waitFor} if that would return at once, and returns whether it did. */
    public boolean test() throws MPIException {
        return errors.call("test", () -> window().test());
    }

    /** Waits for a member's lock, and opens an epoch on it. */
    public void lock(int lockType, int rank, int assertion) throws MPIException {
        errors.run("lock", () -> {
            if (lockType != MPI.LOCK_EXCLUSIVE && lockType != MPI.LOCK_SHARED) {
                throw new ErrorClassException(
                        MPI.ERR_LOCKTYPE, "lockType " + lockType + " is neither LOCK_EXCLUSIVE nor LOCK_SHARED");
            }
            lockable().lock(target(rank), lockType == MPI.LOCK_EXCLUSIVE);
        });
    }

    /** Completes the accesses to a member, and gives up its lock. */
    public void unlock(int rank) throws MPIException {
        errors.run("unlock", () -> window().unlock(target(rank)));
    }

    /** Opens an epoch with a shared lock on every member. */
    public void lockAll(int assertion) throws MPIException {
        errors.run("lockAll", () -> lockable().lockAll());
    }

    /** Ends the epoch of {@link #lockAll}. */
    public void unlockAll() throws MPIException {
        errors.run("unlockAll", () -> window().unlockAll());
    }

    /** Orders this rank's loads and stores against the accesses of others. */
    public void sync() throws MPIException {
        errors.run("sync", () -> window().sync());
    }

    /** Waits until the accesses to a locked member have taken effect. */
    public void flush(int targetRank) throws MPIException {
        try {
            window().flush(target(targetRank));
        } catch (RuntimeException e) {
            throw errors.raise("flush", e);
        }
    }

    /** Does a {@link #flush} for every locked member. */
    public void flushAll() throws MPIException {
        errors.run("flushAll", () -> window().flushAll());
    }

    /** Waits until the buffers of the accesses to a member are free. */
    public void flushLocal(int targetRank) throws MPIException {
        try {
            window().flushLocal(target(targetRank));
        } catch (RuntimeException e) {
            throw errors.raise("flushLocal", e);
        }
    }

    /** Does a {@link #flushLocal} for every member. */
    public void flushLocalAll() throws MPIException {
        errors.run("flushLocalAll", () -> {
            for (int rank = 0; rank < members; rank++) {
                window().flushLocal(rank);
            }
        });
    }

    /** Waits for all members, and gives up the window. */
    @Override
    public void free() throws MPIException {
        errors.run("free", () -> {
            window().close();
            window = null;
        });
    }

    /** Keeps a copy of the hints. */
    public void setInfo(Info info) throws MPIException {
        hints = Info.copyOf(info);
    }

    /** Returns a copy of the hints. */
    public Info getInfo() throws MPIException {
        return Info.copyOf(hints);
    }

    /** Sets the name, for people to read. */
    public void setName(String name) throws MPIException {
        errors.run("setName", () -> this.name = name.substring(0, Math.min(name.length(), MPI.MAX_OBJECT_NAME - 1)));
    }

    /** Returns the name, which is empty until it is set. */
    public String getName() throws MPIException {
        return name;
    }

    /** Says what an error in a call of this object does. */
    public void setErrhandler(Errhandler errhandler) throws MPIException {
        errors.setHandler(errhandler);
    }

    /** Returns what {@link #setErrhandler} set. */
    public Errhandler getErrhandler() throws MPIException {
        return errors.handler();
    }

    /** Ends the job if an error would. */
    public void callErrhandler(int errorCode) throws MPIException {
        errors.callHandler(errorCode);
    }

    /** Returns a new key for attributes. */
    public static int createKeyval() throws MPIException {
        return Errors.OF_WORLD.call("createKeyval", () -> AttributeValues.createKey());
    }

    /** Gives a key up. */
    public static void freeKeyval(int keyval) throws MPIException {
        Errors.OF_WORLD.run("freeKeyval", () -> AttributeValues.freeKey(keyval));
    }

    /** Sets an attribute. */
    public void setAttr(int keyval, @Nullable Object value) throws MPIException {
        errors.run("setAttr", () -> attributes.set(keyval, value));
    }

    /** Returns an attribute, or null if it is not set. */
    public @Nullable Object getAttr(int keyval) throws MPIException {
        return errors.call("getAttr", () -> attribute(keyval));
    }

    /** Removes an attribute. */
    public void deleteAttr(int keyval) throws MPIException {
        errors.run("deleteAttr", () -> attributes.delete(keyval));
    }
}
