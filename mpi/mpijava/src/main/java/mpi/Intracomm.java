package mpi;

import io.jbtl.mpi.CartesianTopology;
import io.jbtl.mpi.GraphTopology;
import io.jbtl.mpi.PointToPoint;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Topology;
import io.jbtl.mpi.internal.CallScratch;
import io.jbtl.mpijava.BufferParts;
import io.jbtl.mpijava.ItemType;
import io.jbtl.mpijava.ObjectCollectives;
import io.jbtl.mpijava.ObjectItems;
import org.jspecify.annotations.Nullable;

/**
 * A communicator of one group, and its collectives. All members must call the same collectives in the same order, one thread
 * at a time. An argument that MPI calls insignificant on a rank, such as the receive buffer off the root, may be null there.
 * The buffers are the caller's again when a call returns or throws.
 */
public class Intracomm extends Comm {
    private static final ObjectItems[] NO_PARTS = {};

    private BufferParts sendParts = new BufferParts(0);
    private BufferParts receiveParts = sendParts;
    private final Reductions reductions = new Reductions();

    Intracomm(RankSession session) {
        super(session);
    }

    /** Returns a communicator of the class that suits the team's topology. */
    static Intracomm of(RankSession session, Team team) {
        Topology topology = team.topology();
        Intracomm comm = topology instanceof CartesianTopology grid
                ? new Cartcomm(session, grid)
                : topology instanceof GraphTopology graph ? new Graphcomm(session, graph) : new Intracomm(session);
        comm.bind(team);
        return comm;
    }

    final void bind(Team team) {
        sendParts = new BufferParts(team.size());
        receiveParts = new BufferParts(team.size());
        bind(team, team.group(), team.rank(), team.size());
    }

    /** Makes {@link MPI#COMM_SELF} on its first use, since few programs need it. */
    @Override
    final PointToPoint peers() {
        if (peers == null && equals(session.self())) {
            synchronized (this) {
                if (peers == null) {
                    Team world = session.core().world();
                    bind(world.create(world.rank()));
                }
            }
        }
        return super.peers();
    }

    final Team team() {
        return (Team) peers();
    }

    final @Nullable Intracomm child(@Nullable Team team) {
        return team == null ? null : inherit(of(session, team));
    }

    /** Makes a communicator for each colour, ordered by key and then by rank. For {@link MPI#UNDEFINED} it returns null. */
    public @Nullable Intracomm Split(int colour, int key) throws MPIException {
        try {
            if (colour < UNDEFINED) {
                throw new IllegalArgumentException("colour is " + colour + ", but must be 0 or more, or MPI.UNDEFINED");
            }
            return child(team().split(colour, key));
        } catch (RuntimeException e) {
            throw failure("Split", e);
        }
    }

    /** Makes a communicator of a group of members. On the others it returns null. */
    public @Nullable Intracomm Create(Group group) throws MPIException {
        try {
            return child(team().create(Group.members("group", group)));
        } catch (RuntimeException e) {
            throw failure("Create", e);
        }
    }

    /** Makes a grid of the first ranks, which keep their order. On the others it returns null. */
    public @Nullable Cartcomm Create_cart(int[] dims, boolean[] periods, boolean reorder) throws MPIException {
        try {
            return (Cartcomm) child(team().withTopology(Cartcomm.grid(dims, periods)));
        } catch (RuntimeException e) {
            throw failure("Create_cart", e);
        }
    }

    /** Makes a graph of the first ranks, which keep their order. On the others it returns null. */
    public @Nullable Graphcomm Create_graph(int[] index, int[] edges, boolean reorder) throws MPIException {
        try {
            return (Graphcomm) child(team().withTopology(Graphcomm.graph(index, edges)));
        } catch (RuntimeException e) {
            throw failure("Create_graph", e);
        }
    }

    /** Returns this process's rank in a topology, or {@link MPI#UNDEFINED} if it has no place. */
    final int placeIn(Topology topology) {
        Team team = team();
        if (topology.size() > team.size()) {
            throw new IllegalArgumentException(
                    "a " + topology + " needs more ranks than the communicator's " + team.size());
        }
        return team.rank() < topology.size() ? team.rank() : UNDEFINED;
    }

