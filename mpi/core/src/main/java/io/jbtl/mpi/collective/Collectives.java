package io.jbtl.mpi.collective;

import io.jbtl.mpi.Op;
import io.jbtl.mpi.Request;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.p2p.CollectiveTags;
import io.jbtl.mpi.p2p.CommContext;
import io.jbtl.mpi.p2p.PointToPoint;
import io.jbtl.mpi.progress.ProgressEngine;
import org.jspecify.annotations.Nullable;

/** The collectives of one life of a team: checks the arguments, and runs the plan, to its end if it should wait. */
public final class Collectives {
    private static final BufferRange[] NO_PARTS = {};

    private final PointToPoint team;
    private final CommContext group;
    private final ProgressEngine engine;
    private final ScheduleCache planner;
    private final CollectiveTags tags;
    private final int size;
    private @Nullable CollectiveRequest blocking;

    public Collectives(PointToPoint team, CommContext group, ScheduleCache planner, CollectiveTags tags) {
        this.team = team;
        this.group = group;
        this.engine = group.engine;
        this.planner = planner;
        this.tags = tags;
        this.size = group.ranks.size();
    }

    public Request barrier(boolean wait) {
        return run(ScheduleCache.Kind.BARRIER, 0, 0, TypedBuffer.EMPTY, TypedBuffer.EMPTY, null, wait);
    }

    public Request bcast(Span data, int root, boolean wait) {
        TypedBuffer memory = engine.checkSpan(data, !isRoot(root));
        return run(ScheduleCache.Kind.BROADCAST, memory.bytes(), root, TypedBuffer.EMPTY, memory, null, wait);
    }

    public Request reduce(Span in, Span out, Op op, int root, boolean wait) {
        TypedBuffer mine = operands(in, op);
        TypedBuffer result = isRoot(root) ? holding(out, true, mine.bytes()) : TypedBuffer.EMPTY;
        return run(ScheduleCache.Kind.REDUCE, mine.bytes(), root, mine, result, op, wait);
    }

    public Request allreduce(Span in, Span out, Op op, boolean wait) {
        TypedBuffer mine = operands(in, op);
        return run(ScheduleCache.Kind.ALLREDUCE, mine.bytes(), 0, mine, holding(out, true, mine.bytes()), op, wait);
    }

    public Request gather(Span in, Span out, int root, boolean wait) {
        TypedBuffer all = isRoot(root) ? holding(out, true, in.bytes() * size) : TypedBuffer.EMPTY;
        return run(ScheduleCache.Kind.GATHER, in.bytes(), root, engine.checkSpan(in, false), all, null, wait);
    }

    public Request gatherv(Span in, Span out, long[] counts, long[] displacements, int root, boolean wait) {
        TypedBuffer all = isRoot(root) ? engine.checkSpan(out, true) : TypedBuffer.EMPTY;
        BufferRange[] parts =
                isRoot(root) ? parts(BufferRange.Buffer.OUT, all, counts, displacements, in.bytes()) : NO_PARTS;
        return run(planner.movements(root).gather(in.bytes(), parts), engine.checkSpan(in, false), all, wait);
    }

    public Request scatter(Span in, Span out, int root, boolean wait) {
        TypedBuffer all = isRoot(root) ? holding(in, false, out.bytes() * size) : TypedBuffer.EMPTY;
        return run(ScheduleCache.Kind.SCATTER, out.bytes(), root, all, engine.checkSpan(out, true), null, wait);
    }

    public Request scatterv(Span in, long[] counts, long[] displacements, Span out, int root, boolean wait) {
        TypedBuffer all = isRoot(root) ? engine.checkSpan(in, false) : TypedBuffer.EMPTY;
        BufferRange[] parts =
                isRoot(root) ? parts(BufferRange.Buffer.IN, all, counts, displacements, out.bytes()) : NO_PARTS;
        return run(planner.movements(root).scatter(parts, out.bytes()), all, engine.checkSpan(out, true), wait);
    }

    public Request allgather(Span in, Span out, boolean wait) {
        TypedBuffer all = holding(out, true, in.bytes() * size);
        return run(ScheduleCache.Kind.ALLGATHER, in.bytes(), 0, engine.checkSpan(in, false), all, null, wait);
    }

    public Request allgatherv(Span in, Span out, long[] counts, long[] displacements, boolean wait) {
        TypedBuffer all = engine.checkSpan(out, true);
        BufferRange[] parts = parts(BufferRange.Buffer.OUT, all, counts, displacements, in.bytes());
        return run(planner.movements(0).allgather(parts), engine.checkSpan(in, false), all, wait);
    }

