package mpi;

import org.jspecify.annotations.Nullable;

/**
 * The collectives that both kinds of communicator have, with the arguments of {@link Comm}. With {@code wait} a method
 * returns null once the collective has ended, and otherwise its request.
 */
interface CollectiveCalls {
    io.jbtl.mpi.@Nullable Request barrier(boolean wait);

    io.jbtl.mpi.@Nullable Request bcast(@Nullable Object buf, int count, Datatype type, int root, boolean wait);

    io.jbtl.mpi.@Nullable Request gather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root,
            boolean wait);

    io.jbtl.mpi.@Nullable Request gatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype,
            int root,
            boolean wait);

    io.jbtl.mpi.@Nullable Request scatter(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root,
            boolean wait);

    io.jbtl.mpi.@Nullable Request scatterv(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] displs,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root,
            boolean wait);

    io.jbtl.mpi.@Nullable Request allGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            boolean wait);

    io.jbtl.mpi.@Nullable Request allGatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype,
            boolean wait);

    io.jbtl.mpi.@Nullable Request allToAll(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            boolean wait);

    io.jbtl.mpi.@Nullable Request allToAllv(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype recvtype,
            boolean wait);

    io.jbtl.mpi.@Nullable Request allToAllw(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype[] sendtypes,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype[] recvtypes,
            boolean wait);

    io.jbtl.mpi.@Nullable Request reduce(
            @Nullable Object sendbuf,
            @Nullable Object recvbuf,
            int count,
            Datatype type,
            Op op,
            int root,
            boolean wait);

    io.jbtl.mpi.@Nullable Request allReduce(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op, boolean wait);

    io.jbtl.mpi.@Nullable Request reduceScatter(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int[] counts, Datatype type, Op op, boolean wait);
}
