package mpi;

import io.jbtl.mpi.Intercommunicator;
import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.PointToPoint;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.internal.CallScratch;
import io.jbtl.mpijava.ItemType;
import io.jbtl.mpijava.ObjectItems;
import io.jbtl.mpijava.ObjectReceive;
import io.jbtl.mpijava.Packing;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A communicator, and its point-to-point calls. Any thread may call it. A buffer is the caller's again when the call returns
 * or throws, or its request has completed.
 */
public class Comm {
    // MPJ Express's values, which some programs spell out. The core's are each one higher.
    static final int UNDEFINED = -1;
    static final int ANY = -2;
    static final int NOBODY = -3;

    // MPJ Express's values for the topologies, and for the keys of the attributes.
    static final int GRAPH = 1;
    static final int CART = 2;
    static final int TAG_UB = 1;
    static final int HOST = 2;
    static final int IO = 3;

    /** Whether a non-blocking send of any size frees its buffer at once. {@code jbtl run} sets it for a program that drops a request. */
    private static final boolean COPY_ISEND = Boolean.getBoolean("jbtl.mpijava.copyIsend");

    /** The local group. */
    public Group group = new Group(io.jbtl.mpi.Group.empty());

    final RankSession session;

    Errhandler errhandler = Errhandler.RETURN;

    /** Null before {@code MPI.Init}, and once it is freed. */
    @Nullable
    PointToPoint peers;

    private int rank;
    private int peerCount;
    private @Nullable Mpi owner;

    Comm(RankSession session) {
        this.session = session;
    }

    final void bind(PointToPoint to, io.jbtl.mpi.Group local, int ownRank, int remoteSize) {
        group = new Group(local);
        rank = ownRank;
        peerCount = remoteSize;
        owner = session.core();
        peers = to;
    }

    /** Returns the core's communicator, or throws if there is none. */
    PointToPoint peers() {
        Mpi core = session.core();
        PointToPoint bound = peers;
        if (bound == null || !core.equals(owner)) {
            throw new IllegalStateException(
                    bound == null
                            ? "this communicator has been freed"
                            : "this communicator was made before the last MPI.Finalize");
        }
        return bound;
    }

    final MPIException failure(String call, RuntimeException cause) {
        return errhandler.handle(call, cause);
    }

    static int fromCore(int rankOrTag) {
        return rankOrTag < 0 ? rankOrTag - 1 : rankOrTag;
    }

    /** Checks a destination and a tag, and returns the destination for the core. */
    private int destination(int dest, int tag) {
        if (tag < 0) {
            throw new IllegalArgumentException("tag is " + tag + ", but that of a send must be 0 or more");
        }
        return dest == NOBODY ? Team.PROC_NULL : checkRank("dest", dest);
    }

    private int source(int source) {
        return source == ANY || source == NOBODY ? source + 1 : checkRank("source", source);
    }

    private static int wantedTag(int tag) {
        if (tag < 0 && tag != ANY) {
            throw new IllegalArgumentException("tag is " + tag + ", but must be 0 or more, or MPI.ANY_TAG");
        }
        return tag == ANY ? Team.ANY_TAG : tag;
    }

    final int checkRank(String name, int value) {
        if (value < 0 || value >= peerCount) {
            throw new IllegalArgumentException(
                    name + " is " + value + ", but the communicator has the ranks 0 to " + (peerCount - 1));
        }
        return value;
    }

    /** Throws unless the communicator has members. It keeps them after {@code MPI.Finalize}, as in MPJ Express. */
    private void checkMembers() {
        if (peers == null && (owner == null || !session.isPredefined(this))) {
            var _ = peers();
        }
    }

    /** Returns the number of ranks in the local group. */
    public int Size() throws MPIException {
        try {
            checkMembers();
            return group.members.size();
        } catch (RuntimeException e) {
            throw failure("Size", e);
        }
    }

    /** Returns this process's rank in the local group. */
    public int Rank() throws MPIException {
        try {
            checkMembers();
            return rank;
        } catch (RuntimeException e) {
            throw failure("Rank", e);
        }
    }

