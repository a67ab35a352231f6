package io.jbtl.mpijava;

import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import java.util.Arrays;

/**
 * The collectives on {@code MPI.OBJECT}. Each first exchanges the sizes of the serialised parts, and then the parts. An
 * array of parts has one for each member, and is empty on a member for which it is not significant.
 */
public final class ObjectCollectives {
    private final Team team;

    public ObjectCollectives(Team team) {
        this.team = team;
    }

    /** Serialised parts, one after the other. */
    private static final class Parts {
        final long[] sizes;
        final long[] offsets;
        final byte[] bytes;

        Parts(long[] sizes) {
            this.sizes = sizes;
            offsets = new long[sizes.length];
            long total = 0;
            for (int i = 0; i < sizes.length; i++) {
                offsets[i] = total;
                total += sizes[i];
                if (sizes[i] < 0 || total > Integer.MAX_VALUE - 8) {
                    throw new IllegalArgumentException("the serialised objects of one call must stay below 2 GiB");
                }
            }
            bytes = new byte[(int) total];
        }

        static Parts of(ObjectItems[] items) {
            byte[][] each = new byte[items.length][];
            long[] sizes = new long[items.length];
            for (int i = 0; i < items.length; i++) {
                each[i] = items[i].serialize();
                sizes[i] = each[i].length;
            }
            Parts parts = new Parts(sizes);
            for (int i = 0; i < each.length; i++) {
                System.arraycopy(each[i], 0, parts.bytes, (int) parts.offsets[i], each[i].length);
            }
            return parts;
        }

        byte[] part(int member) {
            return Arrays.copyOfRange(bytes, (int) offsets[member], (int) (offsets[member] + sizes[member]));
        }

        void storeIn(ObjectItems[] items) {
            for (int i = 0; i < items.length; i++) {
                items[i].deserialize(part(i));
            }
        }
    }

    public void bcast(ObjectItems items, int root) {
        byte[] message = bcast(team.rank() == root ? items.serialize() : new byte[0], root);
        if (team.rank() != root) {
            items.deserialize(message);
        }
    }

    private byte[] bcast(byte[] roots, int root) {
        int[] size = {roots.length};
        team.bcast(Span.of(size), root);
        byte[] message = team.rank() == root ? roots : new byte[size[0]];
        team.bcast(Span.of(message), root);
        return message;
    }

    public void gather(ObjectItems mine, ObjectItems[] all, int root) {
        gather(mine.serialize(), root).storeIn(all);
    }

    private Parts gather(byte[] mine, int root) {
        long[] sizes = new long[team.size()];
        team.gather(Span.of(new long[] {mine.length}), Span.of(sizes), root);
        Parts parts = new Parts(sizes);
        team.gatherv(Span.of(mine), Span.of(parts.bytes), sizes, parts.offsets, root);
        return parts;
    }

    public void scatter(ObjectItems[] all, ObjectItems mine, int root) {
        Parts parts = Parts.of(all);
        long[] size = new long[1];
        team.scatter(Span.of(parts.sizes), Span.of(size), root);
        byte[] message = new Parts(size).bytes;
        team.scatterv(Span.of(parts.bytes), parts.sizes, parts.offsets, Span.of(message), root);
        mine.deserialize(message);
    }

    public void allgather(ObjectItems mine, ObjectItems[] all) {
        allgather(mine.serialize()).storeIn(all);
    }

    private Parts allgather(byte[] mine) {
        long[] sizes = new long[team.size()];
        team.allgather(Span.of(new long[] {mine.length}), Span.of(sizes));
        Parts parts = new Parts(sizes);
        team.allgatherv(Span.of(mine), Span.of(parts.bytes), sizes, parts.offsets);
        return parts;
    }

    public void alltoall(ObjectItems[] leaving, ObjectItems[] coming) {
        Parts out = Parts.of(leaving);
        long[] sizes = new long[team.size()];
        team.alltoall(Span.of(out.sizes), Span.of(sizes));
        Parts in = new Parts(sizes);
        team.alltoallv(Span.of(out.bytes), out.sizes, out.offsets, Span.of(in.bytes), sizes, in.offsets);
        in.storeIn(coming);
    }

    /** Combines two arrays that have the class and the layout of a reduction's input, into the second. */
    public interface Reducer {
        void combine(Object[] left, Object[] right);
    }

    /** Returns the result at the root, laid out as the input is. Elsewhere it returns the input. */
    public ObjectItems reduce(ObjectItems mine, Reducer reducer, int root) {
        Parts parts = gather(mine.serialize(), root);
        return team.rank() == root ? fold(parts, team.size(), mine, reducer) : mine;
    }

    public void allreduce(ObjectItems mine, ObjectItems result, Reducer reducer) {
        ObjectItems sum = reduce(mine, reducer, 0);
        result.deserialize(bcast(team.rank() == 0 ? sum.serialize() : new byte[0], 0));
    }

    public void scan(ObjectItems mine, ObjectItems result, Reducer reducer) {
        result.deserialize(fold(allgather(mine.serialize()), team.rank() + 1, mine, reducer)
                .serialize());
    }

    private static ObjectItems fold(Parts parts, int members, ObjectItems shape, Reducer reducer) {
        ObjectItems sum = shape.blank();
        sum.deserialize(parts.part(members - 1));
        for (int member = members - 2; member >= 0; member--) {
            ObjectItems left = shape.blank();
            left.deserialize(parts.part(member));
            reducer.combine(left.array(), sum.array());
        }
        return sum;
    }
}
