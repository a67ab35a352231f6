package mpi;

import static mpi.Collective.ALLGATHER;
import static mpi.Collective.ALLREDUCE;
import static mpi.Collective.ALLTOALL;
import static mpi.Collective.BARRIER;
import static mpi.Collective.BCAST;
import static mpi.Collective.GATHER;
import static mpi.Collective.NEIGHBOR_ALLGATHER;
import static mpi.Collective.NEIGHBOR_ALLTOALL;
import static mpi.Collective.REDUCE;
import static mpi.Collective.REDUCE_SCATTER;
import static mpi.Collective.SCATTER;

import io.jbtl.mpi.CartesianTopology;
import io.jbtl.mpi.GraphTopology;
import io.jbtl.mpi.Intercommunicator;
import io.jbtl.mpi.PointToPoint;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.TeamRequest;
import io.jbtl.mpi.Topology;
import io.jbtl.mpi.internal.CallScratch;
import java.nio.Buffer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A communicator. Any thread may use it, but its members must start the same collectives in the same order, one thread at
 * a time. The package says who owns a buffer.
 */
public class Comm implements Freeable, Cloneable {
    /** Splits a communicator by node, in {@link Intracomm#splitType}. */
    public static final int TYPE_SHARED = 0;

    final RankSession session;

    /** A communicator that is null has no handler of its own. */
    final Errors errors = new Errors(null, null);

    /** The two sides of the present collective. */
    final CollectiveBuffer in = new CollectiveBuffer();

    final CollectiveBuffer out = new CollectiveBuffer();

    private final AttributeValues attributes = new AttributeValues();

    /** Null for a communicator that is null, or is still being made. */
    private @Nullable PointToPoint peers;

    private @Nullable Supplier<PointToPoint> creation;
    private @Nullable Request creationRequest;
    private int peerCount;
    private volatile Info hints = new Info(null);
    private volatile String name;

    Comm(RankSession session, String name) {
        this.session = session;
        this.name = name;
    }

    final void bind(PointToPoint made) {
        peerCount =
                made instanceof Intercommunicator joined ? joined.remoteGroup().size() : ((Team) made).size();
        peers = made;
    }

    /** Gives {@code child} what the core has made for it, which may be nothing, and then this communicator's error handler. */
    final <T extends Comm> T derive(T child, @Nullable PointToPoint made) {
        if (made != null) {
            child.errors.handler = errors.handler;
            child.bind(made);
        }
        return child;
    }

    /** Returns a null communicator of this one's class. */
    Comm blank() {
        return new Comm(session, "");
    }

    private Comm duplicate(boolean wait) {
        Comm copy = blank();
        io.jbtl.mpi.Request request;
        if (peers() instanceof Intercommunicator joined) {
            Intercommunicator.Duplication duplication = joined.iduplicate();
            request = duplication.request();
            copy.creation = duplication::await;
        } else {
            TeamRequest duplication = team().iduplicate(team().level());
            request = duplication;
            copy.creation = duplication::team;
        }
        if (wait) {
            var _ = copy.peers();
        } else {
            copy.creationRequest = new Request(request, this);
        }
        copy.errors.handler = errors.handler;
        copy.hints = hints;
        attributes.copyTo(copy.attributes);
        return copy;
    }

    final PointToPoint peers() {
        PointToPoint known = peers;
        return known != null ? known : finishCreation();
    }

    private synchronized PointToPoint finishCreation() {
        var _ = session.core();
        if (creation != null) {
            bind(creation.get());
            creation = null;
        }
        if (peers == null) {
            throw new ErrorClassException(MPI.ERR_COMM, "the communicator is null, or has been freed");
        }
        return peers;
    }

    final Team team() {
        if (peers() instanceof Team team) {
            return team;
        }
        throw notForIntercomm();
    }

    static ErrorClassException notForIntercomm() {
        return new ErrorClassException(MPI.ERR_COMM, "this call is not for an intercommunicator");
    }

    /** Does a blocking collective. One that has no root gives 0. */
    final void run(
            String call,
            Collective kind,
            CollectiveBuffer from,
            @Nullable CollectiveBuffer to,
            @Nullable Op op,
            int root)
            throws MPIException {
        var _ = collective(call, kind, from, to, op, root, true);
    }

    /** Starts a collective. */
    final Request start(
            String call,
            Collective kind,
            CollectiveBuffer from,
            @Nullable CollectiveBuffer to,
            @Nullable Op op,
            int root)
            throws MPIException {
        return new Request(collective(call, kind, from, to, op, root, false), this);
    }

    private io.jbtl.mpi.@Nullable Request collective(
            String call,
            Collective kind,
            CollectiveBuffer from,
            @Nullable CollectiveBuffer to,
            @Nullable Op op,
            int root,
            boolean blocks)
            throws MPIException {
        try {
            io.jbtl.mpi.Request request = peers() instanceof Intercommunicator joined
                    ? kind.start(joined, from, to, op, root)
                    : kind.start(team(), from, to, op, root, blocks);
            if (blocks && request != null) {
                request.await();
            }
            return request;
        } catch (RuntimeException e) {
            throw errors.raise(call, e);
        } finally {
            in.clear();
            out.clear();
        }
    }

