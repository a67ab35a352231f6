package io.jbtl.mpi;

import java.util.Arrays;
import java.util.BitSet;

/**
 * An ordered set of processes, each named by its rank in the world: MPI's group. A member's place in the order is its
 * rank in the group. Two groups are equal if they have the same members in the same order.
 *
 * <p>A group is a plain value, which needs no communication and no release. It is immutable, and any thread may use it;
 * arrays are copied. A rank that is outside the group, or is listed twice, gives an {@link IllegalArgumentException}.
 */
public final class Group {
    /** The rank of a process that is not in the group. It is no wildcard, so a send or a receive refuses it. */
    public static final int NO_RANK = -3;

    private static final Group EMPTY = new Group(new int[0]);

    private final int[] worldRanks;

    /** For looking up a world rank: each entry has one in its high half and its rank here in the low, in ascending order. */
    private final long[] byWorldRank;

    private Group(int[] worldRanks) {
        this.worldRanks = worldRanks;
        byWorldRank = new long[worldRanks.length];
        for (int rank = 0; rank < worldRanks.length; rank++) {
            if (worldRanks[rank] < 0) {
                throw new IllegalArgumentException("a rank in the world is 0 or more, not " + worldRanks[rank]);
            }
            byWorldRank[rank] = (long) worldRanks[rank] << 32 | rank;
        }
        Arrays.sort(byWorldRank);
        for (int i = 1; i < byWorldRank.length; i++) {
            if (byWorldRank[i] >> 32 == byWorldRank[i - 1] >> 32) {
                throw new IllegalArgumentException("rank " + (byWorldRank[i] >> 32) + " is listed twice");
            }
        }
    }

    /** Returns the group of these ranks of the world, in this order. */
    public static Group of(int... worldRanks) {
        return new Group(worldRanks.clone());
    }

    /** Returns the group with no members. */
    public static Group empty() {
        return EMPTY;
    }

    /** Returns the number of members. */
    public int size() {
        return worldRanks.length;
    }

    /** Returns a member's rank in the world. */
    public int worldRank(int rank) {
        return worldRanks[checked(rank)];
    }

    /** Returns the members' ranks in the world, in this group's order. */
    public int[] worldRanks() {
        return worldRanks.clone();
    }

    /** Returns the rank in this group of a rank of the world, or {@link #NO_RANK}. */
    public int rankOf(int worldRank) {
        int found = Arrays.binarySearch(byWorldRank, (long) worldRank << 32);
        int at = found >= 0 ? found : -found - 1;
        return at < size() && byWorldRank[at] >> 32 == worldRank ? (int) byWorldRank[at] : NO_RANK;
    }

    /** Returns the ranks in {@code other} of these members, with {@link #NO_RANK} for one that is not in it. {@link Team#PROC_NULL} stays as it is. */
    public int[] translate(int[] ranks, Group other) {
        int[] translated = ranks.clone();
        for (int i = 0; i < translated.length; i++) {
            if (translated[i] != Team.PROC_NULL) {
                translated[i] = other.rankOf(worldRank(translated[i]));
            }
        }
        return translated;
    }

    /** Returns the ranks here of all members of a subgroup, in its order. */
    int[] ranksOf(Group subgroup) {
        int[] ranks = subgroup.worldRanks();
        for (int i = 0; i < ranks.length; i++) {
            ranks[i] = rankOf(ranks[i]);
            if (ranks[i] == NO_RANK) {
                throw new IllegalArgumentException(
                        "rank " + subgroup.worldRank(i) + " of the world is not in the " + this);
            }
        }
        return ranks;
    }

    /** Returns the group of these members, in this order. */
    public Group include(int... ranks) {
        int[] members = ranks.clone();
        distinct(members);
        for (int i = 0; i < members.length; i++) {
            members[i] = worldRanks[members[i]];
        }
        return new Group(members);
    }

    /** Returns the group of all members but these, in their order. */
    public Group exclude(int... ranks) {
        BitSet kept = distinct(ranks);
        kept.flip(0, size());
        return select(kept);
    }

    /** Does an {@link #include} of ranges. Each is a first rank, a last rank and a stride, which may be negative. */
    public Group includeRanges(int[][] ranges) {
        return include(expand(ranges));
    }

    /** Does an {@link #exclude} of ranges, given as for {@link #includeRanges}. */
    public Group excludeRanges(int[][] ranges) {
        return exclude(expand(ranges));
    }

    /** Returns the group of all these members, followed by the other's that are not among them. */
    public Group union(Group other) {
        int[] added = other.difference(this).worldRanks;
        int[] members = Arrays.copyOf(worldRanks, size() + added.length);
        System.arraycopy(added, 0, members, size(), added.length);
        return new Group(members);
    }

    /** Returns the group of the members that are also in the other, in this group's order. */
    public Group intersection(Group other) {
        return select(ranksIn(other));
    }

    /** Returns the group of the members that are not in the other, in this group's order. */
    public Group difference(Group other) {
        BitSet kept = ranksIn(other);
        kept.flip(0, size());
        return select(kept);
    }

    /** Returns whether the two have the same members, in whatever order. */
    public boolean sameMembers(Group other) {
        return size() == other.size() && ranksIn(other).cardinality() == size();
    }

    private BitSet ranksIn(Group other) {
        BitSet shared = new BitSet();
        for (int rank = 0; rank < size(); rank++) {
            shared.set(rank, other.rankOf(worldRanks[rank]) != NO_RANK);
        }
        return shared;
    }

    private Group select(BitSet ranks) {
        int[] members = new int[ranks.cardinality()];
        for (int i = 0, rank = -1; i < members.length; i++) {
            rank = ranks.nextSetBit(rank + 1);
            members[i] = worldRanks[rank];
        }
        return new Group(members);
    }

    private BitSet distinct(int[] ranks) {
        BitSet seen = new BitSet();
        for (int rank : ranks) {
            if (seen.get(checked(rank))) {
                throw new IllegalArgumentException("rank " + rank + " is listed twice");
            }
            seen.set(rank);
        }
        return seen;
    }

    private int[] expand(int[][] ranges) {
        int[] ranks = new int[size()];
        int count = 0;
        for (int[] range : ranges) {
            if (range.length != 3
                    || range[2] == 0
                    || Long.signum((long) range[1] - range[0]) == -Integer.signum(range[2])) {
                throw new IllegalArgumentException("a range is a first rank, a last rank and a stride that leads from"
                        + " the first towards the last, not " + Arrays.toString(range));
            }
            for (long rank = range[0]; range[2] > 0 ? rank <= range[1] : rank >= range[1]; rank += range[2]) {
                checked((int) rank);
                if (count == ranks.length) {
                    throw new IllegalArgumentException(
                            "the ranges list a rank twice, since they have more than the group's " + size());
                }
                ranks[count++] = (int) rank;
            }
        }
        return Arrays.copyOf(ranks, count);
    }

    private int checked(int rank) {
        if (rank < 0 || rank >= size()) {
            throw new IllegalArgumentException("rank " + rank + " is outside a group of " + size());
        }
        return rank;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Group group && Arrays.equals(worldRanks, group.worldRanks);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(worldRanks);
    }

    @Override
    public String toString() {
        return "group of world ranks " + Arrays.toString(worldRanks);
    }
}
