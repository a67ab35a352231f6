package mpi;

import io.jbtl.mpi.Intercommunicator;
import io.jbtl.mpi.Span;
import org.jspecify.annotations.Nullable;

/** The collectives of an {@link Intercomm}, in which data goes from each group to the other. */
final class IntercommCollectives implements CollectiveCalls {
    private final Intercommunicator peers;

    /** That of the remote group. */
    private final int size;

    IntercommCollectives(Intercommunicator peers) {
        this.peers = peers;
        this.size = peers.remoteGroup().size();
    }

    static io.jbtl.mpi.@Nullable Request end(io.jbtl.mpi.Request request, boolean wait) {
        if (wait) {
            request.await();
            return null;
        }
        return request;
    }

    /** Returns whether this rank is in the group that the root is not in. */
    private boolean contributes(int root) {
        if (root == MPI.ROOT || root == MPI.PROC_NULL) {
            return false;
        } else if (root < 0 || root >= size) {
            throw new ClassedFault(
                    MPI.ERR_ROOT,
                    "root " + root + " is not MPI.ROOT, MPI.PROC_NULL or a remote rank, 0 to " + (size - 1));
        }
        return true;
    }

    private @Nullable Span[] none() {
        return new Span[size];
    }

    private @Nullable Span[] withRoot(int root, @Nullable Object buf, int count, Datatype type) {
        @Nullable Span[] spans = none();
        if (contributes(root)) {
            spans[root] = Buffers.span(buf, count, type);
        }
        return spans;
    }

    @Override
    public io.jbtl.mpi.@Nullable Request barrier(boolean wait) {
        return end(peers.ibarrier(), wait);
    }

    @Override
    public io.jbtl.mpi.@Nullable Request bcast(@Nullable Object buf, int count, Datatype type, int root, boolean wait) {
        return end(
                peers.ialltoallw(
                        root == MPI.ROOT ? PeerSpans.same(Buffers.span(buf, count, type), size) : none(),
                        withRoot(root, buf, count, type)),
                wait);
    }

    @Override
    public io.jbtl.mpi.@Nullable Request gather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root,
            boolean wait) {
        return end(
                peers.ialltoallw(
                        withRoot(root, sendbuf, sendcount, sendtype),
                        root == MPI.ROOT ? PeerSpans.inRow(recvbuf, recvcount, recvtype, size) : none()),
                wait);
    }

    @Override
    public io.jbtl.mpi.@Nullable Request gatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype,
            int root,
            boolean wait) {
        return end(
                peers.ialltoallw(
                        withRoot(root, sendbuf, sendcount, sendtype),
                        root == MPI.ROOT ? PeerSpans.placed(recvbuf, recvcounts, displs, recvtype, size) : none()),
                wait);
    }

    @Override
    public io.jbtl.mpi.@Nullable Request scatter(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root,
            boolean wait) {
        return end(
                peers.ialltoallw(
                        root == MPI.ROOT ? PeerSpans.inRow(sendbuf, sendcount, sendtype, size) : none(),
                        withRoot(root, recvbuf, recvcount, recvtype)),
                wait);
    }

    @Override
    public io.jbtl.mpi.@Nullable Request scatterv(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] displs,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root,
            boolean wait) {
        return end(
                peers.ialltoallw(
                        root == MPI.ROOT ? PeerSpans.placed(sendbuf, sendcounts, displs, sendtype, size) : none(),
                        withRoot(root, recvbuf, recvcount, recvtype)),
                wait);
    }

    @Override
    public io.jbtl.mpi.@Nullable Request allGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            boolean wait) {
        return end(
                peers.ialltoallw(
                        PeerSpans.same(Buffers.span(sendbuf, sendcount, sendtype), size),
                        PeerSpans.inRow(recvbuf, recvcount, recvtype, size)),
                wait);
    }

    @Override
    public io.jbtl.mpi.@Nullable Request allGatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype,
            boolean wait) {
        return end(
                peers.ialltoallw(
                        PeerSpans.same(Buffers.span(sendbuf, sendcount, sendtype), size),
                        PeerSpans.placed(recvbuf, recvcounts, displs, recvtype, size)),
                wait);
    }

    @Override
    public io.jbtl.mpi.@Nullable Request allToAll(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            boolean wait) {
        return end(
                peers.ialltoallw(
                        PeerSpans.inRow(sendbuf, sendcount, sendtype, size),
                        PeerSpans.inRow(recvbuf, recvcount, recvtype, size)),
                wait);
    }

    @Override
    public io.jbtl.mpi.@Nullable Request allToAllv(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype recvtype,
            boolean wait) {
        return end(
                peers.ialltoallw(
                        PeerSpans.placed(sendbuf, sendcounts, sdispls, sendtype, size),
                        PeerSpans.placed(recvbuf, recvcounts, rdispls, recvtype, size)),
                wait);
    }

    @Override
    public io.jbtl.mpi.@Nullable Request allToAllw(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype[] sendtypes,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype[] recvtypes,
            boolean wait) {
        return end(
                peers.ialltoallw(
                        PeerSpans.typed(sendbuf, sendcounts, sdispls, sendtypes, size),
                        PeerSpans.typed(recvbuf, recvcounts, rdispls, recvtypes, size)),
                wait);
    }

    @Override
    public io.jbtl.mpi.@Nullable Request reduce(
            @Nullable Object sendbuf,
            @Nullable Object recvbuf,
            int count,
            Datatype type,
            Op op,
            int root,
            boolean wait) {
        Span mine = contributes(root) ? Buffers.span(sendbuf, count, type) : Span.empty();
        Span result = root == MPI.ROOT ? Buffers.span(recvbuf, count, type) : Span.empty();
        return end(
                peers.ireduce(mine, result, root == MPI.PROC_NULL ? io.jbtl.mpi.Op.NO_OP : Op.on(op, type), root),
                wait);
    }

    @Override
    public io.jbtl.mpi.@Nullable Request allReduce(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op, boolean wait) {
        return end(
                peers.iallreduce(
                        Buffers.span(sendbuf, count, type), Buffers.span(recvbuf, count, type), Op.on(op, type)),
                wait);
    }

    @Override
    public io.jbtl.mpi.@Nullable Request reduceScatter(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int[] counts, Datatype type, Op op, boolean wait) {
        long[] shares = Buffers.longs(counts, peers.group().size());
        return end(
                peers.ireduceScatter(
                        Buffers.span(sendbuf, PeerSpans.sum(shares), type),
                        Buffers.span(recvbuf, shares[peers.rank()], type),
                        shares,
                        Op.on(op, type)),
                wait);
    }
}