    /** Waits until every member has called it. */
    public void Barrier() throws MPIException {
        try {
            team().barrier();
        } catch (RuntimeException e) {
            throw failure("Barrier", e);
        }
    }

    /** Copies the root's items to every member. Those may give a larger count than the root. */
    public void Bcast(@Nullable Object buf, int offset, int count, Datatype datatype, int root) throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            Team team = team();
            ItemType type = Datatype.items("datatype", datatype);
            if (type.holdsObjects) {
                new ObjectCollectives(team)
                        .bcast(ObjectItems.of(type, "", buf, offset, count), checkRank("root", root));
            } else {
                team.bcast(type.span(scratch.send, "", buf, offset, count), checkRank("root", root));
            }
        } catch (RuntimeException e) {
            throw failure("Bcast", e);
        } finally {
            scratch.clear();
        }
    }

    /** Puts the members' items one after the other into the root's buffer, {@code recvcount} apart. That may be more than they send. */
    public void Gather(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            Team team = team();
            boolean atRoot = checkRank("root", root) == team.rank();
            ItemType sent = Datatype.items("sendtype", sendtype);
            ItemType received = atRoot ? alike("recvtype", recvtype, sent) : sent;
            if (atRoot) {
                checkPart(sent, sendcount, received, recvcount, true);
            }
            if (sent.holdsObjects) {
                new ObjectCollectives(team)
                        .gather(
                                ObjectItems.of(sent, "send", sendbuf, sendoffset, sendcount),
                                atRoot
                                        ? receiveParts.objects("recv", recvbuf, recvoffset, recvcount, received)
                                        : NO_PARTS,
                                root);
            } else {
                team.gather(
                        sent.span(scratch.send, "send", sendbuf, sendoffset, sendcount),
                        atRoot
                                ? received.span(scratch.receive, "recv", recvbuf, recvoffset, all("recv", recvcount))
                                : Span.empty(),
                        root);
            }
        } catch (RuntimeException e) {
            throw failure("Gather", e);
        } finally {
            scratch.clear();
        }
    }

    /** Puts each member's items at its displacement in the root's buffer. */
    public void Gatherv(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int[] recvcounts,
            int[] rdispls,
            Datatype recvtype,
            int root)
            throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            Team team = team();
            boolean atRoot = checkRank("root", root) == team.rank();
            ItemType sent = Datatype.items("sendtype", sendtype);
            ItemType received = atRoot ? alike("recvtype", recvtype, sent) : sent;
            if (sent.holdsObjects) {
                new ObjectCollectives(team)
                        .gather(
                                ObjectItems.of(sent, "send", sendbuf, sendoffset, sendcount),
                                atRoot
                                        ? receiveParts.objects(
                                                "recv", recvbuf, recvoffset, recvcounts, rdispls, received)
                                        : NO_PARTS,
                                root);
            } else {
                team.gatherv(
                        sent.span(scratch.send, "send", sendbuf, sendoffset, sendcount),
                        atRoot
                                ? receiveParts.span(
                                        scratch.receive, "recv", recvbuf, recvoffset, recvcounts, rdispls, received)
                                : Span.empty(),
                        receiveParts.counts,
                        receiveParts.displacements,
                        root);
            }
        } catch (RuntimeException e) {
            throw failure("Gatherv", e);
        } finally {
            scratch.clear();
        }
    }

    /** Gives each member the next part of the root's buffer. */
    public void Scatter(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            Team team = team();
            boolean atRoot = checkRank("root", root) == team.rank();
            ItemType received = Datatype.items("recvtype", recvtype);
            ItemType sent = atRoot ? alike("sendtype", sendtype, received) : received;
            if (atRoot) {
                checkPart(sent, sendcount, received, recvcount, false);
            }
            if (sent.holdsObjects) {
                new ObjectCollectives(team)
                        .scatter(
                                atRoot ? sendParts.objects("send", sendbuf, sendoffset, sendcount, sent) : NO_PARTS,
                                ObjectItems.of(received, "recv", recvbuf, recvoffset, recvcount),
                                root);
            } else {
                team.scatter(
                        atRoot
                                ? sent.span(scratch.send, "send", sendbuf, sendoffset, all("send", sendcount))
                                : Span.empty(),
                        received.span(scratch.receive, "recv", recvbuf, recvoffset, recvcount),
                        root);
            }
        } catch (RuntimeException e) {
            throw failure("Scatter", e);
        } finally {
            scratch.clear();
        }
    }

    /** Gives each member the part of the root's buffer at its displacement. */
    public void Scatterv(
            @Nullable Object sendbuf,
            int sendoffset,
            int[] sendcounts,
            int[] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            Team team = team();
            boolean atRoot = checkRank("root", root) == team.rank();
            ItemType received = Datatype.items("recvtype", recvtype);
            ItemType sent = atRoot ? alike("sendtype", sendtype, received) : received;
            if (sent.holdsObjects) {
                new ObjectCollectives(team)
                        .scatter(
                                atRoot
                                        ? sendParts.objects("send", sendbuf, sendoffset, sendcounts, sdispls, sent)
                                        : NO_PARTS,
                                ObjectItems.of(received, "recv", recvbuf, recvoffset, recvcount),
                                root);
            } else {
                team.scatterv(
                        atRoot
                                ? sendParts.span(scratch.send, "send", sendbuf, sendoffset, sendcounts, sdispls, sent)
                                : Span.empty(),
                        sendParts.counts,
                        sendParts.displacements,
                        received.span(scratch.receive, "recv", recvbuf, recvoffset, recvcount),
                        root);
            }
        } catch (RuntimeException e) {
            throw failure("Scatterv", e);
        } finally {
            scratch.clear();
        }
    }

    /** Does a {@link #Gather} to every member. */
    public void Allgather(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            Team team = team();
            ItemType sent = Datatype.items("sendtype", sendtype);
            ItemType received = alike("recvtype", recvtype, sent);
            checkPart(sent, sendcount, received, recvcount, false);
            if (sent.holdsObjects) {
                new ObjectCollectives(team)
                        .allgather(
                                ObjectItems.of(sent, "send", sendbuf, sendoffset, sendcount),
                                receiveParts.objects("recv", recvbuf, recvoffset, recvcount, received));
            } else {
                team.allgather(
                        sent.span(scratch.send, "send", sendbuf, sendoffset, sendcount),
                        received.span(scratch.receive, "recv", recvbuf, recvoffset, all("recv", recvcount)));
            }
        } catch (RuntimeException e) {
            throw failure("Allgather", e);
        } finally {
            scratch.clear();
        }
    }

    /** Does a {@link #Gatherv} to every member. */
    public void Allgatherv(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int[] recvcounts,
            int[] rdispls,
            Datatype recvtype)
            throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            Team team = team();
            ItemType sent = Datatype.items("sendtype", sendtype);
            ItemType received = alike("recvtype", recvtype, sent);
            if (sent.holdsObjects) {
                new ObjectCollectives(team)
                        .allgather(
                                ObjectItems.of(sent, "send", sendbuf, sendoffset, sendcount),
                                receiveParts.objects("recv", recvbuf, recvoffset, recvcounts, rdispls, received));
            } else {
                team.allgatherv(
                        sent.span(scratch.send, "send", sendbuf, sendoffset, sendcount),
                        receiveParts.span(scratch.receive, "recv", recvbuf, recvoffset, recvcounts, rdispls, received),
                        receiveParts.counts,
                        receiveParts.displacements);
            }
        } catch (RuntimeException e) {
            throw failure("Allgatherv", e);
        } finally {
            scratch.clear();
        }
    }

    /** Puts part j of member i's send buffer at part i of member j's receive buffer. */
    public void Alltoall(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            Team team = team();
            ItemType sent = Datatype.items("sendtype", sendtype);
            ItemType received = alike("recvtype", recvtype, sent);
            checkPart(sent, sendcount, received, recvcount, false);
            if (sent.holdsObjects) {
                new ObjectCollectives(team)
                        .alltoall(
                                sendParts.objects("send", sendbuf, sendoffset, sendcount, sent),
                                receiveParts.objects("recv", recvbuf, recvoffset, recvcount, received));
            } else {
                team.alltoall(
                        sent.span(scratch.send, "send", sendbuf, sendoffset, all("send", sendcount)),
                        received.span(scratch.receive, "recv", recvbuf, recvoffset, all("recv", recvcount)));
            }
        } catch (RuntimeException e) {
            throw failure("Alltoall", e);
        } finally {
            scratch.clear();
        }
    }

    /** Does an {@link #Alltoall} whose parts each have their own count and displacement. */
    public void Alltoallv(
            @Nullable Object sendbuf,
            int sendoffset,
            int[] sendcounts,
            int[] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvoffset,
            int[] recvcounts,
            int[] rdispls,
            Datatype recvtype)
            throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            Team team = team();
            ItemType sent = Datatype.items("sendtype", sendtype);
            ItemType received = alike("recvtype", recvtype, sent);
            if (sent.holdsObjects) {
                new ObjectCollectives(team)
                        .alltoall(
                                sendParts.objects("send", sendbuf, sendoffset, sendcounts, sdispls, sent),
                                receiveParts.objects("recv", recvbuf, recvoffset, recvcounts, rdispls, received));
            } else {
                team.alltoallv(
                        sendParts.span(scratch.send, "send", sendbuf, sendoffset, sendcounts, sdispls, sent),
                        sendParts.counts,
                        sendParts.displacements,
                        receiveParts.span(scratch.receive, "recv", recvbuf, recvoffset, recvcounts, rdispls, received),
                        receiveParts.counts,
                        receiveParts.displacements);
            }
        } catch (RuntimeException e) {
            throw failure("Alltoallv", e);
        } finally {
            scratch.clear();
        }
    }

    /** Combines all members' items, one by one, into the root's receive buffer. */
    public void Reduce(
            @Nullable Object sendbuf,
            int sendoffset,
            @Nullable Object recvbuf,
            int recvoffset,
            int count,
            Datatype datatype,
            Op op,
            int root)
            throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            Team team = team();
            boolean atRoot = checkRank("root", root) == team.rank();
            ItemType type = Datatype.items("datatype", datatype);
            if (type.holdsObjects) {
                ObjectItems result = atRoot ? ObjectItems.of(type, "recv", recvbuf, recvoffset, count) : null;
                ObjectItems sum = new ObjectCollectives(team)
                        .reduce(
                                ObjectItems.of(type, "send", sendbuf, sendoffset, count),
                                Reductions.onObjects(op, datatype, sendoffset, count),
                                root);
                if (result != null) {
                    result.deserialize(sum.serialize());
                }
            } else {
                team.reduce(
                        type.span(scratch.send, "send", sendbuf, sendoffset, count),
                        atRoot ? type.span(scratch.receive, "recv", recvbuf, recvoffset, count) : Span.empty(),
                        reductions.onPrimitives(op, datatype, count),
                        root);
            }
        } catch (RuntimeException e) {
            throw failure("Reduce", e);
        } finally {
            scratch.clear();
        }
    }

    /** Does a {@link #Reduce} to every member. */
    public void Allreduce(
            @Nullable Object sendbuf,
            int sendoffset,
            @Nullable Object recvbuf,
            int recvoffset,
            int count,
            Datatype datatype,
            Op op)
            throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            Team team = team();
            ItemType type = Datatype.items("datatype", datatype);
            if (type.holdsObjects) {
                new ObjectCollectives(team)
                        .allreduce(
                                ObjectItems.of(type, "send", sendbuf, sendoffset, count),
                                ObjectItems.of(type, "recv", recvbuf, recvoffset, count),
                                Reductions.onObjects(op, datatype, sendoffset, count));
            } else {
                team.allreduce(
                        type.span(scratch.send, "send", sendbuf, sendoffset, count),
                        type.span(scratch.receive, "recv", recvbuf, recvoffset, count),
                        reductions.onPrimitives(op, datatype, count));
            }
        } catch (RuntimeException e) {
            throw failure("Allreduce", e);
        } finally {
            scratch.clear();
        }
    }

    /** Combines the items of the members up to and including this one. */
    public void Scan(
            @Nullable Object sendbuf,
            int sendoffset,
            @Nullable Object recvbuf,
            int recvoffset,
            int count,
            Datatype datatype,
            Op op)
            throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            Team team = team();
            ItemType type = Datatype.items("datatype", datatype);
            if (type.holdsObjects) {
                new ObjectCollectives(team)
                        .scan(
                                ObjectItems.of(type, "send", sendbuf, sendoffset, count),
                                ObjectItems.of(type, "recv", recvbuf, recvoffset, count),
                                Reductions.onObjects(op, datatype, sendoffset, count));
            } else {
                team.scan(
                        type.span(scratch.send, "send", sendbuf, sendoffset, count),
                        type.span(scratch.receive, "recv", recvbuf, recvoffset, count),
                        reductions.onPrimitives(op, datatype, count));
            }
        } catch (RuntimeException e) {
            throw failure("Scan", e);
        } finally {
            scratch.clear();
        }
    }

    /** Combines all members' items, and gives member i the next {@code recvcounts[i]} of the result. */
    public void Reduce_scatter(
            @Nullable Object sendbuf,
            int sendoffset,
            @Nullable Object recvbuf,
            int recvoffset,
            int[] recvcounts,
            Datatype datatype,
            Op op)
            throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            Team team = team();
            ItemType type = Datatype.items("datatype", datatype);
            int count = Math.toIntExact(receiveParts.setCounts("recv", recvcounts));
            int mine = recvcounts[team.rank()];
            if (type.holdsObjects) {
                ObjectItems result = ObjectItems.of(type, "recv", recvbuf, recvoffset, mine);
                int[] displs = new int[team.size()];
                for (int i = 1; i < displs.length; i++) {
                    displs[i] = displs[i - 1] + recvcounts[i - 1];
                }
                var objects = new ObjectCollectives(team);
                ObjectItems sum = objects.reduce(
                        ObjectItems.of(type, "send", sendbuf, sendoffset, count),
                        Reductions.onObjects(op, datatype, sendoffset, count),
                        0);
                objects.scatter(
                        team.rank() == 0
                                ? sendParts.objects("send", sum.array(), sendoffset, recvcounts, displs, type)
                                : NO_PARTS,
                        result,
                        0);
            } else {
                team.reduceScatter(
                        type.span(scratch.send, "send", sendbuf, sendoffset, count),
                        type.span(scratch.receive, "recv", recvbuf, recvoffset, mine),
                        receiveParts.counts,
                        reductions.onPrimitives(op, datatype, count));
            }
        } catch (RuntimeException e) {
            throw failure("Reduce_scatter", e);
        } finally {
            scratch.clear();
        }
    }

    /** Returns the items in the parts of all members together. */
    private long all(String role, int count) {
        if (count < 0) {
            throw new IllegalArgumentException(role + "count is " + count + ", but must be 0 or more");
        }
        return (long) count * sendParts.counts.length;
    }

    private static ItemType alike(String name, Datatype type, ItemType other) {
        ItemType items = Datatype.items(name, type);
        if (items.holdsObjects != other.holdsObjects) {
            throw new IllegalArgumentException(name + " is " + items + ", which does not match " + other);
        }
        return items;
    }

    /** Checks that both sides describe the same part of one rank. With {@code mayBeShort}, the receiver may offer more room. */
    private static void checkPart(ItemType sent, int sendcount, ItemType received, int recvcount, boolean mayBeShort) {
        long spare = received.itemBytes * recvcount - sent.itemBytes * sendcount;
        if (sendcount != 0 && !received.matches(sent)) {
            throw new IllegalArgumentException("recvtype is " + received + ", which does not match " + sent);
        } else if (spare < 0 || (spare > 0 && !mayBeShort)) {
            throw new IllegalArgumentException("sendcount " + sendcount + " of " + sent + " and recvcount " + recvcount
                    + " of " + received + " differ in size: both describe the part of one rank");
        }
    }
}
