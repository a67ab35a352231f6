package io.jbtl.mpi.object;

import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import java.util.ArrayList;
import java.util.List;

/** The collectives on parcels. Each first exchanges their sizes. A list has a parcel for each member, and is empty on a member for which it is not significant. */
public record ParcelCollectives(Team team) {
    /** Parcels one after the other. */
    private static final class Row {
        final long[] sizes;
        final long[] offsets;
        final Span bytes;

        Row(long[] sizes) {
            this.sizes = sizes;
            offsets = offsetsOf(sizes);
            bytes = Parcels.allocate(offsets[sizes.length - 1] + sizes[sizes.length - 1]);
        }

        Row(List<Span> parcels) {
            sizes = parcels.stream().mapToLong(Span::bytes).toArray();
            offsets = offsetsOf(sizes);
            bytes = Parcels.join(parcels);
        }

        private static long[] offsetsOf(long[] sizes) {
            long[] offsets = new long[sizes.length];
            for (int i = 1; i < sizes.length; i++) {
                offsets[i] = offsets[i - 1] + sizes[i - 1];
            }
            return offsets;
        }

        List<Span> parcels() {
            List<Span> parcels = new ArrayList<>(sizes.length);
            for (int i = 0; i < sizes.length; i++) {
                parcels.add(bytes.slice(offsets[i], sizes[i]));
            }
            return parcels;
        }
    }

    public Span bcast(Span roots, int root) {
        long[] size = {roots.bytes()};
        team.bcast(Span.of(size), root);
        Span parcel = team.rank() == root ? roots : Parcels.allocate(size[0]);
        team.bcast(parcel, root);
        return parcel;
    }

    public List<Span> gather(Span mine, int root) {
        long[] sizes = new long[team.size()];
        team.gather(Span.of(new long[] {mine.bytes()}), Span.of(sizes), root);
        var all = new Row(sizes);
        team.gatherv(mine, all.bytes, sizes, all.offsets, root);
        return team.rank() == root ? all.parcels() : List.of();
    }

    public Span scatter(List<Span> roots, int root) {
        var all = new Row(roots);
        long[] size = {0};
        team.scatter(Span.of(all.sizes), Span.of(size), root);
        Span mine = Parcels.allocate(size[0]);
        team.scatterv(all.bytes, all.sizes, all.offsets, mine, root);
        return mine;
    }

    public List<Span> allgather(Span mine) {
        long[] sizes = new long[team.size()];
        team.allgather(Span.of(new long[] {mine.bytes()}), Span.of(sizes));
        var all = new Row(sizes);
        team.allgatherv(mine, all.bytes, sizes, all.offsets);
        return all.parcels();
    }

    public List<Span> alltoall(List<Span> leaving) {
        var out = new Row(leaving);
        long[] sizes = new long[team.size()];
        team.alltoall(Span.of(out.sizes), Span.of(sizes));
        var in = new Row(sizes);
        team.alltoallv(out.bytes, out.sizes, out.offsets, in.bytes, sizes, in.offsets);
        return in.parcels();
    }
}