    /** Returns the local group. */
    public Group Group() throws MPIException {
        try {
            var _ = peers();
            return group;
        } catch (RuntimeException e) {
            throw failure("Group", e);
        }
    }

    /** Returns {@link MPI#IDENT}, {@link MPI#CONGRUENT}, {@link MPI#SIMILAR} or {@link MPI#UNEQUAL}. */
    public static int Compare(Comm comm1, Comm comm2) throws MPIException {
        try {
            PointToPoint one = Objects.requireNonNull(comm1, "comm1 is null").peers();
            PointToPoint other = Objects.requireNonNull(comm2, "comm2 is null").peers();
            int groups = Group.compare(comm1.group.members, comm2.group.members);
            if (one instanceof Intercommunicator first && other instanceof Intercommunicator second) {
                groups = Math.max(groups, Group.compare(first.remoteGroup(), second.remoteGroup()));
            } else if (comm1.Test_inter() || comm2.Test_inter()) {
                groups = MPI.UNEQUAL;
            }
            return one.equals(other) ? MPI.IDENT : groups == MPI.IDENT ? MPI.CONGRUENT : groups;
        } catch (RuntimeException e) {
            throw RankSession.callerFailure("Compare", e);
        }
    }

    /** Makes a communicator with the same groups and topology, and messages of its own. It is collective. */
    @Override
    public Object clone() throws MPIException {
        try {
            Comm copy = peers() instanceof Intercommunicator pair
                    ? new Intercomm(session, pair.duplicate())
                    : Intracomm.of(session, ((Team) peers()).duplicate());
            return inherit(copy);
        } catch (RuntimeException e) {
            throw failure("clone", e);
        }
    }

    /** Gives a new communicator this one's error handler. */
    final <T extends Comm> T inherit(T made) {
        made.errhandler = errhandler;
        return made;
    }

    /** Gives the communicator up. Its pending operations run to their end. It does nothing to the two predefined ones. */
    public void Free() throws MPIException {
        try {
            PointToPoint freed = peers();
            if (session.isPredefined(this)) {
                return;
            }
            peers = null;
            if (freed instanceof Team team) {
                team.close();
            } else {
                ((Intercommunicator) freed).close();
            }
        } catch (RuntimeException e) {
            throw failure("Free", e);
        }
    }

    /** Returns whether it has been freed. */
    public boolean Is_null() {
        return peers == null && !equals(session.self());
    }

    /** Returns whether it is an {@link Intercomm}. */
    public boolean Test_inter() throws MPIException {
        return this instanceof Intercomm;
    }

    /** Returns {@link MPI#CART}, {@link MPI#GRAPH} or {@link MPI#UNDEFINED}. */
    public int Topo_test() throws MPIException {
        return this instanceof Cartcomm ? CART : this instanceof Graphcomm ? GRAPH : UNDEFINED;
    }

    /** Joins {@code local_comm} and another, whose leader is {@code remote_leader} in this communicator. It is collective over both. */
    public Intercomm Create_intercomm(Comm local_comm, int local_leader, int remote_leader, int tag)
            throws MPIException {
        try {
            if (!(Objects.requireNonNull(local_comm, "local_comm is null").peers() instanceof Team local
                    && peers() instanceof Team bridge)) {
                throw new IllegalArgumentException("both communicators must be intracommunicators");
            }
            if (local_comm.checkRank("local_leader", local_leader) == local.rank()) {
                var _ = destination(checkRank("remote_leader", remote_leader), tag);
            }
            return local_comm.inherit(new Intercomm(session, local.join(local_leader, bridge, remote_leader, tag)));
        } catch (RuntimeException e) {
            throw failure("Create_intercomm", e);
        }
    }

    /** Returns the {@link Integer} value of {@link MPI#TAG_UB}, {@link MPI#HOST} or {@link MPI#IO}. */
    public Object Attr_get(int keyval) throws MPIException {
        try {
            if (keyval == TAG_UB) {
                return Integer.MAX_VALUE;
            } else if (keyval == HOST || keyval == IO) {
                return keyval == HOST ? NOBODY : ANY;
            }
            throw new IllegalArgumentException("keyval is " + keyval + ", but must be MPI.TAG_UB, MPI.HOST or MPI.IO");
        } catch (RuntimeException e) {
            throw failure("Attr_get", e);
        }
    }

