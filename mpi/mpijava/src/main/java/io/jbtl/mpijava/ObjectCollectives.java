package io.jbtl.mpijava;

import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.object.ParcelCollectives;
import java.util.List;
import java.util.stream.Stream;

/** The collectives on {@code MPI.OBJECT}. An array of parts has one for each member, and is empty on a member for which it is not significant. */
public final class ObjectCollectives {
    private final Team team;
    private final ParcelCollectives parcels;

    public ObjectCollectives(Team team) {
        this.team = team;
        parcels = new ParcelCollectives(team);
    }

    private static List<Span> serialize(ObjectItems[] items) {
        return Stream.of(items).map(ObjectItems::serialize).toList();
    }

    private static void store(List<Span> parts, ObjectItems[] items) {
        for (int i = 0; i < items.length; i++) {
            items[i].deserialize(parts.get(i));
        }
    }

    public void bcast(ObjectItems items, int root) {
        Span message = parcels.bcast(team.rank() == root ? items.serialize() : Span.empty(), root);
        if (team.rank() != root) {
            items.deserialize(message);
        }
    }

    public void gather(ObjectItems mine, ObjectItems[] all, int root) {
        store(parcels.gather(mine.serialize(), root), all);
    }

    public void scatter(ObjectItems[] all, ObjectItems mine, int root) {
        mine.deserialize(parcels.scatter(serialize(all), root));
    }

    public void allgather(ObjectItems mine, ObjectItems[] all) {
        store(parcels.allgather(mine.serialize()), all);
    }

    public void alltoall(ObjectItems[] leaving, ObjectItems[] coming) {
        store(parcels.alltoall(serialize(leaving)), coming);
    }

    /** Combines two arrays that have the class and the layout of a reduction's input, into the second. */
    public interface Reducer {
        void combine(Object[] left, Object[] right);
    }

    /** Returns the result at the root, laid out as the input is. Elsewhere it returns the input. */
    public ObjectItems reduce(ObjectItems mine, Reducer reducer, int root) {
        List<Span> parts = parcels.gather(mine.serialize(), root);
        return team.rank() == root ? fold(parts, team.size(), mine, reducer) : mine;
    }

    public void allreduce(ObjectItems mine, ObjectItems result, Reducer reducer) {
        ObjectItems sum = reduce(mine, reducer, 0);
        result.deserialize(parcels.bcast(team.rank() == 0 ? sum.serialize() : Span.empty(), 0));
    }

    public void scan(ObjectItems mine, ObjectItems result, Reducer reducer) {
        result.deserialize(fold(parcels.allgather(mine.serialize()), team.rank() + 1, mine, reducer)
                .serialize());
    }

    private static ObjectItems fold(List<Span> parts, int members, ObjectItems shape, Reducer reducer) {
        ObjectItems sum = shape.blank();
        sum.deserialize(parts.get(members - 1));
        for (int member = members - 2; member >= 0; member--) {
            ObjectItems left = shape.blank();
            left.deserialize(parts.get(member));
            reducer.combine(left.array(), sum.array());
        }
        return sum;
    }
}