    private io.jbtl.mpi.Group members() {
        return peers() instanceof Intercommunicator joined ? joined.group() : team().group();
    }

    private int size() {
        return peers() instanceof Team team ? team.size() : members().size();
    }

    private PointToPoint sender(int dest, int tag) {
        PointToPoint to = peers();
        if ((dest | tag) < 0 || dest >= peerCount) {
            checkEnvelope("dest", dest, tag, false);
        }
        return to;
    }

    final PointToPoint receiver(int source, int tag) {
        PointToPoint from = peers();
        if (source < MPI.PROC_NULL || source >= peerCount || tag < MPI.ANY_TAG) {
            checkEnvelope("source", source, tag, true);
        }
        return from;
    }

    private void checkEnvelope(String role, int rank, int tag, boolean wildcards) {
        if (rank >= peerCount || (rank < 0 && rank != MPI.PROC_NULL && !(wildcards && rank == MPI.ANY_SOURCE))) {
            throw new ErrorClassException(
                    MPI.ERR_RANK, role + " " + rank + " is outside the communicator's 0 to " + (peerCount - 1));
        } else if (tag < (wildcards ? MPI.ANY_TAG : 0)) {
            throw new ErrorClassException(
                    MPI.ERR_TAG, "tag " + tag + " is negative, and only a receive may give MPI.ANY_TAG");
        }
    }

    private @Nullable Object attribute(int keyval) {
        return switch (keyval) {
            case MPI.TAG_UB -> Integer.MAX_VALUE;
            case MPI.HOST -> MPI.PROC_NULL;
            case MPI.IO -> MPI.ANY_SOURCE;
            case MPI.WTIME_IS_GLOBAL -> false;
            case MPI.APPNUM -> Integer.getInteger("jbtl.mpi.appnum", 0);
            case MPI.LASTUSEDCODE -> MPI.ERR_LASTCODE;
            case MPI.UNIVERSE_SIZE -> session.core().world().size();
            default -> attributes.get(keyval);
        };
    }

    /** Does {@link #dup}, and throws an error unchecked. */
    @Override
    public Comm clone() {
        return Errors.unchecked(this::dup);
    }

    /** Makes a communicator with the same members, topology and attributes. It is collective. */
    public Comm dup() throws MPIException {
        return errors.call("dup", () -> duplicate(true));
    }

    /** Starts a {@link #dup}. The result may be used once its {@link #getRequest} has completed. */
    public Comm iDup() throws MPIException {
        return errors.call("iDup", () -> duplicate(false));
    }

    /** Does a {@link #dup} with other hints. */
    public Comm dupWithInfo(Info info) throws MPIException {
        return errors.call("dupWithInfo", () -> {
            Comm copy = dup();
            copy.setInfo(info);
            return copy;
        });
    }

    /** Returns the request of the {@link #iDup} that made this communicator, or null. */
    public final @Nullable Request getRequest() {
        return creationRequest;
    }

    /** Returns the number of members in this rank's group. */
    public final int getSize() throws MPIException {
        try {
            return size();
        } catch (RuntimeException e) {
            throw errors.raise("getSize", e);
        }
    }

    /** Returns this rank. */
    public final int getRank() throws MPIException {
        try {
            return peers() instanceof Intercommunicator joined ? joined.rank() : team().rank();
        } catch (RuntimeException e) {
            throw errors.raise("getRank", e);
        }
    }

    /** Returns this rank's group. */
    public final Group getGroup() throws MPIException {
        return errors.call("getGroup", () -> new Group(members()));
    }

    /** Returns whether it is an {@link Intercomm}. */
    public final boolean isInter() throws MPIException {
        return errors.call("isInter", () -> peers() instanceof Intercommunicator);
    }

    /** Returns {@link MPI#IDENT}, {@link MPI#CONGRUENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
    public static int compare(Comm comm1, Comm comm2) throws MPIException {
        return Errors.OF_WORLD.call("compare", () -> {
            int likeness = Group.likeness(comm1.members(), comm2.members());
            if (comm1.equals(comm2)) {
                return MPI.IDENT;
            } else if (comm1.isInter() != comm2.isInter()) {
                return MPI.UNEQUAL;
            } else if (comm1.peers() instanceof Intercommunicator a && comm2.peers() instanceof Intercommunicator b) {
                likeness = Math.max(likeness, Group.likeness(a.remoteGroup(), b.remoteGroup()));
            }
            return Math.max(likeness, MPI.CONGRUENT);
        });
    }

    @Override
    public final void free() throws MPIException {
        errors.run("free", () -> {
            if (equals(session.world) || equals(session.self)) {
                throw new ErrorClassException(MPI.ERR_COMM, "a predefined communicator cannot be freed");
            } else if (peers() instanceof Intercommunicator joined) {
                joined.close();
            } else {
                team().close();
            }
            peers = null;
            errors.handler = null;
        });
    }

    /** Returns whether it has been freed, or this rank is not in it. */
    public final boolean isNull() {
        return peers == null && creation == null;
    }