    /** Always throws: mpiJava has only the predefined attributes, which cannot be deleted. */
    public void Attr_delete(int keyval) throws MPIException {
        throw failure(
                "Attr_delete",
                new IllegalArgumentException("keyval is " + keyval + ", which is no attribute of the program's"));
    }

    /** Says what this communicator's errors do. New communicators get their parent's handler. */
    public void Errhandler_set(Errhandler handler) throws MPIException {
        try {
            errhandler = Objects.requireNonNull(handler, "errhandler is null");
        } catch (RuntimeException e) {
            throw failure("Errhandler_set", e);
        }
    }

    /** Returns what {@link #Errhandler_set} has set, by default {@link MPI#ERRORS_RETURN}. */
    public Errhandler Errorhandler_get() throws MPIException {
        return errhandler;
    }

    /** Ends every rank of the job, with {@code errorcode} as its exit status. */
    public void Abort(int errorcode) throws MPIException {
        try {
            session.core().abort(errorcode, "the program called Abort(" + errorcode + ")");
        } catch (RuntimeException e) {
            throw failure("Abort", e);
        }
    }

    /** Sends a message. One of up to {@code mpj_eager_limit} does not wait for its receive. */
    public void Send(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        try {
            send(buf, offset, count, datatype, dest, tag);
        } catch (RuntimeException e) {
            throw failure("Send", e);
        }
    }

    /** Sends a message, and waits until a receive has matched it. */
    public void Ssend(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        try {
            io.jbtl.mpi.Request send = startSend(buf, offset, count, datatype, dest, tag, true);
            send.await();
            send.free();
        } catch (RuntimeException e) {
            throw failure("Ssend", e);
        }
    }

    /** Does a {@link #Send}. */
    public void Rsend(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        try {
            send(buf, offset, count, datatype, dest, tag);
        } catch (RuntimeException e) {
            throw failure("Rsend", e);
        }
    }

    /** Sends a message without waiting. What cannot leave at once must fit the size of {@link MPI#Buffer_attach}, unless it is objects. */
    public void Bsend(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        try {
            var _ = bsend(buf, offset, count, datatype, dest, tag);
        } catch (RuntimeException e) {
            throw failure("Bsend", e);
        }
    }

    /** Starts a {@link #Send}. */
    public Request Isend(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        try {
            return new Request().activate(this, isend(buf, offset, count, datatype, dest, tag, false), null, null);
        } catch (RuntimeException e) {
            throw failure("Isend", e);
        }
    }

    /** Starts an {@link #Ssend}. */
    public Request Issend(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        try {
            return new Request().activate(this, isend(buf, offset, count, datatype, dest, tag, true), null, null);
        } catch (RuntimeException e) {
            throw failure("Issend", e);
        }
    }

    /** Starts an {@link #Rsend}. */
    public Request Irsend(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        try {
            return new Request().activate(this, isend(buf, offset, count, datatype, dest, tag, false), null, null);
        } catch (RuntimeException e) {
            throw failure("Irsend", e);
        }
    }

    /** Starts a {@link #Bsend}. */
    public Request Ibsend(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        try {
            return new Request().activate(this, bsend(buf, offset, count, datatype, dest, tag), null, null);
        } catch (RuntimeException e) {
            throw failure("Ibsend", e);
        }
    }

    /** Prepares a {@link #Send} that can be started many times. */
    public Prequest Send_init(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        try {
            checkSend(buf, offset, count, datatype, dest, tag);
            return new Prequest(
                    this,
                    request ->
                            request.activate(this, isend(buf, offset, count, datatype, dest, tag, false), null, null));
        } catch (RuntimeException e) {
            throw failure("Send_init", e);
        }
    }

