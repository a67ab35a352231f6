package mpi;

import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Window;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A window: memory that the other members read and write. Sizes and displacement units count elements of the buffer
 * that is given. Any thread may access it, and one at a time may open and close epochs. The buffers of an access are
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

    /** The core attaches no empty memory, but a program may, and then detaches it. */
    private final AtomicInteger emptyAttachments = new AtomicInteger();

    private final int members;
    private final int unit;
    private @Nullable Window window;
    private volatile Errhandler errhandler = Errhandler.FATAL;
    private volatile Info hints;
    private volatile String name = "";
    private volatile boolean noLocks;

    private interface Maker {
        Window make(Team team, int unit);
    }

    private Win(Info info, Comm comm, @Nullable Buffer base, int dispUnit, Maker maker) throws MPIException {
        try {
            hints = Info.copyOf(info);
            noLocks = Boolean.parseBoolean(hints.get("no_locks"));
            unit = base == null ? dispUnit : Math.multiplyExact(dispUnit, Buffers.elementBytes(base));
            members = comm.team().size();
            window = maker.make(comm.team(), unit);
        } catch (RuntimeException e) {
            throw comm.raise("new Win", e);
        }
    }

    /** Makes a window of the first {@code size} elements of a direct buffer, which starts at a multiple of 8 bytes. The window ends with the buffer if that is shorter. It is collective. */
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
        } catch (ClassedFault fault) {
            throw failTogether(team, fault);
        }
        return team.createWindow(memory, unit);
    }

    /** Takes part with a unit that the core refuses, so that the other members throw too, and do not wait for ever. */
    private static ClassedFault failTogether(Team team, ClassedFault fault) {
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
        if (size == 0) {
            return MemorySegment.NULL;
        } else if (base == null || !base.isDirect()) {
            throw new ClassedFault(MPI.ERR_BUFFER, "a window needs a direct buffer, as from MPI.newByteBuffer");
        } else if (size < 0) {
            throw new ClassedFault(MPI.ERR_SIZE, "size " + size + " is negative");
        }
        return Buffers.segment(base).asSlice(0, bytes(base, Math.min(size, base.capacity())));
    }

    private Window window() {
        Window open = window;
        if (open == null) {
            throw new ClassedFault(MPI.ERR_WIN, "the window has been freed");
        }
        return open;
    }

    private void detach(Window open, Buffer base) {
        try {
            open.detach(Buffers.segment(base));
        } catch (IllegalArgumentException notAttached) {
            if (emptyAttachments.getAndUpdate(count -> Math.max(0, count - 1)) == 0) {
                throw notAttached;
            }
        }
    }

    private Window lockable() {
        if (noLocks) {
            throw new ClassedFault(MPI.ERR_RMA_SYNC, "the window was made with the hint no_locks");
        }
        return window();
    }

    private int target(int rank) {
        if ((rank < 0 || rank >= members) && rank != MPI.PROC_NULL) {
            throw new ClassedFault(MPI.ERR_RANK, "rank " + rank + " is outside the window's 0 to " + (members - 1));
        }
        return rank;
    }

    private MPIException raise(String call, RuntimeException e) {
        int errorClass = e instanceof IllegalStateException
                ? MPI.ERR_RMA_SYNC
                : e instanceof IndexOutOfBoundsException
                        ? ClassedFault.ERR_RMA_RANGE
                        : e instanceof UnsupportedOperationException ? ClassedFault.ERR_RMA_FLAVOR : MPI.SUCCESS;
        return errhandler.raise(
                call, errorClass == MPI.SUCCESS ? e : new ClassedFault(errorClass, String.valueOf(e.getMessage())));
    }

    private @Nullable Object attribute(int keyval) {
        return switch (keyval) {
            case MPI.WIN_BASE -> window().memory().address();
            case MPI.WIN_SIZE -> Math.toIntExact(window().memory().byteSize());
            case MPI.WIN_DISP_UNIT -> unit;
            default -> attributes.get(keyval);
        };
    }

    private Request completed(int targetRank) throws MPIException {
        flushLocal(targetRank);
        return Request.finished(0);
    }

    /** Adds memory to a dynamic window. A rank's first has displacement 0, and each further one the next multiple of 8 bytes after those attached. */
    public void attach(Buffer base, int size) throws MPIException {
        try {
            if (size != 0) {
                var _ = window().attach(memory(base, size));
            } else {
                emptyAttachments.incrementAndGet();
            }
        } catch (RuntimeException e) {
            throw raise("attach", e);
        }
    }

    /** Takes back what {@link #attach} added. */
    public void detach(Buffer base) throws MPIException {
        try {
            detach(window(), base);
        } catch (RuntimeException e) {
            throw raise("detach", e);
        }
    }

    /** Returns the members. */
    public Group getGroup() throws MPIException {
        try {
            return new Group(window().group());
        } catch (RuntimeException e) {
            throw raise("getGroup", e);
        }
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
        ThreadScratch scratch = ThreadScratch.get();
        try {
            window().put(
                            Buffers.span(scratch.in, origin, orgCount, orgType),
                            target(targetRank),
                            targetDisp,
                            targetCount,
                            Datatype.layoutOf(targetType));
        } catch (RuntimeException e) {
            throw raise("put", e);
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
        ThreadScratch scratch = ThreadScratch.get();
        try {
            window().get(
                            Buffers.span(scratch.in, origin, orgCount, orgType),
                            target(targetRank),
                            targetDisp,
                            targetCount,
                            Datatype.layoutOf(targetType));
        } catch (RuntimeException e) {
            throw raise("get", e);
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
        ThreadScratch scratch = ThreadScratch.get();
        try {
            window().accumulate(
                            Buffers.span(scratch.in, origin, orgCount, orgType),
                            target(targetRank),
                            targetDisp,
                            targetCount,
                            Datatype.layoutOf(targetType),
                            Op.on(op, targetType));
        } catch (RuntimeException e) {
            throw raise("accumulate", e);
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
        ThreadScratch scratch = ThreadScratch.get();
        try {
            Span operands = MPI.NO_OP.equals(op) ? Span.empty() : Buffers.span(scratch.in, origin, orgCount, orgType);
            window().getAccumulate(
                            operands,
                            Buffers.span(scratch.out, result, resultCount, resultType),
                            target(targetRank),
                            targetDisp,
                            targetCount,
                            Datatype.layoutOf(targetType),
                            Op.on(op, targetType));
        } catch (RuntimeException e) {
            throw raise("getAccumulate", e);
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
        ThreadScratch scratch = ThreadScratch.get();
        try {
            window().compareAndSwap(
                            Buffers.span(scratch.in, origin, 1, targetType),
                            Buffers.span(scratch.other, compareAddr, 1, targetType),
                            Buffers.span(scratch.out, resultAddr, 1, targetType),
                            target(targetRank),
                            targetDisp);
        } catch (RuntimeException e) {
            throw raise("compareAndSwap", e);
        } finally {
            scratch.clear();
        }
    }

    /** Completes every member's accesses and, unless {@link MPI#MODE_NOSUCCEED} is asserted, allows more. It is collective. */
    public void fence(int assertion) throws MPIException {
        try {
            window().fence((assertion & MPI.MODE_NOSUCCEED) == 0);
        } catch (RuntimeException e) {
            throw raise("fence", e);
        }
    }

    /** Opens an epoch on members that call {@link #post}. */
    public void start(Group group, int assertion) throws MPIException {
        try {
            window().start(Group.membersOf(group));
        } catch (RuntimeException e) {
            throw raise("start", e);
        }
    }

    /** Completes the accesses since {@link #start}. */
    public void complete() throws MPIException {
        try {
            window().complete();
        } catch (RuntimeException e) {
            throw raise("complete", e);
        }
    }

    /** Lets these members access this rank's memory. */
    public void post(Group group, int assertion) throws MPIException {
        try {
            window().post(Group.membersOf(group));
        } catch (RuntimeException e) {
            throw raise("post", e);
        }
    }

    /** Waits until the members of {@link #post} have called {@link #complete}. */
    public void waitFor() throws MPIException {
        try {
            window().await();
        } catch (RuntimeException e) {
            throw raise("waitFor", e);
        }
    }

    /** Does a {@link #waitFor} if that would return at once, and returns whether it did. */
    public boolean test() throws MPIException {
        try {
            return window().test();
        } catch (RuntimeException e) {
            throw raise("test", e);
        }
    }

    /** Waits for a member's lock, and opens an epoch on it. */
    public void lock(int lockType, int rank, int assertion) throws MPIException {
        try {
            if (lockType != MPI.LOCK_EXCLUSIVE && lockType != MPI.LOCK_SHARED) {
                throw new ClassedFault(
                        MPI.ERR_LOCKTYPE, "lockType " + lockType + " is neither LOCK_EXCLUSIVE nor LOCK_SHARED");
            }
            lockable().lock(target(rank), lockType == MPI.LOCK_EXCLUSIVE);
        } catch (RuntimeException e) {
            throw raise("lock", e);
        }
    }

    /** Completes the accesses to a member, and gives up its lock. */
    public void unlock(int rank) throws MPIException {
        try {
            window().unlock(target(rank));
        } catch (RuntimeException e) {
            throw raise("unlock", e);
        }
    }

    /** Opens an epoch with a shared lock on every member. */
    public void lockAll(int assertion) throws MPIException {
        try {
            lockable().lockAll();
        } catch (RuntimeException e) {
            throw raise("lockAll", e);
        }
    }

    /** Ends the epoch of {@link #lockAll}. */
    public void unlockAll() throws MPIException {
        try {
            window().unlockAll();
        } catch (RuntimeException e) {
            throw raise("unlockAll", e);
        }
    }

    /** Orders this rank's loads and stores against the accesses of others. */
    public void sync() throws MPIException {
        try {
            window().sync();
        } catch (RuntimeException e) {
            throw raise("sync", e);
        }
    }

    /** Waits until the accesses to a locked member have taken effect. */
    public void flush(int targetRank) throws MPIException {
        try {
            window().flush(target(targetRank));
        } catch (RuntimeException e) {
            throw raise("flush", e);
        }
    }

    /** Does a {@link #flush} for every locked member. */
    public void flushAll() throws MPIException {
        try {
            window().flushAll();
        } catch (RuntimeException e) {
            throw raise("flushAll", e);
        }
    }

    /** Waits until the buffers of the accesses to a member are free. */
    public void flushLocal(int targetRank) throws MPIException {
        try {
            window().flushLocal(target(targetRank));
        } catch (RuntimeException e) {
            throw raise("flushLocal", e);
        }
    }

    /** Does a {@link #flushLocal} for every member. */
    public void flushLocalAll() throws MPIException {
        try {
            for (int rank = 0; rank < members; rank++) {
                window().flushLocal(rank);
            }
        } catch (RuntimeException e) {
            throw raise("flushLocalAll", e);
        }
    }

    /** Waits for all members, and gives up the window. */
    @Override
    public void free() throws MPIException {
        try {
            window().close();
            window = null;
        } catch (RuntimeException e) {
            throw raise("free", e);
        }
    }

    /** Keeps a copy of the hints. */
    public void setInfo(Info info) throws MPIException {
        try {
            hints = Info.copyOf(info);
        } catch (RuntimeException e) {
            throw raise("setInfo", e);
        }
    }

    /** Returns a copy of the hints. */
    public Info getInfo() throws MPIException {
        try {
            return Info.copyOf(hints);
        } catch (RuntimeException e) {
            throw raise("getInfo", e);
        }
    }

    /** Sets the name, for people to read. */
    public void setName(String name) throws MPIException {
        try {
            this.name = name.substring(0, Math.min(name.length(), MPI.MAX_OBJECT_NAME - 1));
        } catch (RuntimeException e) {
            throw raise("setName", e);
        }
    }

    /** Returns the name, which is empty until it is set. */
    public String getName() throws MPIException {
        try {
            return name;
        } catch (RuntimeException e) {
            throw raise("getName", e);
        }
    }

    /** Says what an error in a call of this object does. */
    public void setErrhandler(Errhandler errhandler) throws MPIException {
        try {
            this.errhandler = Objects.requireNonNull(errhandler, "errhandler");
        } catch (RuntimeException e) {
            throw raise("setErrhandler", e);
        }
    }

    /** Returns what {@link #setErrhandler} set. */
    public Errhandler getErrhandler() throws MPIException {
        try {
            return errhandler;
        } catch (RuntimeException e) {
            throw raise("getErrhandler", e);
        }
    }

    /** Ends the job if an error would. */
    public void callErrhandler(int errorCode) throws MPIException {
        errhandler.call(errorCode);
    }

    /** Returns a new key for attributes. */
    public static int createKeyval() throws MPIException {
        try {
            return AttributeValues.createKey();
        } catch (RuntimeException e) {
            throw MPI.raise("createKeyval", e);
        }
    }

    /** Gives a key up. */
    public static void freeKeyval(int keyval) throws MPIException {
        try {
            AttributeValues.freeKey(keyval);
        } catch (RuntimeException e) {
            throw MPI.raise("freeKeyval", e);
        }
    }

    /** Sets an attribute. */
    public void setAttr(int keyval, @Nullable Object value) throws MPIException {
        try {
            attributes.set(keyval, value);
        } catch (RuntimeException e) {
            throw raise("setAttr", e);
        }
    }

    /** Returns an attribute, or null if it is not set. */
    public @Nullable Object getAttr(int keyval) throws MPIException {
        try {
            return attribute(keyval);
        } catch (RuntimeException e) {
            throw raise("getAttr", e);
        }
    }

    /** Removes an attribute. */
    public void deleteAttr(int keyval) throws MPIException {
        try {
            attributes.delete(keyval);
        } catch (RuntimeException e) {
            throw raise("deleteAttr", e);
        }
    }
}