    /** Waits for all members, and does a {@link #free}. */
    public final void disconnect() throws MPIException {
        barrier();
        free();
    }

    /** Joins two groups. This communicator holds both leaders, and {@code localComm} this rank's group. It is collective over both groups. */
    public final Intercomm createIntercomm(Comm localComm, int localLeader, int remoteLeader, int tag)
            throws MPIException {
        return errors.call("createIntercomm", () -> {
            Team local = localComm.team();
            return localComm.derive(
                    new Intercomm(session),
                    local.join(localLeader, local.rank() == localLeader ? team() : null, remoteLeader, tag));
        });
    }

    /** Returns {@link MPI#CART}, {@link MPI#GRAPH}, {@link MPI#DIST_GRAPH} or {@link MPI#UNDEFINED}. */
    public final int getTopology() throws MPIException {
        return errors.call("getTopology", () -> {
            Topology topology = peers() instanceof Team team ? team.topology() : null;
            return topology == null
                    ? MPI.UNDEFINED
                    : topology instanceof CartesianTopology
                            ? MPI.CART
                            : topology instanceof GraphTopology ? MPI.GRAPH : MPI.DIST_GRAPH;
        });
    }

    /** Ends every rank of the job, with this exit status. */
    public final void abort(int errorcode) throws MPIException {
        errors.run("abort", () -> session.core().abort(errorcode, "the program called abort(" + errorcode + ")"));
    }

    /** Keeps a copy of the hints. */
    public final void setInfo(Info info) throws MPIException {
        hints = Info.copyOf(info);
    }

    /** Returns a copy of the hints. */
    public final Info getInfo() throws MPIException {
        return Info.copyOf(hints);
    }

    /** Sets the name, for people to read. */
    public final void setName(String name) throws MPIException {
        errors.run("setName", () -> this.name = name.substring(0, Math.min(name.length(), MPI.MAX_OBJECT_NAME - 1)));
    }

    /** Returns the name, which is empty until it is set. */
    public final String getName() throws MPIException {
        return name;
    }

    /** Says what an error in a call of this object does. */
    public final void setErrhandler(Errhandler errhandler) throws MPIException {
        errors.setHandler(errhandler);
    }

    /** Returns what {@link #setErrhandler} set. */
    public final Errhandler getErrhandler() throws MPIException {
        return errors.handler();
    }

    /** Ends the job if an error would. */
    public void callErrhandler(int errorCode) throws MPIException {
        errors.callHandler(errorCode);
    }

    /** Returns a new key for attributes. */
    public static int createKeyval() throws MPIException {
        return Errors.OF_WORLD.call("createKeyval", () -> AttributeValues.createKey());
    }

    /** Gives a key up. */
    public static void freeKeyval(int keyval) throws MPIException {
        Errors.OF_WORLD.run("freeKeyval", () -> AttributeValues.freeKey(keyval));
    }

    /** Sets an attribute. */
    public final void setAttr(int keyval, @Nullable Object value) throws MPIException {
        errors.run("setAttr", () -> attributes.set(keyval, value));
    }

    /** Returns an attribute, or null if it is not set. */
    public final @Nullable Object getAttr(int keyval) throws MPIException {
        return errors.call("getAttr", () -> attribute(keyval));
    }

    /** Removes an attribute. */
    public final void deleteAttr(int keyval) throws MPIException {
        errors.run("deleteAttr", () -> attributes.delete(keyval));
    }