    /** Prepares a {@link #Ssend} that can be started many times. */
    public Prequest Ssend_init(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        try {
            checkSend(buf, offset, count, datatype, dest, tag);
            return new Prequest(
                    this,
                    request ->
                            request.activate(this, isend(buf, offset, count, datatype, dest, tag, true), null, null));
        } catch (RuntimeException e) {
            throw failure("Ssend_init", e);
        }
    }

    /** Prepares a {@link #Rsend} that can be started many times. */
    public Prequest Rsend_init(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        try {
            checkSend(buf, offset, count, datatype, dest, tag);
            return new Prequest(
                    this,
                    request ->
                            request.activate(this, isend(buf, offset, count, datatype, dest, tag, false), null, null));
        } catch (RuntimeException e) {
            throw failure("Rsend_init", e);
        }
    }

    /** Prepares a {@link #Bsend} that can be started many times. */
    public Prequest Bsend_init(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag)
            throws MPIException {
        try {
            checkSend(buf, offset, count, datatype, dest, tag);
            return new Prequest(
                    this,
                    request -> request.activate(this, bsend(buf, offset, count, datatype, dest, tag), null, null));
        } catch (RuntimeException e) {
            throw failure("Bsend_init", e);
        }
    }

    private void checkSend(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
        var _ = peers();
        var _ = destination(dest, tag);
        var _ = Datatype.items("datatype", datatype).check("", buf, offset, dest == NOBODY ? 0 : count);
    }

    private void send(@Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
        PointToPoint to = peers();
        int destination = destination(dest, tag);
        ItemType type = Datatype.items("datatype", datatype);
        int items = dest == NOBODY ? 0 : count;
        if (type.holdsObjects) {
            to.send(ObjectItems.of(type, "", buf, offset, items).message(), destination, tag);
        } else {
            to.send(
                    type.check("", buf, offset, items),
                    type.index(offset, items),
                    items,
                    type.layout,
                    destination,
                    tag);
        }
    }

    private io.jbtl.mpi.Request isend(
            @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag, boolean synchronous) {
        io.jbtl.mpi.Request send = startSend(buf, offset, count, datatype, dest, tag, synchronous);
        if (COPY_ISEND) {
            send.releaseSpan();
        }
        return send;
    }

    private io.jbtl.mpi.Request startSend(
            @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag, boolean synchronous) {
        PointToPoint to = peers();
        int destination = destination(dest, tag);
        ItemType type = Datatype.items("datatype", datatype);
        int items = dest == NOBODY ? 0 : count;
        if (type.holdsObjects) {
            Span message = ObjectItems.of(type, "", buf, offset, items).message();
            return synchronous ? to.issend(message, destination, tag) : to.isend(message, destination, tag);
        }
        Object array = type.check("", buf, offset, items);
        long index = type.index(offset, items);
        return synchronous
                ? to.issend(array, index, items, type.layout, destination, tag)
                : to.isend(array, index, items, type.layout, destination, tag);
    }

    private io.jbtl.mpi.Request bsend(
            @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
        ItemType type = Datatype.items("datatype", datatype);
        if (type.holdsObjects || dest == NOBODY) {
            // A program cannot know the size of serialised objects, and those bytes are a copy already.
            isend(buf, offset, count, datatype, dest, tag, false).free();
            return peers().isend(Span.empty(), Team.PROC_NULL, tag);
        }
        CallScratch scratch = session.scratch();
        try {
            return peers().ibsend(type.span(scratch.send, "", buf, offset, count), destination(dest, tag), tag);
        } finally {
            scratch.clear();
        }
    }

    /** Receives a message of up to {@code count} items, or of as many as the array holds. Its base type must be the datatype's. */
    public Status Recv(@Nullable Object buf, int offset, int count, Datatype datatype, int source, int tag)
            throws MPIException {
        try {
            return recv(buf, offset, count, datatype, source, tag);
        } catch (RuntimeException e) {
            throw failure("Recv", e);
        }
    }

