package mpi;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An ordered set of processes. Any thread may use it. */
public final class Group implements Freeable {
    static final Group EMPTY = new Group(io.jbtl.mpi.Group.empty());

    private static final Errors ERRORS = new Errors(null, Group.class);

    private volatile io.jbtl.mpi.@Nullable Group members;

    Group(io.jbtl.mpi.Group members) {
        this.members = members;
    }

    static io.jbtl.mpi.Group membersOf(@Nullable Group group) {
        io.jbtl.mpi.Group members = group == null ? null : group.members;
        if (members == null) {
            throw new ErrorClassException(MPI.ERR_GROUP, "the group is null, or has been freed");
        }
        return members;
    }

    private static int orUndefined(int rank) {
        return rank == io.jbtl.mpi.Group.NO_RANK ? MPI.UNDEFINED : rank;
    }

    static int likeness(io.jbtl.mpi.Group a, io.jbtl.mpi.Group b) {
        return a.equals(b) ? MPI.IDENT : a.sameMembers(b) ? MPI.SIMILAR : MPI.UNEQUAL;
    }

    /** Returns the number of members. */
    public int getSize() throws MPIException {
        return ERRORS.call("getSize", () -> membersOf(this).size());
    }

    /** Returns this process's rank, or {@link MPI#UNDEFINED}. */
    public int getRank() throws MPIException {
        return ERRORS.call(
                "getRank",
                () -> orUndefined(membersOf(this)
                        .rankOf(RankSession.calling().core().world().rank())));
    }

    @Override
    public void free() throws MPIException {
        ERRORS.run("free", () -> {
            var _ = membersOf(this);
            if (!equals(EMPTY)) {
                members = null;
            }
        });
    }

    /** Returns whether it has been freed. */
    public boolean isNull() {
        return members == null;
    }

    /** Returns the ranks in {@code group2} of these members of {@code group1}, or {@link MPI#UNDEFINED}. */
    public static int[] translateRanks(Group group1, int[] ranks1, Group group2) throws MPIException {
        return ERRORS.call(
                "translateRanks",
                () -> Arrays.stream(membersOf(group1).translate(ranks1, membersOf(group2)))
                        .map(Group::orUndefined)
                        .toArray());
    }

    /** Returns {@link MPI#IDENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
    public static int compare(Group group1, Group group2) throws MPIException {
        return ERRORS.call("compare", () -> likeness(membersOf(group1), membersOf(group2)));
    }

    /** Returns the members of the first group, and then the others of the second. */
    public static Group union(Group group1, Group group2) throws MPIException {
        return ERRORS.call("union", () -> new Group(membersOf(group1).union(membersOf(group2))));
    }

    /** Returns the members of the first group that are in the second. */
    public static Group intersection(Group group1, Group group2) throws MPIException {
        return ERRORS.call("intersection", () -> new Group(membersOf(group1).intersection(membersOf(group2))));
    }

    /** Returns the members of the first group that are not in the second. */
    public static Group difference(Group group1, Group group2) throws MPIException {
        return ERRORS.call("difference", () -> new Group(membersOf(group1).difference(membersOf(group2))));
    }

    /** Returns the group of these members. */
    public Group incl(int[] ranks) throws MPIException {
        return ERRORS.call("incl", () -> new Group(membersOf(this).include(ranks)));
    }

    /** Returns the group of all other members. */
    public Group excl(int[] ranks) throws MPIException {
        return ERRORS.call("excl", () -> new Group(membersOf(this).exclude(ranks)));
    }

    /** Returns the group of the members in these ranges: each a first rank, a last rank and a stride. */
    public Group rangeIncl(int[][] ranges) throws MPIException {
        return ERRORS.call("rangeIncl", () -> new Group(membersOf(this).includeRanges(ranges)));
    }

    /** Returns the group of the members outside these ranges. */
    public Group rangeExcl(int[][] ranges) throws MPIException {
        return ERRORS.call("rangeExcl", () -> new Group(membersOf(this).excludeRanges(ranges)));
    }
}
