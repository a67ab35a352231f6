package io.jbtl.mpi.collective;

import io.jbtl.mpi.Op;
import io.jbtl.mpi.Request;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.message.Engine;
import io.jbtl.mpi.message.Group;
import io.jbtl.mpi.message.Messenger;
import io.jbtl.mpi.message.Tags;
import org.jspecify.annotations.Nullable;

/** The collectives of one life of a team: checks the arguments, and runs the plan, to its end if it should wait. */
public final class Collectives {
    private static final Area[] NO_PARTS = {};

    private final Messenger team;
    private final Group group;
    private final Engine engine;
    private final Planner planner;
    private final Tags tags;
    private final int size;
    private @Nullable Schedule blocking;

    public Collectives(Messenger team, Group group, Planner planner, Tags tags) {
        this.team = team;
        this.group = group;
        this.engine = group.engine;
        this.planner = planner;
        this.tags = tags;
        this.size = group.ranks.size();
    }

    public Request barrier(boolean wait) {
        return run(Planner.Kind.BARRIER, 0, 0, TypedBuffer.EMPTY, TypedBuffer.EMPTY, null, wait);
    }

    public Request bcast(Span data, int root, boolean wait) {
        TypedBuffer memory = engine.admit(data, !isRoot(root));
        return run(Planner.Kind.BROADCAST, memory.bytes(), root, TypedBuffer.EMPTY, memory, null, wait);
    }

    public Request reduce(Span in, Span out, Op op, int root, boolean wait) {
        TypedBuffer mine = operands(in, op);
        TypedBuffer result = isRoot(root) ? holding(out, true, mine.bytes()) : TypedBuffer.EMPTY;
        return run(Planner.Kind.REDUCE, mine.bytes(), root, mine, result, op, wait);
    }

    public Request allreduce(Span in, Span out, Op op, boolean wait) {
        TypedBuffer mine = operands(in, op);
        return run(Planner.Kind.ALLREDUCE, mine.bytes(), 0, mine, holding(out, true, mine.bytes()), op, wait);
    }

    public Request gather(Span in, Span out, int root, boolean wait) {
        TypedBuffer all = isRoot(root) ? holding(out, true, in.bytes() * size) : TypedBuffer.EMPTY;
        return run(Planner.Kind.GATHER, in.bytes(), root, engine.admit(in, false), all, null, wait);
    }

    public Request gatherv(Span in, Span out, long[] counts, long[] displacements, int root, boolean wait) {
        TypedBuffer all = isRoot(root) ? engine.admit(out, true) : TypedBuffer.EMPTY;
        Area[] parts = isRoot(root) ? parts(Area.Buffer.OUT, all, counts, displacements, in.bytes()) : NO_PARTS;
        return run(planner.movements(root).gather(in.bytes(), parts), engine.admit(in, false), all, wait);
    }

    public Request scatter(Span in, Span out, int root, boolean wait) {
        TypedBuffer all = isRoot(root) ? holding(in, false, out.bytes() * size) : TypedBuffer.EMPTY;
        return run(Planner.Kind.SCATTER, out.bytes(), root, all, engine.admit(out, true), null, wait);
    }

    public Request scatterv(Span in, long[] counts, long[] displacements, Span out, int root, boolean wait) {
        TypedBuffer all = isRoot(root) ? engine.admit(in, false) : TypedBuffer.EMPTY;
        Area[] parts = isRoot(root) ? parts(Area.Buffer.IN, all, counts, displacements, out.bytes()) : NO_PARTS;
        return run(planner.movements(root).scatter(parts, out.bytes()), all, engine.admit(out, true), wait);
    }

    public Request allgather(Span in, Span out, boolean wait) {
        TypedBuffer all = holding(out, true, in.bytes() * size);
        return run(Planner.Kind.ALLGATHER, in.bytes(), 0, engine.admit(in, false), all, null, wait);
    }

    public Request allgatherv(Span in, Span out, long[] counts, long[] displacements, boolean wait) {
        TypedBuffer all = engine.admit(out, true);
        Area[] parts = parts(Area.Buffer.OUT, all, counts, displacements, in.bytes());
        return run(planner.movements(0).allgather(parts), engine.admit(in, false), all, wait);
    }

