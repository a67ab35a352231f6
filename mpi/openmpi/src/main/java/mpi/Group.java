package mpi;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An ordered set of processes. Any thread may use it. */
public final class Group implements Freeable {
    private volatile io.jbtl.mpi.@Nullable Group members;

    Group(io.jbtl.mpi.Group members) {
        this.members = members;
    }

    static io.jbtl.mpi.Group membersOf(@Nullable Group group) {
        io.jbtl.mpi.Group members = group == null ? null : group.members;
        if (members == null) {
            throw new ClassedFault(MPI.ERR_GROUP, "the group is null, or has been freed");
        }
        return members;
    }

    private static int orUndefined(int rank) {
        return rank == io.jbtl.mpi.Group.NO_RANK ? MPI.UNDEFINED : rank;
    }

    static int likeness(io.jbtl.mpi.Group a, io.jbtl.mpi.Group b) {
        return a.equals(b) ? MPI.IDENT : a.sameMembers(b) ? MPI.SIMILAR : MPI.UNEQUAL;
    }

    /** The core refuses a bad rank in a list as it does any argument. */
    private static MPIException raise(String call, RuntimeException e) {
        return MPI.raise(
                call,
                e instanceof IllegalArgumentException
                        ? new ClassedFault(MPI.ERR_RANK, String.valueOf(e.getMessage()))
                        : e);
    }

    /** Returns the number of members. */
    public int getSize() throws MPIException {
        try {
            return membersOf(this).size();
        } catch (RuntimeException e) {
            throw raise("getSize", e);
        }
    }

    /** Returns this process's rank, or {@link MPI#UNDEFINED}. */
    public int getRank() throws MPIException {
        try {
            return orUndefined(membersOf(this).rankOf(MPI.core().world().rank()));
        } catch (RuntimeException e) {
            throw raise("getRank", e);
        }
    }

    @Override
    public void free() throws MPIException {
        try {
            var _ = membersOf(this);
            if (!equals(MPI.GROUP_EMPTY)) {
                members = null;
            }
        } catch (RuntimeException e) {
            throw raise("free", e);
        }
    }

    /** Returns whether it has been freed. */
    public boolean isNull() {
        return members == null;
    }

    /** Returns the ranks in {@code group2} of these members of {@code group1}, or {@link MPI#UNDEFINED}. */
    public static int[] translateRanks(Group group1, int[] ranks1, Group group2) throws MPIException {
        try {
            return Arrays.stream(membersOf(group1).translate(ranks1, membersOf(group2)))
                    .map(Group::orUndefined)
                    .toArray();
        } catch (RuntimeException e) {
            throw raise("translateRanks", e);
        }
    }

    /** Returns {@link MPI#IDENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
    public static int compare(Group group1, Group group2) throws MPIException {
        try {
            return likeness(membersOf(group1), membersOf(group2));
        } catch (RuntimeException e) {
            throw raise("compare", e);
        }
    }

    /** Returns the members of the first group, and then the others of the second. */
    public static Group union(Group group1, Group group2) throws MPIException {
        try {
            return new Group(membersOf(group1).union(membersOf(group2)));
        } catch (RuntimeException e) {
            throw raise("union", e);
        }
    }

    /** Returns the members of the first group that are in the second. */
    public static Group intersection(Group group1, Group group2) throws MPIException {
        try {
            return new Group(membersOf(group1).intersection(membersOf(group2)));
        } catch (RuntimeException e) {
            throw raise("intersection", e);
        }
    }

    /** Returns the members of the first group that are not in the second. */
    public static Group difference(Group group1, Group group2) throws MPIException {
        try {
            return new Group(membersOf(group1).difference(membersOf(group2)));
        } catch (RuntimeException e) {
            throw raise("difference", e);
        }
    }

    /** Returns the group of these members. */
    public Group incl(int[] ranks) throws MPIException {
        try {
            return new Group(membersOf(this).include(ranks));
        } catch (RuntimeException e) {
            throw raise("incl", e);
        }
    }

    /** Returns the group of all other members. */
    public Group excl(int[] ranks) throws MPIException {
        try {
            return new Group(membersOf(this).exclude(ranks));
        } catch (RuntimeException e) {
            throw raise("excl", e);
        }
    }

    /** Returns the group of the members in these ranges: each a first rank, a last rank and a stride. */
    public Group rangeIncl(int[][] ranges) throws MPIException {
        try {
            return new Group(membersOf(this).includeRanges(ranges));
        } catch (RuntimeException e) {
            throw raise("rangeIncl", e);
        }
    }

    /** Returns the group of the members outside these ranges. */
    public Group rangeExcl(int[][] ranges) throws MPIException {
        try {
            return new Group(membersOf(this).excludeRanges(ranges));
        } catch (RuntimeException e) {
            throw raise("rangeExcl", e);
        }
    }
}
