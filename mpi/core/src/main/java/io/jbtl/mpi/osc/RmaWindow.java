package io.jbtl.mpi.osc;

import io.jbtl.mpi.Datatype;
import io.jbtl.mpi.Group;
import io.jbtl.mpi.Op;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Window;
import io.jbtl.mpi.coll.Operands;
import io.jbtl.mpi.coll.PredefinedOp;
import io.jbtl.mpi.datatype.ElementType;
import io.jbtl.mpi.datatype.TypeMap;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.pml.CommContext;
import io.jbtl.mpi.pml.ProgressEngine;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The one kind of {@link Window}. It has a duplicate of its team, for fences and the messages of post and complete. */
public final class RmaWindow implements Window {
    private final Team team;
    private final ProgressEngine engine;
    private final WindowTargets targets;
    private final Epochs epochs;
    private final boolean dynamic;
    private final int size;
    private boolean closed;

    private RmaWindow(
            Team team,
            CommContext comm,
            WindowTargets.Flavor flavor,
            MemorySegment given,
            long bytes,
            int unit,
            boolean mayMap) {
        this.team = team;
        engine = comm.engine;
        size = team.size();
        dynamic = flavor == WindowTargets.Flavor.DYNAMIC;
        try {
            targets = new WindowTargets(team, comm, flavor, given, bytes, unit, mayMap);
        } catch (RuntimeException e) {
            team.close();
            throw e;
        }
        epochs = new Epochs(team, targets);
        if (!targets.mapped) {
            underLock(() -> engine.countPendingWork(1));
        }
    }

    /** Like the two below, it takes over a duplicate of the program's team, with that duplicate's context. */
    public static Window allocate(Team team, CommContext comm, boolean onOneNode, long bytes, int unit) {
        return new RmaWindow(team, comm, WindowTargets.Flavor.ALLOCATED, MemorySegment.NULL, bytes, unit, onOneNode);
    }

    public static Window create(Team team, CommContext comm, boolean inOneJvm, MemorySegment memory, int unit) {
        return new RmaWindow(team, comm, WindowTargets.Flavor.CREATED, memory, 0, unit, inOneJvm);
    }

    public static Window createDynamic(Team team, CommContext comm) {
        return new RmaWindow(team, comm, WindowTargets.Flavor.DYNAMIC, MemorySegment.NULL, 0, 1, false);
    }

    private void underLock(Runnable action) {
        engine.enter();
        try {
            action.run();
        } finally {
            engine.lock.exit();
        }
    }

    @Override
    public Group group() {
        return team.group();
    }

    @Override
    public MemorySegment memory() {
        return targets.memory;
    }

    @Override
    public Optional<MemorySegment> sharedMemory(int rank) {
        checkRank(rank);
        return targets.mapped ? Optional.of(((MappedTarget) targets.get(rank)).memory) : Optional.empty();
    }

    @Override
    public long attach(MemorySegment memory) {
        requireDynamic();
        engine.enter();
        try {
            return targets.exposed.attach(targets.check(memory));
        } finally {
            engine.lock.exit();
        }
    }

    @Override
    public void detach(MemorySegment memory) {
        requireDynamic();
        underLock(() -> targets.exposed.detach(memory));
    }

    private void requireDynamic() {
        checkOpen();
        if (!dynamic) {
            throw new UnsupportedOperationException("only a dynamic window has memory attached");
        }
    }

    @Override
    public void put(Span origin, int rank, long displacement, long count, Datatype type) {
        TypedBuffer data = fitting(origin, true, count, type);
        Target target = admit(rank);
        if (target != null && data.bytes() != 0) {
            target.put(data, originIn(target, rank, displacement, count, (TypeMap) type), count, (TypeMap) type);
        }
    }

    @Override
    public void get(Span result, int rank, long displacement, long count, Datatype type) {
        TypedBuffer room = fitting(result, false, count, type);
        Target target = admit(rank);
        if (target != null && count * type.size() != 0) {
            target.get(room, originIn(target, rank, displacement, count, (TypeMap) type), count, (TypeMap) type);
        }
    }

    @Override
    public void accumulate(Span origin, int target, long displacement, long count, Datatype type, Op op) {
        TypedBuffer operands = checked(origin, false, count, type);
        update(
                op.combiner() == PredefinedOp.NO_OP ? null : operands,
                null,
                target,
                displacement,
                count,
                (TypeMap) type,
                op);
    }

    @Override
    public void getAccumulate(
            Span origin, Span result, int target, long displacement, long count, Datatype type, Op op) {
        TypedBuffer operands = op.combiner() == PredefinedOp.NO_OP ? null : checked(origin, false, count, type);
        update(operands, checked(result, true, count, type), target, displacement, count, (TypeMap) type, op);
    }

    private void update(
            @Nullable TypedBuffer origin,
            @Nullable TypedBuffer result,
            int rank,
            long displacement,
            long count,
            TypeMap type,
            Op op) {
        Accumulator.check(count, type, op);
        if (origin != null && origin.bytes() != 0 && origin.content() != type.elementType()) {
            Operands.requireType(op, origin);
            ElementType element = Operands.typeOf(op, origin);
            if (element != type.elementType() && element != ElementType.BYTE) {
                throw new IllegalArgumentException("cannot accumulate " + element + "s into a " + type);
            }
        }
        Target target = admit(rank);
        if (target != null && count * type.size() != 0) {
            target.accumulate(origin, result, originIn(target, rank, displacement, count, type), count, type, op);
        }
    }

