package mpi;

import io.jbtl.mpi.Team;
import io.jbtl.mpi.Topology;
import org.jspecify.annotations.Nullable;

/** The collectives among the neighbours in a topology, in the manner of {@link CollectiveCalls}. */
final class NeighborCollectives {
    private final Team team;

    /** The numbers of sources and of destinations. */
    private final int from;

    private final int to;

    NeighborCollectives(Team team) {
        Topology topology = team.topology();
        if (topology == null) {
            throw new ClassedFault(MPI.ERR_TOPOLOGY, "the communicator has no topology");
        }
        this.team = team;
        from = topology.sources(team.rank()).length;
        to = topology.destinations(team.rank()).length;
    }

    io.jbtl.mpi.@Nullable Request allGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            boolean wait) {
        return IntercommCollectives.end(
                team.ineighborAlltoallw(
                        PeerSpans.same(Buffers.span(sendbuf, sendcount, sendtype), to),
                        PeerSpans.inRow(recvbuf, recvcount, recvtype, from)),
                wait);
    }

    io.jbtl.mpi.@Nullable Request allGatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype,
            boolean wait) {
        return IntercommCollectives.end(
                team.ineighborAlltoallw(
                        PeerSpans.same(Buffers.span(sendbuf, sendcount, sendtype), to),
                        PeerSpans.placed(recvbuf, recvcounts, displs, recvtype, from)),
                wait);
    }

    io.jbtl.mpi.@Nullable Request allToAll(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            boolean wait) {
        return IntercommCollectives.end(
                team.ineighborAlltoallw(
                        PeerSpans.inRow(sendbuf, sendcount, sendtype, to),
                        PeerSpans.inRow(recvbuf, recvcount, recvtype, from)),
                wait);
    }

    io.jbtl.mpi.@Nullable Request allToAllv(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype recvtype,
            boolean wait) {
        return IntercommCollectives.end(
                team.ineighborAlltoallw(
                        PeerSpans.placed(sendbuf, sendcounts, sdispls, sendtype, to),
                        PeerSpans.placed(recvbuf, recvcounts, rdispls, recvtype, from)),
                wait);
    }
}