    /** Starts a {@link #Recv}. */
    public Request Irecv(@Nullable Object buf, int offset, int count, Datatype datatype, int source, int tag)
            throws MPIException {
        try {
            return irecv(new Request(), buf, offset, count, datatype, source, tag);
        } catch (RuntimeException e) {
            throw failure("Irecv", e);
        }
    }

    /** Prepares a {@link #Recv} that can be started many times. */
    public Prequest Recv_init(@Nullable Object buf, int offset, int count, Datatype datatype, int source, int tag)
            throws MPIException {
        try {
            checkReceive(buf, offset, count, datatype, source, tag);
            return new Prequest(this, request -> irecv(request, buf, offset, count, datatype, source, tag));
        } catch (RuntimeException e) {
            throw failure("Recv_init", e);
        }
    }

    private void checkReceive(@Nullable Object buf, int offset, int count, Datatype datatype, int source, int tag) {
        var _ = peers();
        var _ = source(source);
        var _ = wantedTag(tag);
        ItemType type = Datatype.items("datatype", datatype);
        var _ = type.check("", buf, offset, source == NOBODY ? 0 : type.fitting(buf, offset, count));
    }

    private Status recv(@Nullable Object buf, int offset, int count, Datatype datatype, int source, int tag) {
        ItemType type = Datatype.items("datatype", datatype);
        if (type.holdsObjects) {
            return irecv(new Request(), buf, offset, count, datatype, source, tag)
                    .complete();
        }
        int items = source == NOBODY ? 0 : type.fitting(buf, offset, count);
        io.jbtl.mpi.Status message = session.scratch().status;
        peers().recv(
                        type.check("", buf, offset, items),
                        type.index(offset, items),
                        items,
                        type.layout,
                        source(source),
                        wantedTag(tag),
                        message);
        return new Status(message, type);
    }

    private Request irecv(
            Request request, @Nullable Object buf, int offset, int count, Datatype datatype, int source, int tag) {
        PointToPoint from = peers();
        ItemType type = Datatype.items("datatype", datatype);
        int items = source == NOBODY ? 0 : type.fitting(buf, offset, count);
        if (type.holdsObjects) {
            ObjectReceive objects = new ObjectReceive(ObjectItems.of(type, "", buf, offset, items));
            return request.activate(this, from.irecv(objects, source(source), wantedTag(tag)), type, objects);
        }
        Object array = type.check("", buf, offset, items);
        return request.activate(
                this,
                from.irecv(array, type.index(offset, items), items, type.layout, source(source), wantedTag(tag)),
                type,
                null);
    }

    /** Sends and receives at the same time, so that a ring of such calls cannot deadlock. */
    public Status Sendrecv(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            int dest,
            int sendtag,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype,
            int source,
            int recvtag)
            throws MPIException {
        try {
            return sendrecv(
                    sendbuf,
                    sendoffset,
                    sendcount,
                    sendtype,
                    dest,
                    sendtag,
                    recvbuf,
                    recvoffset,
                    recvcount,
                    recvtype,
                    source,
                    recvtag);
        } catch (RuntimeException e) {
            throw failure("Sendrecv", e);
        }
    }

    /** Does a {@link #Sendrecv} with one buffer. */
    public Status Sendrecv_replace(
            @Nullable Object buf,
            int offset,
            int count,
            Datatype datatype,
            int dest,
            int sendtag,
            int source,
            int recvtag)
            throws MPIException {
        try {
            return sendrecv(buf, offset, count, datatype, dest, sendtag, buf, offset, count, datatype, source, recvtag);
        } catch (RuntimeException e) {
            throw failure("Sendrecv_replace", e);
        }
    }

