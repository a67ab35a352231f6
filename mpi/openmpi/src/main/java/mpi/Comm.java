package mpi;

import io.jbtl.mpi.CartesianTopology;
import io.jbtl.mpi.GraphTopology;
import io.jbtl.mpi.Intercommunicator;
import io.jbtl.mpi.PointToPoint;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.TeamRequest;
import io.jbtl.mpi.Topology;
import java.nio.Buffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A communicator. Any thread may use it, but its members must start the same collectives in the same order, one thread at
 * a time. The package says who owns a buffer.
 */
public class Comm implements Freeable, Cloneable {
    /** Splits a communicator by node, in {@link Intracomm#splitType}. */
    public static final int TYPE_SHARED = 0;

    private static final int[] UNUSED = {};

    private final AttributeValues attributes = new AttributeValues();

    /** Null for a communicator that is null, or is still being made. */
    private @Nullable PointToPoint peers;

    private @Nullable CollectiveCalls collectives;
    private @Nullable TeamRequest creation;
    private @Nullable Request creationRequest;
    private int peerCount;
    private volatile Errhandler errhandler = Errhandler.FATAL;
    private volatile Info hints = new Info(null);
    private volatile String name;

    Comm(String name) {
        this.name = name;
    }

    final void bind(PointToPoint made) {
        if (made instanceof Intercommunicator joined) {
            peerCount = joined.remoteGroup().size();
            collectives = new IntercommCollectives(joined);
        } else {
            peerCount = ((Team) made).size();
            collectives = new TeamCollectives((Team) made);
        }
        peers = made;
    }

    /** Gives {@code child} this communicator's error handler, and what the core has made for it, which may be nothing. */
    final <T extends Comm> T derive(T child, @Nullable PointToPoint made) {
        Comm comm = child;
        comm.errhandler = errhandler;
        if (made != null) {
            comm.bind(made);
        }
        return child;
    }

    /** Returns a null communicator of this one's class. */
    Comm blank() {
        return new Comm("");
    }

    final Comm duplicate(boolean wait) {
        Comm copy = derive(
                blank(),
                peers() instanceof Intercommunicator joined ? joined.duplicate() : wait ? team().duplicate() : null);
        if (copy.peers == null) {
            copy.creation = team().iduplicate(team().level());
        }
        copy.creationRequest =
                wait ? null : copy.creation == null ? Request.finished(0) : new Request(copy.creation, this);
        copy.hints = hints;
        attributes.copyTo(copy.attributes);
        return copy;
    }

    final MPIException raise(String call, RuntimeException cause) {
        return (isNull() ? MPI.COMM_WORLD : this).handler().raise(call, cause);
    }

    private Errhandler handler() {
        return errhandler;
    }

    final PointToPoint peers() {
        PointToPoint known = peers;
        return known != null ? known : finishCreation();
    }

    private synchronized PointToPoint finishCreation() {
        var _ = MPI.core();
        if (creation != null) {
            bind(creation.team());
            creation = null;
        }
        if (peers == null) {
            throw new ClassedFault(MPI.ERR_COMM, "the communicator is null, or has been freed");
        }
        return peers;
    }

    final Team team() {
        if (peers() instanceof Team team) {
            return team;
        }
        throw new ClassedFault(MPI.ERR_COMM, "this call is not for an intercommunicator");
    }

    private CollectiveCalls collectives() {
        var _ = peers();
        return Objects.requireNonNull(collectives);
    }

    final TeamCollectives inPlace() {
        var _ = team();
        return (TeamCollectives) collectives();
    }

    private io.jbtl.mpi.Group members() {
        return peers() instanceof Intercommunicator joined ? joined.group() : team().group();
    }

    private int size() {
        return peers() instanceof Team team ? team.size() : members().size();
    }