    public Request alltoall(Span in, Span out, boolean wait) {
        if (in.count() % size != 0) {
            throw new IllegalArgumentException("a " + in + " does not divide among " + size + " members");
        }
        TypedBuffer all = holding(out, true, in.bytes());
        return run(Planner.Kind.ALLTOALL, in.bytes() / size, 0, engine.admit(in, false), all, null, wait);
    }

    public Request alltoallv(
            Span in,
            long[] inCounts,
            long[] inDisplacements,
            Span out,
            long[] outCounts,
            long[] outDisplacements,
            boolean wait) {
        TypedBuffer from = engine.admit(in, false);
        TypedBuffer to = engine.admit(out, true);
        Area[] sent = parts(Area.Buffer.IN, from, inCounts, inDisplacements);
        Area[] received = parts(Area.Buffer.OUT, to, outCounts, outDisplacements, sent[group.rank].bytes());
        return run(planner.movements(0).alltoall(sent, received, from.overlaps(to)), from, to, wait);
    }

    private Request run(
            Planner.Kind kind, long bytes, int root, TypedBuffer in, TypedBuffer out, @Nullable Op op, boolean wait) {
        int unit = op == null ? 1 : op.width() * in.type().bytes();
        boolean inPlace = (op != null || kind == Planner.Kind.ALLTOALL) && in.overlaps(out);
        team.enter();
        try {
            Plan plan = planner.plan(kind, bytes, root, unit, op == null || op.commutative(), inPlace);
            return start(plan, in, out, op, wait);
        } finally {
            team.exit();
        }
    }

    private Request run(Plan plan, TypedBuffer in, TypedBuffer out, boolean wait) {
        team.enter();
        try {
            return start(plan, in, out, null, wait);
        } finally {
            team.exit();
        }
    }

    private Request start(Plan plan, TypedBuffer in, TypedBuffer out, @Nullable Op op, boolean wait) {
        if (!wait) {
            Schedule schedule = new Schedule(group);
            schedule.start(plan, tags.next(), in, out, op);
            return schedule;
        }
        if (blocking == null) {
            blocking = new Schedule(group);
        } else if (blocking.isRunning()) {
            throw new IllegalStateException(
                    "another blocking collective of this team has not ended: give each thread a duplicate of the team");
        }
        blocking.start(plan, Tags.BLOCKING, in, out, op);
        blocking.join();
        return blocking;
    }

    private boolean isRoot(int root) {
        return team.checkRank(root) == group.rank;
    }

    private TypedBuffer operands(Span in, Op op) {
        TypedBuffer memory = engine.admit(in, false);
        if (op.combiner() instanceof Builtin builtin && !builtin.takes(memory.type())) {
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
        return engine.admit(span, written);
    }

    private Area[] parts(Area.Buffer buffer, TypedBuffer memory, long[] counts, long[] displacements, long ownBytes) {
        Area[] parts = parts(buffer, memory, counts, displacements);
        if (parts[group.rank].bytes() != ownBytes) {
            throw new IllegalArgumentException("this rank's own part has " + ownBytes + " bytes, but its count makes "
                    + parts[group.rank].bytes());
        }
        return parts;
    }

    private Area[] parts(Area.Buffer buffer, TypedBuffer memory, long[] counts, long[] displacements) {
        if (counts.length != size || displacements.length != size) {
            throw new IllegalArgumentException("each of the " + size + " members needs one count and one displacement");
        }
        Area[] parts = new Area[size];
        int element = memory.type().bytes();
        for (int i = 0; i < size; i++) {
            long count = counts[i];
            long at = count == 0 ? 0 : displacements[i];
            if (count < 0 || at < 0 || count > memory.count() - at) {
                throw new IndexOutOfBoundsException(
                        "the part of rank " + i + ", " + count + " elements at " + at + ", is outside a " + memory);
            }
            parts[i] = new Area(buffer, at * element, count * element);
        }
        return parts;
    }
}