    public Request alltoall(Span in, Span out, boolean wait) {
        if (in.count() % size != 0) {
            throw new IllegalArgumentException("a " + in + " does not divide among " + size + " members");
        }
        TypedBuffer all = holding(out, true, in.bytes());
        return run(ScheduleCache.Kind.ALLTOALL, in.bytes() / size, 0, engine.checkSpan(in, false), all, null, wait);
    }

    public Request alltoallv(
            Span in,
            long[] inCounts,
            long[] inDisplacements,
            Span out,
            long[] outCounts,
            long[] outDisplacements,
            boolean wait) {
        TypedBuffer from = engine.checkSpan(in, false);
        TypedBuffer to = engine.checkSpan(out, true);
        BufferRange[] sent = parts(BufferRange.Buffer.IN, from, inCounts, inDisplacements);
        BufferRange[] received =
                parts(BufferRange.Buffer.OUT, to, outCounts, outDisplacements, sent[group.rank].bytes());
        return run(planner.movements(0).alltoall(sent, received, from.overlaps(to)), from, to, wait);
    }

    private Request run(
            ScheduleCache.Kind kind,
            long bytes,
            int root,
            TypedBuffer in,
            TypedBuffer out,
            @Nullable Op op,
            boolean wait) {
        int unit = op == null ? 1 : op.width() * in.type().bytes();
        boolean inPlace = (op != null || kind == ScheduleCache.Kind.ALLTOALL) && in.overlaps(out);
        team.enter();
        try {
            CollectiveSchedule plan = planner.plan(kind, bytes, root, unit, op == null || op.commutative(), inPlace);
            return start(plan, in, out, op, wait);
        } finally {
            team.exit();
        }
    }

    private Request run(CollectiveSchedule plan, TypedBuffer in, TypedBuffer out, boolean wait) {
        team.enter();
        try {
            return start(plan, in, out, null, wait);
        } finally {
            team.exit();
        }
    }

    private Request start(CollectiveSchedule plan, TypedBuffer in, TypedBuffer out, @Nullable Op op, boolean wait) {
        if (!wait) {
            CollectiveRequest schedule = new CollectiveRequest(group);
            schedule.start(plan, tags.next(), in, out, op);
            return schedule;
        }
        if (blocking == null) {
            blocking = new CollectiveRequest(group);
        } else if (blocking.isRunning()) {
            throw new IllegalStateException(
                    "another blocking collective of this team has not ended: give each thread a duplicate of the team");
        }
        blocking.start(plan, CollectiveTags.BLOCKING, in, out, op);
        blocking.join();
        return blocking;
    }

    private boolean isRoot(int root) {
        return team.checkRank(root) == group.rank;
    }

    private TypedBuffer operands(Span in, Op op) {
        TypedBuffer memory = engine.checkSpan(in, false);
        if (op.combiner() instanceof PredefinedOp builtin && !builtin.takes(memory.type())) {
            throw new IllegalArgumentException(builtin + " does not apply to a " + in);
        }
        if (op.width() != 1 && memory.count() % op.width() != 0) {
            throw new IllegalArgumentException("a " + in + " is no whole number of operands of width " + op.width());
        }
        return memory;
    }

    private TypedBuffer holding(Span span, boolean written, long bytes) {
        if (span.bytes() < bytes) {
            throw new IllegalArgumentException("this collective needs " + bytes + " bytes of "
                    + (written ? "output" : "input") + ", not a " + span);
        }
        return engine.checkSpan(span, written);
    }

    private BufferRange[] parts(
            BufferRange.Buffer buffer, TypedBuffer memory, long[] counts, long[] displacements, long ownBytes) {
        BufferRange[] parts = parts(buffer, memory, counts, displacements);
        if (parts[group.rank].bytes() != ownBytes) {
            throw new IllegalArgumentException("this rank's own part has " + ownBytes + " bytes, but its count makes "
                    + parts[group.rank].bytes());
        }
        return parts;
    }

    private BufferRange[] parts(BufferRange.Buffer buffer, TypedBuffer memory, long[] counts, long[] displacements) {
        if (counts.length != size || displacements.length != size) {
            throw new IllegalArgumentException("each of the " + size + " members needs one count and one displacement");
        }
        BufferRange[] parts = new BufferRange[size];
        int element = memory.type().bytes();
        for (int i = 0; i < size; i++) {
            long count = counts[i];
            long at = count == 0 ? 0 : displacements[i];
            if (count < 0 || at < 0 || count > memory.count() - at) {
                throw new IndexOutOfBoundsException(
                        "the part of rank " + i + ", " + count + " elements at " + at + ", is outside a " + memory);
            }
            parts[i] = new BufferRange(buffer, at * element, count * element);
        }
        return parts;
    }
}