    private int[] forEachMember(int count) {
        int[] counts = new int[size()];
        Arrays.fill(counts, count);
        return counts;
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
            throw new ClassedFault(
                    MPI.ERR_RANK, role + " " + rank + " is outside the communicator's 0 to " + (peerCount - 1));
        } else if (tag < (wildcards ? MPI.ANY_TAG : 0)) {
            throw new ClassedFault(MPI.ERR_TAG, "tag " + tag + " is negative, and only a receive may give MPI.ANY_TAG");
        }
    }

    private @Nullable Object attribute(int keyval) {
        return switch (keyval) {
            case MPI.TAG_UB -> Integer.MAX_VALUE;
            case MPI.HOST -> MPI.PROC_NULL;
            case MPI.IO -> MPI.ANY_SOURCE;
            case MPI.WTIME_IS_GLOBAL -> false;
            case MPI.APPNUM -> 0;
            case MPI.LASTUSEDCODE -> MPI.ERR_LASTCODE;
            case MPI.UNIVERSE_SIZE -> MPI.core().world().size();
            default -> attributes.get(keyval);
        };
    }

    /** Does {@link #dup}, and throws an error unchecked. */
    @Override
    public Comm clone() {
        try {
            return dup();
        } catch (MPIException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    /** Makes a communicator with the same members, topology and attributes. It is collective. */
    public Comm dup() throws MPIException {
        try {
            return duplicate(true);
        } catch (RuntimeException e) {
            throw raise("dup", e);
        }
    }

    /** Starts a {@link #dup}. The result may be used once its {@link #getRequest} has completed. On an {@link Intercomm} this blocks. */
    public Comm iDup() throws MPIException {
        try {
            return duplicate(false);
        } catch (RuntimeException e) {
            throw raise("iDup", e);
        }
    }

    /** Does a {@link #dup} with other hints. */
    public Comm dupWithInfo(Info info) throws MPIException {
        try {
            Comm copy = dup();
            copy.setInfo(info);
            return copy;
        } catch (RuntimeException e) {
            throw raise("dupWithInfo", e);
        }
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
            throw raise("getSize", e);
        }
    }

    /** Returns this rank. */
    public final int getRank() throws MPIException {
        try {
            return peers() instanceof Intercommunicator joined ? joined.rank() : team().rank();
        } catch (RuntimeException e) {
            throw raise("getRank", e);
        }
    }

    /** Returns this rank's group. */
    public final Group getGroup() throws MPIException {
        try {
            return new Group(members());
        } catch (RuntimeException e) {
            throw raise("getGroup", e);
        }
    }

    /** Returns whether it is an {@link Intercomm}. */
    public final boolean isInter() throws MPIException {
        try {
            return peers() instanceof Intercommunicator;
        } catch (RuntimeException e) {
            throw raise("isInter", e);
        }
    }

    /** Returns {@link MPI#IDENT}, {@link MPI#CONGRUENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
    public static int compare(Comm comm1, Comm comm2) throws MPIException {
        try {
            int likeness = Group.likeness(comm1.members(), comm2.members());
            if (comm1.equals(comm2)) {
                return MPI.IDENT;
            } else if (comm1.isInter() != comm2.isInter()) {
                return MPI.UNEQUAL;
            } else if (comm1.peers() instanceof Intercommunicator a && comm2.peers() instanceof Intercommunicator b) {
                likeness = Math.max(likeness, Group.likeness(a.remoteGroup(), b.remoteGroup()));
            }
            return Math.max(likeness, MPI.CONGRUENT);
        } catch (RuntimeException e) {
            throw MPI.raise("compare", e);
        }
    }

    @Override
    public final void free() throws MPIException {
        try {
            if (equals(MPI.COMM_WORLD) || equals(MPI.COMM_SELF)) {
                throw new ClassedFault(MPI.ERR_COMM, "a predefined communicator cannot be freed");
            } else if (peers() instanceof Intercommunicator joined) {
                joined.close();
            } else {
                team().close();
            }
            peers = null;
        } catch (RuntimeException e) {
            throw raise("free", e);
        }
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
        try {
            Team local = localComm.team();
            return localComm.derive(
                    new Intercomm(),
                    local.join(localLeader, local.rank() == localLeader ? team() : null, remoteLeader, tag));
        } catch (RuntimeException e) {
            throw raise("createIntercomm", e);
        }
    }

    /** Returns {@link MPI#CART}, {@link MPI#GRAPH}, {@link MPI#DIST_GRAPH} or {@link MPI#UNDEFINED}. */
    public final int getTopology() throws MPIException {
        try {
            Topology topology = peers() instanceof Team team ? team.topology() : null;
            return topology == null
                    ? MPI.UNDEFINED
                    : topology instanceof CartesianTopology
                            ? MPI.CART
                            : topology instanceof GraphTopology ? MPI.GRAPH : MPI.DIST_GRAPH;
        } catch (RuntimeException e) {
            throw raise("getTopology", e);
        }
    }

    /** Ends every rank of the job, with this exit status. */
    public final void abort(int errorcode) throws MPIException {
        try {
            MPI.core().abort(errorcode, "the program called abort(" + errorcode + ")");
        } catch (RuntimeException e) {
            throw raise("abort", e);
        }
    }

    /** Keeps a copy of the hints. */
    public final void setInfo(Info info) throws MPIException {
        try {
            hints = Info.copyOf(info);
        } catch (RuntimeException e) {
            throw raise("setInfo", e);
        }
    }

    /** Returns a copy of the hints. */
    public final Info getInfo() throws MPIException {
        try {
            return Info.copyOf(hints);
        } catch (RuntimeException e) {
            throw raise("getInfo", e);
        }
    }

    /** Sets the name, for people to read. */
    public final void setName(String name) throws MPIException {
        try {
            this.name = name.substring(0, Math.min(name.length(), MPI.MAX_OBJECT_NAME - 1));
        } catch (RuntimeException e) {
            throw raise("setName", e);
        }
    }

    /** Returns the name, which is empty until it is set. */
    public final String getName() throws MPIException {
        try {
            return name;
        } catch (RuntimeException e) {
            throw raise("getName", e);
        }
    }

    /** Says what an error in a call of this object does. */
    public final void setErrhandler(Errhandler errhandler) throws MPIException {
        try {
            this.errhandler = Objects.requireNonNull(errhandler, "errhandler");
        } catch (RuntimeException e) {
            throw raise("setErrhandler", e);
        }
    }

    /** Returns what {@link #setErrhandler} set. */
    public final Errhandler getErrhandler() throws MPIException {
        try {
            return errhandler;
        } catch (RuntimeException e) {
            throw raise("getErrhandler", e);
        }
    }

    /** Ends the job if an error would. */
    public void callErrhandler(int errorCode) throws MPIException {
        errhandler.call(errorCode);
    }

    /** Returns a new key for attributes. */
    public static int createKeyval() throws MPIException {
        try {
            return AttributeValues.createKey();
        } catch (RuntimeException e) {
            throw MPI.raise("createKeyval", e);
        }
    }

    /** Gives a key up. */
    public static void freeKeyval(int keyval) throws MPIException {
        try {
            AttributeValues.freeKey(keyval);
        } catch (RuntimeException e) {
            throw MPI.raise("freeKeyval", e);
        }
    }

    /** Sets an attribute. */
    public final void setAttr(int keyval, @Nullable Object value) throws MPIException {
        try {
            attributes.set(keyval, value);
        } catch (RuntimeException e) {
            throw raise("setAttr", e);
        }
    }

    /** Returns an attribute, or null if it is not set. */
    public final @Nullable Object getAttr(int keyval) throws MPIException {
        try {
            return attribute(keyval);
        } catch (RuntimeException e) {
            throw raise("getAttr", e);
        }
    }

    /** Removes an attribute. */
    public final void deleteAttr(int keyval) throws MPIException {
        try {
            attributes.delete(keyval);
        } catch (RuntimeException e) {
            throw raise("deleteAttr", e);
        }
    }

    /** Sends a message. It may, but need not, wait for the matching receive. */
    public final void send(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        ThreadScratch scratch = ThreadScratch.get();
        try {
            sender(dest, tag).send(Buffers.span(scratch.in, buf, count, type), dest, tag);
        } catch (RuntimeException e) {
            throw raise("send", e);
        } finally {
            scratch.clear();
        }
    }

    /** Receives a message of up to {@code count} items. */
    public final Status recv(@Nullable Object buf, int count, Datatype type, int source, int tag) throws MPIException {
        ThreadScratch scratch = ThreadScratch.get();
        try {
            receiver(source, tag).recv(Buffers.span(scratch.out, buf, count, type), source, tag, scratch.status);
            return new Status(scratch.status);
        } catch (RuntimeException e) {
            throw raise("recv", e);
        } finally {
            scratch.clear();
        }
    }

    /** Starts a {@link #send}. */
    public final Request iSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        try {
            return new Request(sender(dest, tag).isend(Buffers.span(buf, count, type), dest, tag), this);
        } catch (RuntimeException e) {
            throw raise("iSend", e);
        }
    }

    /** Starts a {@link #recv}. */
    public final Request iRecv(@Nullable Buffer buf, int count, Datatype type, int source, int tag)
            throws MPIException {
        try {
            return new Request(receiver(source, tag).irecv(Buffers.span(buf, count, type), source, tag), this);
        } catch (RuntimeException e) {
            throw raise("iRecv", e);
        }
    }

    /** Sends a message without waiting. What cannot leave at once must fit in the attached buffer. */
    public final void bSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        try {
            sender(dest, tag).bsend(Buffers.span(buf, count, type), dest, tag);
        } catch (RuntimeException e) {
            throw raise("bSend", e);
        }
    }

    /** Starts a {@link #bSend}. */
    public final Request ibSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        try {
            return new Request(sender(dest, tag).ibsend(Buffers.span(buf, count, type), dest, tag), this);
        } catch (RuntimeException e) {
            throw raise("ibSend", e);
        }
    }

    /** Sends a message, and waits until a receive has matched it. */
    public final void sSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        try {
            sender(dest, tag).ssend(Buffers.span(buf, count, type), dest, tag);
        } catch (RuntimeException e) {
            throw raise("sSend", e);
        }
    }

    /** Starts a {@link #sSend}. */
    public final Request isSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        try {
            return new Request(sender(dest, tag).issend(Buffers.span(buf, count, type), dest, tag), this);
        } catch (RuntimeException e) {
            throw raise("isSend", e);
        }
    }

    /** Does a {@link #send}. */
    public final void rSend(@Nullable Object buf, int count, Datatype type, int dest, int tag) throws MPIException {
        try {
            sender(dest, tag).send(Buffers.span(buf, count, type), dest, tag);
        } catch (RuntimeException e) {
            throw raise("rSend", e);
        }
    }

    /** Starts a {@link #rSend}. */
    public final Request irSend(@Nullable Buffer buf, int count, Datatype type, int dest, int tag) throws MPIException {
        try {
            return new Request(sender(dest, tag).isend(Buffers.span(buf, count, type), dest, tag), this);
        } catch (RuntimeException e) {
            throw raise("irSend", e);
        }
    }

    /** Prepares a {@link #send} that can be started many times. */
    public final Prequest sendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        try {
            return new Prequest(sender(dest, tag).sendInit(Buffers.span(buf, count, type), dest, tag), this);
        } catch (RuntimeException e) {
            throw raise("sendInit", e);
        }
    }

    /** Prepares a {@link #bSend} that can be started many times. */
    public final Prequest bSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        try {
            return new Prequest(sender(dest, tag).bsendInit(Buffers.span(buf, count, type), dest, tag), this);
        } catch (RuntimeException e) {
            throw raise("bSendInit", e);
        }
    }

    /** Prepares a {@link #sSend} that can be started many times. */
    public final Prequest sSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        try {
            return new Prequest(sender(dest, tag).ssendInit(Buffers.span(buf, count, type), dest, tag), this);
        } catch (RuntimeException e) {
            throw raise("sSendInit", e);
        }
    }

    /** Prepares a {@link #rSend} that can be started many times. */
    public final Prequest rSendInit(@Nullable Buffer buf, int count, Datatype type, int dest, int tag)
            throws MPIException {
        try {
            return new Prequest(sender(dest, tag).sendInit(Buffers.span(buf, count, type), dest, tag), this);
        } catch (RuntimeException e) {
            throw raise("rSendInit", e);
        }
    }

    /** Prepares a {@link #recv} that can be started many times. */
    public final Prequest recvInit(@Nullable Buffer buf, int count, Datatype type, int source, int tag)
            throws MPIException {
        try {
            return new Prequest(receiver(source, tag).recvInit(Buffers.span(buf, count, type), source, tag), this);
        } catch (RuntimeException e) {
            throw raise("recvInit", e);
        }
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
        ThreadScratch scratch = ThreadScratch.get();
        try {
            var _ = sender(dest, sendtag);
            receiver(source, recvtag)
                    .sendrecv(
                            Buffers.span(scratch.in, sendbuf, sendcount, sendtype),
                            dest,
                            sendtag,
                            Buffers.span(scratch.out, recvbuf, recvcount, recvtype),
                            source,
                            recvtag,
                            scratch.status);
            return new Status(scratch.status);
        } catch (RuntimeException e) {
            throw raise("sendRecv", e);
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
            io.jbtl.mpi.Status status = ThreadScratch.get().status;
            receiver(source, tag).probe(source, tag, status);
            return new Status(status);
        } catch (RuntimeException e) {
            throw raise("probe", e);
        }
    }

    /** Does a {@link #probe} if that would return at once, and otherwise returns null. */
    public final @Nullable Status iProbe(int source, int tag) throws MPIException {
        try {
            io.jbtl.mpi.Status status = ThreadScratch.get().status;
            return receiver(source, tag).iprobe(source, tag, status) ? new Status(status) : null;
        } catch (RuntimeException e) {
            throw raise("iProbe", e);
        }
    }

    /** Packs items at {@code position}, and returns the position after them. */
    public final int pack(@Nullable Object inbuf, int incount, Datatype type, byte[] outbuf, int position)
            throws MPIException {
        try {
            Span items = Buffers.span(inbuf, incount, type);
            items.copyTo(packed(outbuf, position, items));
            return position + (int) items.bytes();
        } catch (RuntimeException e) {
            throw raise("pack", e);
        }
    }

    /** Unpacks items from {@code position}, and returns the position after them. */
    public final int unpack(byte[] inbuf, int position, @Nullable Object outbuf, int outcount, Datatype type)
            throws MPIException {
        try {
            Span items = Buffers.span(outbuf, outcount, type);
            packed(inbuf, position, items).copyTo(items);
            return position + (int) items.bytes();
        } catch (RuntimeException e) {
            throw raise("unpack", e);
        }
    }

    /** Returns the bytes that {@link #pack} needs. */
    public final int packSize(int incount, Datatype type) throws MPIException {
        try {
            return Math.toIntExact(
                    Buffers.checkCount(incount) * Datatype.layoutOf(type).size());
        } catch (RuntimeException e) {
            throw raise("packSize", e);
        }
    }

    private static Span packed(byte[] bytes, int position, Span items) {
        if (position < 0 || items.bytes() > bytes.length - position) {
            throw new ClassedFault(
                    MPI.ERR_TRUNCATE,
                    items.bytes() + " bytes from position " + position + " do not fit in an array of " + bytes.length);
        }
        return Span.of(bytes, position, items.bytes());
    }

    /** Waits until every member has called it. */
    public final void barrier() throws MPIException {
        try {
            var _ = collectives().barrier(true);
        } catch (RuntimeException e) {
            throw raise("barrier", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code barrier} that has these arguments. */
    public final Request iBarrier() throws MPIException {
        try {
            return new Request(collectives().barrier(false), this);
        } catch (RuntimeException e) {
            throw raise("iBarrier", e);
        }
    }

    /** Copies the root's items to every member. */
    public final void bcast(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        try {
            var _ = collectives().bcast(buf, count, type, root, true);
        } catch (RuntimeException e) {
            throw raise("bcast", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code bcast} that has these arguments. */
    public final Request iBcast(@Nullable Buffer buf, int count, Datatype type, int root) throws MPIException {
        try {
            return new Request(collectives().bcast(buf, count, type, root, false), this);
        } catch (RuntimeException e) {
            throw raise("iBcast", e);
        }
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
        try {
            var _ = collectives().gather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root, true);
        } catch (RuntimeException e) {
            throw raise("gather", e);
        } finally {
            ThreadScratch.get().clear();
        }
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
        try {
            return new Request(
                    collectives().gather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root, false),
                    this);
        } catch (RuntimeException e) {
            throw raise("iGather", e);
        }
    }

    /** Does the same in place: the root's own items stay where they are in its buffer. */
    public final void gather(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        try {
            var _ = inPlace().gatherInPlace(buf, count, type, root, true);
        } catch (RuntimeException e) {
            throw raise("gather", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code gather} that has these arguments. */
    public final Request iGather(@Nullable Buffer buf, int count, Datatype type, int root) throws MPIException {
        try {
            return new Request(inPlace().gatherInPlace(buf, count, type, root, false), this);
        } catch (RuntimeException e) {
            throw raise("iGather", e);
        }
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
        try {
            var _ = collectives()
                    .gatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, root, true);
        } catch (RuntimeException e) {
            throw raise("gatherv", e);
        } finally {
            ThreadScratch.get().clear();
        }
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
        try {
            return new Request(
                    collectives()
                            .gatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, root, false),
                    this);
        } catch (RuntimeException e) {
            throw raise("iGatherv", e);
        }
    }

    /** Does the same in place, on the root. */
    public final void gatherv(@Nullable Object buf, int[] counts, int[] displs, Datatype type, int root)
            throws MPIException {
        try {
            var _ = inPlace().gathervInPlace(buf, counts, displs, type, root, true);
        } catch (RuntimeException e) {
            throw raise("gatherv", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code gatherv} that has these arguments. */
    public final Request iGatherv(@Nullable Buffer buf, int[] counts, int[] displs, Datatype type, int root)
            throws MPIException {
        try {
            return new Request(inPlace().gathervInPlace(buf, counts, displs, type, root, false), this);
        } catch (RuntimeException e) {
            throw raise("iGatherv", e);
        }
    }

    /** Does the same on any member but the root. */
    public final void gatherv(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        try {
            var _ = collectives().gatherv(buf, count, type, null, UNUSED, UNUSED, type, root, true);
        } catch (RuntimeException e) {
            throw raise("gatherv", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code gatherv} that has these arguments. */
    public final Request iGatherv(@Nullable Buffer buf, int count, Datatype type, int root) throws MPIException {
        try {
            return new Request(collectives().gatherv(buf, count, type, null, UNUSED, UNUSED, type, root, false), this);
        } catch (RuntimeException e) {
            throw raise("iGatherv", e);
        }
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
        try {
            var _ = collectives().scatter(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root, true);
        } catch (RuntimeException e) {
            throw raise("scatter", e);
        } finally {
            ThreadScratch.get().clear();
        }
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
        try {
            return new Request(
                    collectives().scatter(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root, false),
                    this);
        } catch (RuntimeException e) {
            throw raise("iScatter", e);
        }
    }

    /** Does the same in place: the root's own items stay where they are in its buffer. */
    public final void scatter(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        try {
            var _ = inPlace().scatterInPlace(buf, count, type, root, true);
        } catch (RuntimeException e) {
            throw raise("scatter", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code scatter} that has these arguments. */
    public final Request iScatter(@Nullable Buffer buf, int count, Datatype type, int root) throws MPIException {
        try {
            return new Request(inPlace().scatterInPlace(buf, count, type, root, false), this);
        } catch (RuntimeException e) {
            throw raise("iScatter", e);
        }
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
        try {
            var _ = collectives()
                    .scatterv(sendbuf, sendcounts, displs, sendtype, recvbuf, recvcount, recvtype, root, true);
        } catch (RuntimeException e) {
            throw raise("scatterv", e);
        } finally {
            ThreadScratch.get().clear();
        }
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
        try {
            return new Request(
                    collectives()
                            .scatterv(sendbuf, sendcounts, displs, sendtype, recvbuf, recvcount, recvtype, root, false),
                    this);
        } catch (RuntimeException e) {
            throw raise("iScatterv", e);
        }
    }

    /** Does the same in place, on the root. */
    public final void scatterv(@Nullable Object buf, int[] counts, int[] displs, Datatype type, int root)
            throws MPIException {
        try {
            var _ = inPlace().scattervInPlace(buf, counts, displs, type, root, true);
        } catch (RuntimeException e) {
            throw raise("scatterv", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code scatterv} that has these arguments. */
    public final Request iScatterv(@Nullable Buffer buf, int[] counts, int[] displs, Datatype type, int root)
            throws MPIException {
        try {
            return new Request(inPlace().scattervInPlace(buf, counts, displs, type, root, false), this);
        } catch (RuntimeException e) {
            throw raise("iScatterv", e);
        }
    }

    /** Does the same on any member but the root. */
    public final void scatterv(@Nullable Object buf, int count, Datatype type, int root) throws MPIException {
        try {
            var _ = collectives().scatterv(null, UNUSED, UNUSED, type, buf, count, type, root, true);
        } catch (RuntimeException e) {
            throw raise("scatterv", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code scatterv} that has these arguments. */
    public final Request iScatterv(@Nullable Buffer buf, int count, Datatype type, int root) throws MPIException {
        try {
            return new Request(collectives().scatterv(null, UNUSED, UNUSED, type, buf, count, type, root, false), this);
        } catch (RuntimeException e) {
            throw raise("iScatterv", e);
        }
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
        try {
            var _ = collectives().allGather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, true);
        } catch (RuntimeException e) {
            throw raise("allGather", e);
        } finally {
            ThreadScratch.get().clear();
        }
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
        try {
            return new Request(
                    collectives().allGather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, false), this);
        } catch (RuntimeException e) {
            throw raise("iAllGather", e);
        }
    }

    /** Does the same in place: a member's own items are already where they belong. */
    public final void allGather(@Nullable Object buf, int count, Datatype type) throws MPIException {
        try {
            var _ = inPlace().allGatherInPlace(buf, count, type, true);
        } catch (RuntimeException e) {
            throw raise("allGather", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code allGather} that has these arguments. */
    public final Request iAllGather(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        try {
            return new Request(inPlace().allGatherInPlace(buf, count, type, false), this);
        } catch (RuntimeException e) {
            throw raise("iAllGather", e);
        }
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
        try {
            var _ = collectives().allGatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, true);
        } catch (RuntimeException e) {
            throw raise("allGatherv", e);
        } finally {
            ThreadScratch.get().clear();
        }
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
        try {
            return new Request(
                    collectives()
                            .allGatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, false),
                    this);
        } catch (RuntimeException e) {
            throw raise("iAllGatherv", e);
        }
    }

    /** Does the same in place: a member's own items are already where they belong. */
    public final void allGatherv(@Nullable Object buf, int[] counts, int[] displs, Datatype type) throws MPIException {
        try {
            var _ = inPlace().allGathervInPlace(buf, counts, displs, type, true);
        } catch (RuntimeException e) {
            throw raise("allGatherv", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code allGatherv} that has these arguments. */
    public final Request iAllGatherv(@Nullable Buffer buf, int[] counts, int[] displs, Datatype type)
            throws MPIException {
        try {
            return new Request(inPlace().allGathervInPlace(buf, counts, displs, type, false), this);
        } catch (RuntimeException e) {
            throw raise("iAllGatherv", e);
        }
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
        try {
            var _ = collectives().allToAll(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, true);
        } catch (RuntimeException e) {
            throw raise("allToAll", e);
        } finally {
            ThreadScratch.get().clear();
        }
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
        try {
            return new Request(
                    collectives().allToAll(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, false), this);
        } catch (RuntimeException e) {
            throw raise("iAllToAll", e);
        }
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
        try {
            var _ = collectives()
                    .allToAllv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype, true);
        } catch (RuntimeException e) {
            throw raise("allToAllv", e);
        } finally {
            ThreadScratch.get().clear();
        }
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
        try {
            return new Request(
                    collectives()
                            .allToAllv(
                                    sendbuf,
                                    sendcounts,
                                    sdispls,
                                    sendtype,
                                    recvbuf,
                                    recvcounts,
                                    rdispls,
                                    recvtype,
                                    false),
                    this);
        } catch (RuntimeException e) {
            throw raise("iAllToAllv", e);
        }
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
        try {
            var _ = collectives()
                    .allToAllw(sendbuf, sendcounts, sdispls, sendtypes, recvbuf, recvcounts, rdispls, recvtypes, true);
        } catch (RuntimeException e) {
            throw raise("allToAllw", e);
        } finally {
            ThreadScratch.get().clear();
        }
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
        try {
            return new Request(
                    collectives()
                            .allToAllw(
                                    sendbuf,
                                    sendcounts,
                                    sdispls,
                                    sendtypes,
                                    recvbuf,
                                    recvcounts,
                                    rdispls,
                                    recvtypes,
                                    false),
                    this);
        } catch (RuntimeException e) {
            throw raise("iAllToAllw", e);
        }
    }

    /** Combines the members' items into the root's buffer. */
    public final void reduce(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op, int root)
            throws MPIException {
        try {
            var _ = collectives().reduce(sendbuf, recvbuf, count, type, op, root, true);
        } catch (RuntimeException e) {
            throw raise("reduce", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code reduce} that has these arguments. */
    public final Request iReduce(
            @Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op, int root)
            throws MPIException {
        try {
            return new Request(collectives().reduce(sendbuf, recvbuf, count, type, op, root, false), this);
        } catch (RuntimeException e) {
            throw raise("iReduce", e);
        }
    }

    /** Does the same in place: one buffer holds the input, and then the result. */
    public final void reduce(@Nullable Object buf, int count, Datatype type, Op op, int root) throws MPIException {
        try {
            var _ = collectives().reduce(buf, buf, count, type, op, root, true);
        } catch (RuntimeException e) {
            throw raise("reduce", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code reduce} that has these arguments. */
    public final Request iReduce(@Nullable Buffer buf, int count, Datatype type, Op op, int root) throws MPIException {
        try {
            return new Request(collectives().reduce(buf, buf, count, type, op, root, false), this);
        } catch (RuntimeException e) {
            throw raise("iReduce", e);
        }
    }

    /** Combines the members' items into every member's buffer. */
    public final void allReduce(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        try {
            var _ = collectives().allReduce(sendbuf, recvbuf, count, type, op, true);
        } catch (RuntimeException e) {
            throw raise("allReduce", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code allReduce} that has these arguments. */
    public final Request iAllReduce(@Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        try {
            return new Request(collectives().allReduce(sendbuf, recvbuf, count, type, op, false), this);
        } catch (RuntimeException e) {
            throw raise("iAllReduce", e);
        }
    }

    /** Does the same in place: one buffer holds the input, and then the result. */
    public final void allReduce(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        try {
            var _ = inPlace().allReduce(buf, buf, count, type, op, true);
        } catch (RuntimeException e) {
            throw raise("allReduce", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code allReduce} that has these arguments. */
    public final Request iAllReduce(@Nullable Buffer buf, int count, Datatype type, Op op) throws MPIException {
        try {
            return new Request(inPlace().allReduce(buf, buf, count, type, op, false), this);
        } catch (RuntimeException e) {
            throw raise("iAllReduce", e);
        }
    }

    /** Combines the members' items, and gives member i the next {@code counts[i]} of the result. */
    public final void reduceScatter(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int[] counts, Datatype type, Op op)
            throws MPIException {
        try {
            var _ = collectives().reduceScatter(sendbuf, recvbuf, counts, type, op, true);
        } catch (RuntimeException e) {
            throw raise("reduceScatter", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code reduceScatter} that has these arguments. */
    public final Request iReduceScatter(
            @Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int[] counts, Datatype type, Op op)
            throws MPIException {
        try {
            return new Request(collectives().reduceScatter(sendbuf, recvbuf, counts, type, op, false), this);
        } catch (RuntimeException e) {
            throw raise("iReduceScatter", e);
        }
    }

    /** Does the same in place: one buffer holds the input, and then the result. */
    public final void reduceScatter(@Nullable Object buf, int[] counts, Datatype type, Op op) throws MPIException {
        try {
            var _ = inPlace().reduceScatter(buf, buf, counts, type, op, true);
        } catch (RuntimeException e) {
            throw raise("reduceScatter", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code reduceScatter} that has these arguments. */
    public final Request iReduceScatter(@Nullable Buffer buf, int[] counts, Datatype type, Op op) throws MPIException {
        try {
            return new Request(inPlace().reduceScatter(buf, buf, counts, type, op, false), this);
        } catch (RuntimeException e) {
            throw raise("iReduceScatter", e);
        }
    }

    /** Combines the members' items, and gives each member the next {@code count} of the result. */
    public final void reduceScatterBlock(
            @Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op) throws MPIException {
        try {
            var _ = collectives().reduceScatter(sendbuf, recvbuf, forEachMember(count), type, op, true);
        } catch (RuntimeException e) {
            throw raise("reduceScatterBlock", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code reduceScatterBlock} that has these arguments. */
    public final Request iReduceScatterBlock(
            @Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op) throws MPIException {
        try {
            return new Request(
                    collectives().reduceScatter(sendbuf, recvbuf, forEachMember(count), type, op, false), this);
        } catch (RuntimeException e) {
            throw raise("iReduceScatterBlock", e);
        }
    }

    /** Does the same in place: one buffer holds the input, and then the result. */
    public final void reduceScatterBlock(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        try {
            var _ = inPlace().reduceScatter(buf, buf, forEachMember(count), type, op, true);
        } catch (RuntimeException e) {
            throw raise("reduceScatterBlock", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code reduceScatterBlock} that has these arguments. */
    public final Request iReduceScatterBlock(@Nullable Buffer buf, int count, Datatype type, Op op)
            throws MPIException {
        try {
            return new Request(inPlace().reduceScatter(buf, buf, forEachMember(count), type, op, false), this);
        } catch (RuntimeException e) {
            throw raise("iReduceScatterBlock", e);
        }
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
        try {
            var _ = new NeighborCollectives(team())
                    .allGather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, true);
        } catch (RuntimeException e) {
            throw raise("neighborAllGather", e);
        } finally {
            ThreadScratch.get().clear();
        }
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
        try {
            return new Request(
                    new NeighborCollectives(team())
                            .allGather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, false),
                    this);
        } catch (RuntimeException e) {
            throw raise("iNeighborAllGather", e);
        }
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
        try {
            var _ = new NeighborCollectives(team())
                    .allGatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, true);
        } catch (RuntimeException e) {
            throw raise("neighborAllGatherv", e);
        } finally {
            ThreadScratch.get().clear();
        }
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
        try {
            return new Request(
                    new NeighborCollectives(team())
                            .allGatherv(sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs, recvtype, false),
                    this);
        } catch (RuntimeException e) {
            throw raise("iNeighborAllGatherv", e);
        }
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
        try {
            var _ = new NeighborCollectives(team())
                    .allToAll(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, true);
        } catch (RuntimeException e) {
            throw raise("neighborAllToAll", e);
        } finally {
            ThreadScratch.get().clear();
        }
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
        try {
            return new Request(
                    new NeighborCollectives(team())
                            .allToAll(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, false),
                    this);
        } catch (RuntimeException e) {
            throw raise("iNeighborAllToAll", e);
        }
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
        try {
            var _ = new NeighborCollectives(team())
                    .allToAllv(sendbuf, sendcounts, sdispls, sendtype, recvbuf, recvcounts, rdispls, recvtype, true);
        } catch (RuntimeException e) {
            throw raise("neighborAllToAllv", e);
        } finally {
            ThreadScratch.get().clear();
        }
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
        try {
            return new Request(
                    new NeighborCollectives(team())
                            .allToAllv(
                                    sendbuf,
                                    sendcounts,
                                    sdispls,
                                    sendtype,
                                    recvbuf,
                                    recvcounts,
                                    rdispls,
                                    recvtype,
                                    false),
                    this);
        } catch (RuntimeException e) {
            throw raise("iNeighborAllToAllv", e);
        }
    }

    /** Sets each item of {@code inOutBuf} to that of {@code inBuf} combined with it. */
    public static void reduceLocal(@Nullable Object inBuf, @Nullable Object inOutBuf, int count, Datatype type, Op op)
            throws MPIException {
        try {
            Op.on(op, type).apply(Buffers.span(inBuf, count, type), Buffers.span(inOutBuf, count, type));
        } catch (RuntimeException e) {
            throw MPI.raise("reduceLocal", e);
        }
    }
}