    /** Sends a message. It may, but need not, wait for the matching receive. */
    public final void send(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            sender(dest, tag).send(Buffers.span(scratch.send, buf, count, type), dest, tag);
        } catch (RuntimeException e) {
            throw errors.raise("send", e);
        } finally {
            scratch.clear();
        }
    }

    /** Receives a message of up to {@code count} items. */
    public final Status recv(@Nullable Object buf, int count, Datatype type, int source, int tag) throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            receiver(source, tag).recv(Buffers.span(scratch.receive, buf, count, type), source, tag, scratch.status);
            return new Status(scratch.status);
        } catch (RuntimeException e) {
            throw errors.raise("recv", e);
        } finally {
            scratch.clear();
        }
    }

    /** Starts a {@link #send}. */
    public final Request iSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        try {
            return new Request(sender(dest, tag).isend(Buffers.span(buf, count, type), dest, tag), this);
        } catch (RuntimeException e) {
            throw errors.raise("iSend", e);
        }
    }

    /** Starts a {@link #recv}. */
    public final Request iRecv(@Nullable Buffer buf, int count, Datatype type, int source, int tag)
            throws MPIException {
        try {
            return new Request(receiver(source, tag).irecv(Buffers.span(buf, count, type), source, tag), this);
        } catch (RuntimeException e) {
            throw errors.raise("iRecv", e);
        }
    }

    /** Sends a message without waiting. What cannot leave at once must fit in the attached buffer. */
    public final void bSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        errors.run("bSend", () -> sender(dest, tag).bsend(Buffers.span(buf, count, type), dest, tag));
    }

    /** Starts a {@link #bSend}. */
    public final Request ibSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return errors.call(
                "ibSend", () -> new Request(sender(dest, tag).ibsend(Buffers.span(buf, count, type), dest, tag), this));
    }

    /** Sends a message, and waits until a receive has matched it. */
    public final void sSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        errors.run("sSend", () -> sender(dest, tag).ssend(Buffers.span(buf, count, type), dest, tag));
    }

    /** Starts a {@link #sSend}. */
    public final Request isSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return errors.call(
                "isSend", () -> new Request(sender(dest, tag).issend(Buffers.span(buf, count, type), dest, tag), this));
    }

    /** Does a {@link #send}. */
    public final void rSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        errors.run("rSend", () -> sender(dest, tag).send(Buffers.span(buf, count, type), dest, tag));
    }

    /** Starts a {@link #rSend}. */
    public final Request irSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        return errors.call(
                "irSend", () -> new Request(sender(dest, tag).isend(Buffers.span(buf, count, type), dest, tag), this));
    }

    /** Prepares a {@link #send} that can be started many times. */
    public final Prequest sendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return errors.call(
                "sendInit",
                () -> new Prequest(sender(dest, tag).sendInit(Buffers.span(buf, count, type), dest, tag), this));
    }

    /** Prepares a {@link #bSend} that can be started many times. */
    public final Prequest bSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return errors.call(
                "bSendInit",
                () -> new Prequest(sender(dest, tag).bsendInit(Buffers.span(buf, count, type), dest, tag), this));
    }

    /** Prepares a {@link #sSend} that can be started many times. */
    public final Prequest sSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return errors.call(
                "sSendInit",
                () -> new Prequest(sender(dest, tag).ssendInit(Buffers.span(buf, count, type), dest, tag), this));
    }

    /** Prepares a {@link #rSend} that can be started many times. */
    public final Prequest rSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        return errors.call(
                "rSendInit",
                () -> new Prequest(sender(dest, tag).sendInit(Buffers.span(buf, count, type), dest, tag), this));
    }

    /** Prepares a {@link #recv} that can be started many times. */
    public final Prequest recvInit(@Nullable Buffer buf, int count, Datatype type, int source, int tag)
            throws MPIException {
        return errors.call(
                "recvInit",
                () -> new Prequest(receiver(source, tag).recvInit(Buffers.span(buf, count, type), source, tag), this));
    }

    /** Sends and receives at the same time, so that a ring of such calls cannot deadlock. */
    public final Status sendRecv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            int dest,
            int sendtag,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int source,
            int recvtag)
            throws MPIException {
        CallScratch scratch = session.scratch();
        try {
            var _ = sender(dest, sendtag);
            receiver(source, recvtag)
                    .sendrecv(
                            Buffers.span(scratch.send, sendbuf, sendcount, sendtype),
                            dest,
                            sendtag,
                            Buffers.span(scratch.receive, recvbuf, recvcount, recvtype),
                            source,
                            recvtag,
                            scratch.status);
            return new Status(scratch.status);
        } catch (RuntimeException e) {
            throw errors.raise("sendRecv", e);
        } finally {
            scratch.clear();
        }
    }

    /** Does a {@link #sendRecv} with one buffer. */
    public final Status sendRecvReplace(
            @Nullable Object buf, int count, Datatype type, int dest, int sendtag, int source, int recvtag)
            throws MPIException {
        return sendRecv(buf, count, type, dest, sendtag, buf, count, type, source, recvtag);
    }

    /** Waits for a message, and describes it without receiving it. */
    public final Status probe(int source, int tag) throws MPIException {
        try {
            io.jbtl.mpi.Status status = session.scratch().status;
            receiver(source, tag).probe(source, tag, status);
            return new Status(status);
        } catch (RuntimeException e) {
            throw errors.raise("probe", e);
        }
    }

    /** Does a {@link #probe} if that would return at once, and otherwise returns null. */
    public final @Nullable Status iProbe(int source, int tag) throws MPIException {
        try {
            io.jbtl.mpi.Status status = session.scratch().status;
            return receiver(source, tag).iprobe(source, tag, status) ? new Status(status) : null;
        } catch (RuntimeException e) {
            throw errors.raise("iProbe", e);
        }
    }

    /** Packs items at {@code position}, and returns the position after them. */
    public final int pack(@Nullable Object inbuf, int incount, Datatype type, byte[] outbuf, int position)
            throws MPIException {
        return errors.call("pack", () -> {
            Span items = Buffers.span(inbuf, incount, type);
            items.copyTo(packed(outbuf, position, items));
            return position + (int) items.bytes();
        });
    }

    /** Unpacks items from {@code position}, and returns the position after them. */
    public final int unpack(byte[] inbuf, int position, @Nullable Object outbuf, int outcount, Datatype type)
            throws MPIException {
        return errors.call("unpack", () -> {
            Span items = Buffers.span(outbuf, outcount, type);
            packed(inbuf, position, items).copyTo(items);
            return position + (int) items.bytes();
        });
    }

    /** Returns the bytes that {@link #pack} needs. */
    public final int packSize(int incount, Datatype type) throws MPIException {
        return errors.call(
                "packSize",
                () -> Status.orUndefined(Math.multiplyExact(
                        Buffers.checkCount(incount), Datatype.layoutOf(type).size())));
    }

    private static Span packed(byte[] bytes, int position, Span items) {
        if (position < 0 || items.bytes() > bytes.length - position) {
            throw new ErrorClassException(
                    MPI.ERR_TRUNCATE,
                    items.bytes() + " bytes from position " + position + " do not fit in an array of " + bytes.length);
        }
        return Span.of(bytes, position, items.bytes());
    }

    /** Waits until every member has called it. */
    public final void barrier() throws MPIException {
        run("barrier", BARRIER, in, null, null, 0);
    }

    /** Starts the {@code barrier} that has these arguments. */
    public final Request iBarrier() throws MPIException {
        return start("iBarrier", BARRIER, in, null, null, 0);
    }

    /** Copies the root's items to every member. */
    public final void bcast(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        run("bcast", BCAST, in.of(buf, count, type), null, null, root);
    }

    /** Starts the {@code bcast} that has these arguments. */
    public final Request iBcast(@Nullable Buffer buf, int count, Datatype type, int root) throws MPIException {
        return start("iBcast", BCAST, in.of(buf, count, type), null, null, root);
    }

    /** Puts the members' items one after the other into the root's buffer. */
    public final void gather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        run("gather", GATHER, in.of(sendbuf, sendcount, sendtype), out.of(recvbuf, recvcount, recvtype), null, root);
    }

    /** Starts the {@code gather} that has these arguments. */
    public final Request iGather(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        return start(
                "iGather",
                GATHER,
                in.of(sendbuf, sendcount, sendtype),
                out.of(recvbuf, recvcount, recvtype),
                null,
                root);
    }

    /** Does the same in place: the root's own items stay where they are in its buffer. */
    public final void gather(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        run("gather", GATHER, in.of(buf, count, type), null, null, root);
    }

    /** Starts the {@code gather} that has these arguments. */
    public final Request iGather(@Nullable Buffer buf, int count, Datatype type, int root) throws MPIException {
        return start("iGather", GATHER, in.of(buf, count, type), null, null, root);
    }

    /** Puts each member's items at its displacement in the root's buffer. */
    public final void gatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype,
            int root)
            throws MPIException {
        run(
                "gatherv",
                GATHER,
                in.of(sendbuf, sendcount, sendtype),
                out.of(recvbuf, recvcounts, displs, recvtype),
                null,
                root);
    }

    /** Starts the {@code gatherv} that has these arguments. */
    public final Request iGatherv(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype,
            int root)
            throws MPIException {
        return start(
                "iGatherv",
                GATHER,
                in.of(sendbuf, sendcount, sendtype),
                out.of(recvbuf, recvcounts, displs, recvtype),
                null,
                root);
    }

    /** Does the same in place, on the root. */
    public final void gatherv(@Nullable Object buf, int[] counts, int[] displs, Datatype type, int root)
            throws MPIException {
        run("gatherv", GATHER, in.of(buf, counts, displs, type), null, null, root);
    }

    /** Starts the {@code gatherv} that has these arguments. */
    public final Request iGatherv(@Nullable Buffer buf, int[] counts, int[] displs, Datatype type, int root)
            throws MPIException {
        return start("iGatherv", GATHER, in.of(buf, counts, displs, type), null, null, root);
    }

    /** Does the same on any member but the root. */
    public final void gatherv(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        run("gatherv", GATHER, in.of(buf, count, type), out.of(null, null, null, type), null, root);
    }

    /** Starts the {@code gatherv} that has these arguments. */
    public final Request iGatherv(@Nullable Buffer buf, int count, Datatype type, int root) throws MPIException {
        return start("iGatherv", GATHER, in.of(buf, count, type), out.of(null, null, null, type), null, root);
    }

    /** Gives each member the next items of the root's buffer. */
    public final void scatter(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        run("scatter", SCATTER, in.of(sendbuf, sendcount, sendtype), out.of(recvbuf, recvcount, recvtype), null, root);
    }

    /** Starts the {@code scatter} that has these arguments. */
    public final Request iScatter(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        return start(
                "iScatter",
                SCATTER,
                in.of(sendbuf, sendcount, sendtype),
                out.of(recvbuf, recvcount, recvtype),
                null,
                root);
    }

    /** Does the same in place: the root's own items stay where they are in its buffer. */
    public final void scatter(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        run("scatter", SCATTER, in.of(buf, count, type), null, null, root);
    }

    /** Starts the {@code scatter} that has these arguments. */
    public final Request iScatter(@Nullable Buffer buf, int count, Datatype type, int root) throws MPIException {
        return start("iScatter", SCATTER, in.of(buf, count, type), null, null, root);
    }

    /** Gives each member the items at its displacement in the root's buffer. */
    public final void scatterv(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] displs,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        run(
                "scatterv",
                SCATTER,
                in.of(sendbuf, sendcounts, displs, sendtype),
                out.of(recvbuf, recvcount, recvtype),
                null,
                root);
    }

    /** Starts the {@code scatterv} that has these arguments. */
    public final Request iScatterv(
            @Nullable Buffer sendbuf,
            int[] sendcounts,
            int[] displs,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype,
            int root)
            throws MPIException {
        return start(
                "iScatterv",
                SCATTER,
                in.of(sendbuf, sendcounts, displs, sendtype),
                out.of(recvbuf, recvcount, recvtype),
                null,
                root);
    }

    /** Does the same in place, on the root. */
    public final void scatterv(@Nullable Object buf, int[] counts, int[] displs, Datatype type, int root)
            throws MPIException {
        run("scatterv", SCATTER, in.of(buf, counts, displs, type), null, null, root);
    }

    /** Starts the {@code scatterv} that has these arguments. */
    public final Request iScatterv(@Nullable Buffer buf, int[] counts, int[] displs, Datatype type, int root)
            throws MPIException {
        return start("iScatterv", SCATTER, in.of(buf, counts, displs, type), null, null, root);
    }

    /** Does the same on any member but the root. */
    public final void scatterv(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        run("scatterv", SCATTER, in.of(null, null, null, type), out.of(buf, count, type), null, root);
    }

    /** Starts the {@code scatterv} that has these arguments. */
    public final Request iScatterv(@Nullable Buffer buf, int count, Datatype type, int root) throws MPIException {
        return start("iScatterv", SCATTER, in.of(null, null, null, type), out.of(buf, count, type), null, root);
    }

    /** Gathers to every member. */
    public final void allGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        run("allGather", ALLGATHER, in.of(sendbuf, sendcount, sendtype), out.of(recvbuf, recvcount, recvtype), null, 0);
    }

    /** Starts the {@code allGather} that has these arguments. */
    public final Request iAllGather(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        return start(
                "iAllGather",
                ALLGATHER,
                in.of(sendbuf, sendcount, sendtype),
                out.of(recvbuf, recvcount, recvtype),
                null,
                0);
    }

    /** Does the same in place: a member's own items are already where they belong. */
    public final void allGather(@Nullable Object buf, int count, Datatype type) throws MPIException {
        run("allGather", ALLGATHER, in.of(buf, count, type), null, null, 0);
    }

    /** Starts the {@code allGather} that has these arguments. */
    public final Request iAllGather(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return start("iAllGather", ALLGATHER, in.of(buf, count, type), null, null, 0);
    }

    /** Gathers to every member, at displacements. */
    public final void allGatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype)
            throws MPIException {
        run(
                "allGatherv",
                ALLGATHER,
                in.of(sendbuf, sendcount, sendtype),
                out.of(recvbuf, recvcounts, displs, recvtype),
                null,
                0);
    }

    /** Starts the {@code allGatherv} that has these arguments. */
    public final Request iAllGatherv(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype)
            throws MPIException {
        return start(
                "iAllGatherv",
                ALLGATHER,
                in.of(sendbuf, sendcount, sendtype),
                out.of(recvbuf, recvcounts, displs, recvtype),
                null,
                0);
    }

    /** Does the same in place: a member's own items are already where they belong. */
    public final void allGatherv(@Nullable Object buf, int[] counts, int[] displs, Datatype type) throws MPIException {
        run("allGatherv", ALLGATHER, in.of(buf, counts, displs, type), null, null, 0);
    }

    /** Starts the {@code allGatherv} that has these arguments. */
    public final Request iAllGatherv(@Nullable Buffer buf, int[] counts, int[] displs, Datatype type)
            throws MPIException {
        return start("iAllGatherv", ALLGATHER, in.of(buf, counts, displs, type), null, null, 0);
    }

    /** Puts part j of member i's buffer at part i of member j's. */
    public final void allToAll(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        run("allToAll", ALLTOALL, in.of(sendbuf, sendcount, sendtype), out.of(recvbuf, recvcount, recvtype), null, 0);
    }

    /** Starts the {@code allToAll} that has these arguments. */
    public final Request iAllToAll(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        return start(
                "iAllToAll",
                ALLTOALL,
                in.of(sendbuf, sendcount, sendtype),
                out.of(recvbuf, recvcount, recvtype),
                null,
                0);
    }

    /** Exchanges parts that each have their own count and displacement. */
    public final void allToAllv(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype recvtype)
            throws MPIException {
        run(
                "allToAllv",
                ALLTOALL,
                in.of(sendbuf, sendcounts, sdispls, sendtype),
                out.of(recvbuf, recvcounts, rdispls, recvtype),
                null,
                0);
    }

    /** Starts the {@code allToAllv} that has these arguments. */
    public final Request iAllToAllv(
            @Nullable Buffer sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype recvtype)
            throws MPIException {
        return start(
                "iAllToAllv",
                ALLTOALL,
                in.of(sendbuf, sendcounts, sdispls, sendtype),
                out.of(recvbuf, recvcounts, rdispls, recvtype),
                null,
                0);
    }

    /** Exchanges parts that each have their own count, datatype and displacement in bytes. */
    public final void allToAllw(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype[] sendtypes,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype[] recvtypes)
            throws MPIException {
        run(
                "allToAllw",
                ALLTOALL,
                in.of(sendbuf, sendcounts, sdispls, sendtypes),
                out.of(recvbuf, recvcounts, rdispls, recvtypes),
                null,
                0);
    }

    /** Starts the {@code allToAllw} that has these arguments. */
    public final Request iAllToAllw(
            @Nullable Buffer sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype[] sendtypes,
            @Nullable Buffer recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype[] recvtypes)
            throws MPIException {
        return start(
                "iAllToAllw",
                ALLTOALL,
                in.of(sendbuf, sendcounts, sdispls, sendtypes),
                out.of(recvbuf, recvcounts, rdispls, recvtypes),
                null,
                0);
    }

    /** Combines the members' items into the root's buffer. */
    public final void reduce(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op, int root)
            throws MPIException {
        run("reduce", REDUCE, in.of(sendbuf, count, type), out.of(recvbuf, count, type), op, root);
    }

    /** Starts the {@code reduce} that has these arguments. */
    public final Request iReduce(
            @Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op, int root)
            throws MPIException {
        return start("iReduce", REDUCE, in.of(sendbuf, count, type), out.of(recvbuf, count, type), op, root);
    }

    /** Does the same in place: one buffer holds the input, and then the result. */
    public final void reduce(@Nullable Object buf, int count, Datatype type, Op op, int root) throws MPIException {
        run("reduce", REDUCE, in.of(buf, count, type), null, op, root);
    }

    /** Starts the {@code reduce} that has these arguments. */
    public final Request iReduce(@Nullable Buffer buf, int count, Datatype type, Op op, int root) throws MPIException {
        return start("iReduce", REDUCE, in.of(buf, count, type), null, op, root);
    }

    /** Combines the members' items into every member's buffer. */
    public final void allReduce(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        run("allReduce", ALLREDUCE, in.of(sendbuf, count, type), out.of(recvbuf, count, type), op, 0);
    }

    /** Starts the {@code allReduce} that has these arguments. */
    public final Request iAllReduce(@Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        return start("iAllReduce", ALLREDUCE, in.of(sendbuf, count, type), out.of(recvbuf, count, type), op, 0);
    }

    /** Does the same in place: one buffer holds the input, and then the result. */
    public final void allReduce(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        run("allReduce", ALLREDUCE, in.of(buf, count, type), null, op, 0);
    }

    /** Starts the {@code allReduce} that has these arguments. */
    public final Request iAllReduce(@Nullable Buffer buf, int count, Datatype type, Op op) throws MPIException {
        return start("iAllReduce", ALLREDUCE, in.of(buf, count, type), null, op, 0);
    }

    /** Combines the members' items, and gives member i the next {@code counts[i]} of the result. */
    public final void reduceScatter(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int[] counts, Datatype type, Op op)
            throws MPIException {
        run("reduceScatter", REDUCE_SCATTER, in.of(sendbuf, counts, null, type), out.of(recvbuf, 0, type), op, 0);
    }

    /** Starts the {@code reduceScatter} that has these arguments. */
    public final Request iReduceScatter(
            @Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int[] counts, Datatype type, Op op)
            throws MPIException {
        return start(
                "iReduceScatter", REDUCE_SCATTER, in.of(sendbuf, counts, null, type), out.of(recvbuf, 0, type), op, 0);
    }

    /** Does the same in place: one buffer holds the input, and then the result. */
    public final void reduceScatter(@Nullable Object buf, int[] counts, Datatype type, Op op) throws MPIException {
        run("reduceScatter", REDUCE_SCATTER, in.of(buf, counts, null, type), null, op, 0);
    }

    /** Starts the {@code reduceScatter} that has these arguments. */
    public final Request iReduceScatter(@Nullable Buffer buf, int[] counts, Datatype type, Op op) throws MPIException {
        return start("iReduceScatter", REDUCE_SCATTER, in.of(buf, counts, null, type), null, op, 0);
    }

    /** Combines the members' items, and gives each member the next {@code count} of the result. */
    public final void reduceScatterBlock(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) throws MPIException {
        run("reduceScatterBlock", REDUCE_SCATTER, in.of(sendbuf, count, type), out.of(recvbuf, count, type), op, 0);
    }

    /** Starts the {@code reduceScatterBlock} that has these arguments. */
    public final Request iReduceScatterBlock(
            @Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op) throws MPIException {
        return start(
                "iReduceScatterBlock",
                REDUCE_SCATTER,
                in.of(sendbuf, count, type),
                out.of(recvbuf, count, type),
                op,
                0);
    }

    /** Does the same in place: one buffer holds the input, and then the result. */
    public final void reduceScatterBlock(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        run("reduceScatterBlock", REDUCE_SCATTER, in.of(buf, count, type), null, op, 0);
    }

    /** Starts the {@code reduceScatterBlock} that has these arguments. */
    public final Request iReduceScatterBlock(@Nullable Buffer buf, int count, Datatype type, Op op)
            throws MPIException {
        return start("iReduceScatterBlock", REDUCE_SCATTER, in.of(buf, count, type), null, op, 0);
    }

    /** Sends the same items to each neighbour, and receives from each in turn. */
    public final void neighborAllGather(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        run(
                "neighborAllGather",
                NEIGHBOR_ALLGATHER,
                in.of(sendbuf, sendcount, sendtype),
                out.of(recvbuf, recvcount, recvtype),
                null,
                0);
    }

    /** Starts the {@code neighborAllGather} that has these arguments. */
    public final Request iNeighborAllGather(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        return start(
                "iNeighborAllGather",
                NEIGHBOR_ALLGATHER,
                in.of(sendbuf, sendcount, sendtype),
                out.of(recvbuf, recvcount, recvtype),
                null,
                0);
    }

    /** Sends the same items to each neighbour, and receives at displacements. */
    public final void neighborAllGatherv(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype)
            throws MPIException {
        run(
                "neighborAllGatherv",
                NEIGHBOR_ALLGATHER,
                in.of(sendbuf, sendcount, sendtype),
                out.of(recvbuf, recvcounts, displs, recvtype),
                null,
                0);
    }

    /** Starts the {@code neighborAllGatherv} that has these arguments. */
    public final Request iNeighborAllGatherv(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int[] recvcounts,
            int[] displs,
            Datatype recvtype)
            throws MPIException {
        return start(
                "iNeighborAllGatherv",
                NEIGHBOR_ALLGATHER,
                in.of(sendbuf, sendcount, sendtype),
                out.of(recvbuf, recvcounts, displs, recvtype),
                null,
                0);
    }

    /** Sends a part to each neighbour, and receives a part from each. */
    public final void neighborAllToAll(
            @Nullable Object sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        run(
                "neighborAllToAll",
                NEIGHBOR_ALLTOALL,
                in.of(sendbuf, sendcount, sendtype),
                out.of(recvbuf, recvcount, recvtype),
                null,
                0);
    }

    /** Starts the {@code neighborAllToAll} that has these arguments. */
    public final Request iNeighborAllToAll(
            @Nullable Buffer sendbuf,
            int sendcount,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int recvcount,
            Datatype recvtype)
            throws MPIException {
        return start(
                "iNeighborAllToAll",
                NEIGHBOR_ALLTOALL,
                in.of(sendbuf, sendcount, sendtype),
                out.of(recvbuf, recvcount, recvtype),
                null,
                0);
    }

    /** Exchanges parts with the neighbours, each with its own count and displacement. */
    public final void neighborAllToAllv(
            @Nullable Object sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype sendtype,
            @Nullable Object recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype recvtype)
            throws MPIException {
        run(
                "neighborAllToAllv",
                NEIGHBOR_ALLTOALL,
                in.of(sendbuf, sendcounts, sdispls, sendtype),
                out.of(recvbuf, recvcounts, rdispls, recvtype),
                null,
                0);
    }

    /** Starts the {@code neighborAllToAllv} that has these arguments. */
    public final Request iNeighborAllToAllv(
            @Nullable Buffer sendbuf,
            int[] sendcounts,
            int[] sdispls,
            Datatype sendtype,
            @Nullable Buffer recvbuf,
            int[] recvcounts,
            int[] rdispls,
            Datatype recvtype)
            throws MPIException {
        return start(
                "iNeighborAllToAllv",
                NEIGHBOR_ALLTOALL,
                in.of(sendbuf, sendcounts, sdispls, sendtype),
                out.of(recvbuf, recvcounts, rdispls, recvtype),
                null,
                0);
    }

    /** Sets each item of {@code inOutBuf} to that of {@code inBuf} combined with it. */
    public static void reduceLocal(@Nullable Object inBuf, @Nullable Object inOutBuf, int count, Datatype type, Op op)
            throws MPIException {
        Errors.OF_WORLD.run(
                "reduceLocal",
                () -> Op.on(op, type).apply(Buffers.span(inBuf, count, type), Buffers.span(inOutBuf, count, type)));
    }
}
