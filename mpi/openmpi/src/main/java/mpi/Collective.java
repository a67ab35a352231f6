package mpi;

import io.jbtl.mpi.Intercommunicator;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Topology;
import org.jspecify.annotations.Nullable;

/**
 * The collectives, each for both kinds of communicator, and for all its forms. A null {@code out} stands for the form in place. Where a call
 * {@code blocks}, the result is null or a request that the caller must await.
 */
enum Collective {
    BARRIER,
    BCAST,
    GATHER,
    SCATTER,
    ALLGATHER,
    ALLTOALL,
    NEIGHBOR_ALLGATHER,
    NEIGHBOR_ALLTOALL,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER,
    SCAN,
    EXSCAN;

    io.jbtl.mpi.@Nullable Request start(
            Team team, CollectiveBuffer in, @Nullable CollectiveBuffer out, @Nullable Op op, int root, boolean blocks) {
        if (root < 0 || root >= team.size()) {
            throw new ErrorClassException(
                    MPI.ERR_ROOT, "root " + root + " is outside the communicator's 0 to " + (team.size() - 1));
        }
        CollectiveBuffer result = out == null ? in : out;
        return switch (this) {
            case BARRIER, BCAST -> barrierOrBcast(team, in, root, blocks);
            case GATHER, ALLGATHER -> moveRow(team, result, out == null ? null : in, root, blocks);
            case SCATTER -> moveRow(team, in, out, root, blocks);
            case ALLTOALL -> alltoall(team, in, result, blocks);
            case NEIGHBOR_ALLGATHER, NEIGHBOR_ALLTOALL -> amongNeighbors(team, in, result);
            case REDUCE_SCATTER -> reduceScatter(team, in, result, Op.on(op, in.type), blocks);
            case REDUCE, ALLREDUCE, SCAN, EXSCAN -> reduce(team, in, result, Op.on(op, in.type), root, blocks);
        };
    }

    private io.jbtl.mpi.@Nullable Request barrierOrBcast(Team team, CollectiveBuffer data, int root, boolean blocks) {
        if (!blocks) {
            return this == BARRIER ? team.ibarrier() : team.ibcast(data.single(false), root);
        } else if (this == BARRIER) {
            team.barrier();
        } else {
            team.bcast(data.single(true), root);
        }
        return null;
    }

    /** Gathers into a row with a part for each member, or scatters from it. With no buffer of its {@code own}, a member's items are in the row. */
    private io.jbtl.mpi.@Nullable Request moveRow(
            Team team, CollectiveBuffer row, @Nullable CollectiveBuffer own, int root, boolean blocks) {
        boolean hasRow = this == ALLGATHER || root == team.rank();
        if (own == null && row.varies && !hasRow) {
            throw new ErrorClassException(MPI.ERR_ROOT, "only the root may use the form with counts and one buffer");
        }
        Span all = hasRow ? row.row(team.size(), blocks) : Span.empty();
        Span mine = own != null ? own.single(blocks) : hasRow ? row.part(all, team.rank()) : row.single(blocks);
        long[] counts = row.wideCounts;
        long[] places = row.widePlaces;
        if (!blocks) {
            return switch (this) {
                case GATHER ->
                    row.varies ? team.igatherv(mine, all, counts, places, root) : team.igather(mine, all, root);
                case SCATTER ->
                    row.varies ? team.iscatterv(all, counts, places, mine, root) : team.iscatter(all, mine, root);
                default -> row.varies ? team.iallgatherv(mine, all, counts, places) : team.iallgather(mine, all);
            };
        } else if (row.varies) {
            switch (this) {
                case GATHER -> team.gatherv(mine, all, counts, places, root);
                case SCATTER -> team.scatterv(all, counts, places, mine, root);
                default -> team.allgatherv(mine, all, counts, places);
            }
        } else {
            switch (this) {
                case GATHER -> team.gather(mine, all, root);
                case SCATTER -> team.scatter(all, mine, root);
                default -> team.allgather(mine, all);
            }
        }
        return null;
    }

    private static io.jbtl.mpi.@Nullable Request alltoall(
            Team team, CollectiveBuffer in, CollectiveBuffer out, boolean blocks) {
        int size = team.size();
        if (in.types != null) {
            if (blocks) {
                team.alltoallw(in.spans(size, true), out.spans(size, true));
                return null;
            }
            return team.ialltoallw(in.spans(size, true), out.spans(size, true));
        }
        Span from = in.row(size, blocks);
        Span to = out.row(size, blocks);
        if (!blocks) {
            return in.varies
                    ? team.ialltoallv(from, in.wideCounts, in.widePlaces, to, out.wideCounts, out.widePlaces)
                    : team.ialltoall(from, to);
        } else if (in.varies) {
            team.alltoallv(from, in.wideCounts, in.widePlaces, to, out.wideCounts, out.widePlaces);
        } else {
            team.alltoall(from, to);
        }
        return null;
    }