    @Override
    public void compareAndSwap(Span value, Span expected, Span result, int rank, long displacement) {
        long bytes = result.bytes();
        if (bytes < 1 || bytes > Long.BYTES) {
            throw new IllegalArgumentException("a compare-and-swap takes 1 to 8 bytes, not " + bytes);
        }
        TypeMap type = (TypeMap) Datatype.BYTE;
        TypedBuffer next = checked(value, false, bytes, type);
        TypedBuffer wanted = checked(expected, false, bytes, type);
        TypedBuffer old = checked(result, true, bytes, type);
        Target target = admit(rank);
        if (target != null) {
            target.compareAndSwap(next, wanted, old, originIn(target, rank, displacement, bytes, type));
        }
    }

    /** As in a message, the side that receives may be the larger. */
    private TypedBuffer fitting(Span span, boolean puts, long count, Datatype type) {
        long spare = count * type.size() - span.bytes();
        boolean fits = (count | type.size()) >>> 31 == 0 && (puts ? spare >= 0 : spare <= 0);
        return fits ? engine.checkSpan(span, !puts) : checked(span, !puts, count, type);
    }

    private TypedBuffer checked(Span span, boolean written, long count, Datatype type) {
        if (count < 0 || Math.multiplyHigh(count, type.size()) != 0 || span.bytes() != count * type.size()) {
            throw new IllegalArgumentException(
                    "the origin has " + span.bytes() + " bytes, and the target " + count + " items of " + type.size());
        }
        return engine.checkSpan(span, written);
    }

    /** Returns null for {@link Team#PROC_NULL}. */
    private @Nullable Target admit(int rank) {
        if (rank == Team.PROC_NULL) {
            checkOpen();
            return null;
        }
        epochs.admit(checkRank(rank));
        return targets.get(rank);
    }

    /** Returns the byte at which the first item has its origin, if all the items lie in the target's memory. The target of a dynamic window checks that itself. */
    private long originIn(Target target, int rank, long displacement, long count, TypeMap type) {
        if (dynamic) {
            return displacement;
        }
        try {
            long at = Math.multiplyExact(displacement, target.unit);
            if (at >= 0
                    && Math.addExact(at, type.lowestByte(count)) >= 0
                    && Math.addExact(at, type.highestByte(count)) <= target.size) {
                return at;
            }
        } catch (ArithmeticException _) {
            // That is outside too.
        }
        throw new IndexOutOfBoundsException(
                count + " items of " + type + " at displacement " + displacement + ", in units of " + target.unit
                        + " bytes, lie outside the " + target.size + " bytes of rank " + rank + "'s window");
    }

    private int checkRank(int rank) {
        checkOpen();
        if (rank < 0 || rank >= size) {
            throw new IllegalArgumentException("rank " + rank + " is outside this window's 0 to " + (size - 1));
        }
        return rank;
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("this window is closed");
        }
    }

    @Override
    public void fence(boolean opensEpoch) {
        checkOpen();
        epochs.fence(opensEpoch);
    }

    @Override
    public void post(Group origins) {
        checkOpen();
        epochs.post(origins);
    }

    @Override
    public void start(Group targets) {
        checkOpen();
        epochs.start(targets);
    }

    @Override
    public void complete() {
        epochs.complete();
    }

    @Override
    public void await() {
        var _ = epochs.endExposure(true);
    }

    @Override
    public boolean test() {
        return epochs.endExposure(false);
    }

    @Override
    public void lock(int target, boolean exclusive) {
        if (target != Team.PROC_NULL) {
            epochs.lock(checkRank(target), exclusive);
        }
    }

    @Override
    public void unlock(int target) {
        if (target != Team.PROC_NULL) {
            epochs.unlock(checkRank(target));
        }
    }

    @Override
    public void lockAll() {
        checkOpen();
        epochs.lockAll();
    }

    @Override
    public void unlockAll() {
        epochs.unlockAll();
    }

    @Override
    public void flush(int target) {
        if (target != Team.PROC_NULL) {
            epochs.requireLock(checkRank(target));
            targets.flush(target, true);
        }
    }

    @Override
    public void flushAll() {
        epochs.requireAnyLock();
        targets.flushAll();
    }

    @Override
    public void flushLocal(int target) {
        if (target != Team.PROC_NULL) {
            targets.flush(checkRank(target), false);
        }
    }

    @Override
    public void sync() {
        checkOpen();
        engine.enter();
        try {
            engine.progress(false);
        } finally {
            engine.lock.exit();
        }
        VarHandle.fullFence();
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        epochs.requireOnlyFences("closing a window");
        closed = true;
        try {
            targets.flushAll();
            team.barrier();
        } finally {
            team.close();
            if (!targets.mapped) {
                underLock(() -> engine.countPendingWork(-1));
            }
            targets.close();
        }
    }
}