    private Status sendrecv(
            @Nullable Object sendbuf,
            int sendoffset,
            int sendcount,
            Datatype sendtype,
            int dest,
            int sendtag,
            @Nullable Object recvbuf,
            int recvoffset,
            int recvcount,
            Datatype recvtype,
            int source,
            int recvtag) {
        ItemType sent = Datatype.items("sendtype", sendtype);
        ItemType received = Datatype.items("recvtype", recvtype);
        if (sent.holdsObjects || received.holdsObjects) {
            checkReceive(recvbuf, recvoffset, recvcount, recvtype, source, recvtag);
            io.jbtl.mpi.Request send = startSend(sendbuf, sendoffset, sendcount, sendtype, dest, sendtag, false);
            try {
                return recv(recvbuf, recvoffset, recvcount, recvtype, source, recvtag);
            } finally {
                send.await();
            }
        }
        CallScratch scratch = session.scratch();
        try {
            peers().sendrecv(
                            sent.span(scratch.send, "send", sendbuf, sendoffset, dest == NOBODY ? 0 : sendcount),
                            destination(dest, sendtag),
                            sendtag,
                            received.span(
                                    scratch.receive,
                                    "recv",
                                    recvbuf,
                                    recvoffset,
                                    source == NOBODY ? 0 : received.fitting(recvbuf, recvoffset, recvcount)),
                            source(source),
                            wantedTag(recvtag),
                            scratch.status);
            return new Status(scratch.status, received);
        } finally {
            scratch.clear();
        }
    }

    /** Waits for a message that a receive would match, and describes it. */
    public Status Probe(int source, int tag) throws MPIException {
        try {
            io.jbtl.mpi.Status message = session.scratch().status;
            peers().probe(source(source), wantedTag(tag), message);
            return new Status(message, null);
        } catch (RuntimeException e) {
            throw failure("Probe", e);
        }
    }

    /** Does a {@link #Probe} if that would return at once, and otherwise returns null. */
    public @Nullable Status Iprobe(int source, int tag) throws MPIException {
        try {
            io.jbtl.mpi.Status message = session.scratch().status;
            return peers().iprobe(source(source), wantedTag(tag), message) ? new Status(message, null) : null;
        } catch (RuntimeException e) {
            throw failure("Iprobe", e);
        }
    }

    /** Returns the bytes that {@link #Pack} needs. For objects that cannot be known, and it returns 0. */
    public int Pack_size(int incount, Datatype datatype) throws MPIException {
        try {
            ItemType type = Datatype.items("datatype", datatype);
            if (incount < 0) {
                throw new IllegalArgumentException("incount is " + incount + ", but must be 0 or more");
            }
            return type.holdsObjects ? 0 : Math.toIntExact(Math.multiplyExact(type.itemBytes, incount));
        } catch (RuntimeException e) {
            throw failure("Pack_size", e);
        }
    }

    /** Packs items at a position, and returns the position after them. */
    public int Pack(@Nullable Object inbuf, int offset, int incount, Datatype datatype, byte[] outbuf, int position)
            throws MPIException {
        try {
            return Packing.pack(inbuf, offset, incount, Datatype.items("datatype", datatype), outbuf, position);
        } catch (RuntimeException e) {
            throw failure("Pack", e);
        }
    }

    /** Unpacks items from a position, and returns the position after them. */
    public int Unpack(byte[] inbuf, int position, @Nullable Object outbuf, int offset, int outcount, Datatype datatype)
            throws MPIException {
        try {
            return Packing.unpack(inbuf, position, outbuf, offset, outcount, Datatype.items("datatype", datatype));
        } catch (RuntimeException e) {
            throw failure("Unpack", e);
        }
    }

    /** Packs items at a position, and returns the position after them. */
    public int Pack(
            @Nullable Object inbuf, int offset, int incount, Datatype datatype, mpjbuf.Buffer outbuf, int position)
            throws MPIException {
        try {
            return Packing.pack(inbuf, offset, incount, Datatype.items("datatype", datatype), outbuf, position);
        } catch (RuntimeException e) {
            throw failure("Pack", e);
        }
    }

    /** Unpacks items from a position, and returns the position after them. */
    public int Unpack(
            mpjbuf.Buffer inbuf, int position, @Nullable Object outbuf, int offset, int outcount, Datatype datatype)
            throws MPIException {
        try {
            return Packing.unpack(inbuf, position, outbuf, offset, outcount, Datatype.items("datatype", datatype));
        } catch (RuntimeException e) {
            throw failure("Unpack", e);
        }
    }
}