    private io.jbtl.mpi.Request amongNeighbors(Team team, CollectiveBuffer in, CollectiveBuffer out) {
        Topology topology = team.topology();
        if (topology == null) {
            throw new ErrorClassException(MPI.ERR_TOPOLOGY, "the communicator has no topology");
        }
        return team.ineighborAlltoallw(
                in.spans(topology.destinations(team.rank()).length, this == NEIGHBOR_ALLTOALL),
                out.spans(topology.sources(team.rank()).length, true));
    }

    private io.jbtl.mpi.@Nullable Request reduce(
            Team team, CollectiveBuffer in, CollectiveBuffer out, io.jbtl.mpi.Op op, int root, boolean blocks) {
        Span mine = in.single(blocks);
        boolean hasResult = this == REDUCE ? root == team.rank() : this != EXSCAN || team.rank() != 0;
        Span result = hasResult ? out.single(blocks) : Span.empty();
        if (!blocks) {
            return switch (this) {
                case REDUCE -> team.ireduce(mine, result, op, root);
                case SCAN -> team.iscan(mine, result, op);
                case EXSCAN -> team.iexscan(mine, result, op);
                default -> team.iallreduce(mine, result, op);
            };
        }
        switch (this) {
            case REDUCE -> team.reduce(mine, result, op, root);
            case SCAN -> team.scan(mine, result, op);
            case EXSCAN -> team.exscan(mine, result, op);
            default -> team.allreduce(mine, result, op);
        }
        return null;
    }

    private static io.jbtl.mpi.@Nullable Request reduceScatter(
            Team team, CollectiveBuffer in, CollectiveBuffer out, io.jbtl.mpi.Op op, boolean blocks) {
        Span all = in.shares(team.size(), blocks);
        long mine = in.wideCounts[team.rank()];
        Span share = out.equals(in) ? all.slice(0, mine) : out.items(mine, blocks);
        if (blocks) {
            team.reduceScatter(all, share, in.wideCounts, op);
            return null;
        }
        return team.ireduceScatter(all, share, in.wideCounts, op);
    }

    /** Starts it between two groups, where data goes from each to the other. */
    io.jbtl.mpi.Request start(
            Intercommunicator peers, CollectiveBuffer in, @Nullable CollectiveBuffer out, @Nullable Op op, int root) {
        int size = peers.remoteGroup().size();
        if ((root < 0 && root != MPI.ROOT && root != MPI.PROC_NULL) || root >= size) {
            throw new ErrorClassException(
                    MPI.ERR_ROOT,
                    "root " + root + " is not MPI.ROOT, MPI.PROC_NULL or a remote rank, 0 to " + (size - 1));
        } else if (out == null && this != BARRIER && this != BCAST && this != REDUCE) {
            throw Comm.notForIntercomm();
        }
        CollectiveBuffer result = out == null ? in : out;
        return switch (this) {
            case BARRIER -> peers.ibarrier();
            case BCAST, SCATTER ->
                peers.ialltoallw(atRoot(in, this == SCATTER, root, size), withRoot(result, root, size));
            case GATHER -> peers.ialltoallw(withRoot(in, root, size), atRoot(result, true, root, size));
            case ALLGATHER, ALLTOALL -> peers.ialltoallw(in.spans(size, this == ALLTOALL), result.spans(size, true));
            case REDUCE ->
                peers.ireduce(
                        root >= 0 ? in.single(false) : Span.empty(),
                        root == MPI.ROOT ? result.single(false) : Span.empty(),
                        root == MPI.PROC_NULL ? io.jbtl.mpi.Op.NO_OP : Op.on(op, in.type),
                        root);
            case ALLREDUCE -> peers.iallreduce(in.single(false), result.single(false), Op.on(op, in.type));
            case REDUCE_SCATTER ->
                peers.ireduceScatter(
                        in.shares(peers.group().size(), false),
                        result.items(in.wideCounts[peers.rank()], false),
                        in.wideCounts.clone(),
                        Op.on(op, in.type));
            case NEIGHBOR_ALLGATHER, NEIGHBOR_ALLTOALL, SCAN, EXSCAN -> throw Comm.notForIntercomm();
        };
    }

    /** Returns the root's spans for the other group. Any other rank has none. */
    private static @Nullable Span[] atRoot(CollectiveBuffer buffer, boolean row, int root, int size) {
        return root == MPI.ROOT ? buffer.spans(size, row) : new Span[size];
    }

    /** Returns the one span that a member of the other group has for the root. */
    private static @Nullable Span[] withRoot(CollectiveBuffer buffer, int root, int size) {
        @Nullable Span[] spans = new Span[size];
        if (root >= 0) {
            spans[root] = buffer.single(false);
        }
        return spans;
    }
}
