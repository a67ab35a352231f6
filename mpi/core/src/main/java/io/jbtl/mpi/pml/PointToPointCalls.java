package io.jbtl.mpi.pml;

import io.jbtl.mpi.Datatype;
import io.jbtl.mpi.Message;
import io.jbtl.mpi.PersistentRequest;
import io.jbtl.mpi.PointToPoint;
import io.jbtl.mpi.Request;
import io.jbtl.mpi.RevokedException;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Status;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.datatype.TypeMap;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.internal.DiagnosisOptions;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Route;
import java.util.Objects;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The point-to-point calls of a team, which {@link PointToPoint} documents. Each checks its arguments and takes the progress lock. Every
 * send then first tries {@link Channel#sendInline}, and otherwise becomes a {@link SendRequest}. Every receive is a {@link
 * ReceiveRequest}. A blocking call is the non-blocking one followed by {@link #finish}.
 */
public abstract non-sealed class PointToPointCalls implements PointToPoint {
    /** MPI's modes of sending. A ready send is a standard one. */
    private enum Mode {
        STANDARD,
        SYNCHRONOUS,
        BUFFERED
    }

    protected final ProgressEngine engine;
    protected final CommContext comm;
    private final ProgressLock lock;
    private final RequestPool requests;
    private final AbstractRequest sent;
    private final int size;
    private boolean closed;

    protected PointToPointCalls(CommContext comm) {
        this.engine = comm.engine;
        this.comm = comm;
        this.lock = engine.lock;
        this.requests = engine.requests;
        this.sent = requests.sent;
        this.size = comm.ranks.size();
    }

    /** Takes the progress lock to start something on this team. */
    public final void enter() {
        lock.enter();
        if (closed || engine.closing || comm.queues.revoked) {
            lock.exit();
            enterEvenIfRevoked();
            lock.exit();
            throw new RevokedException();
        }
    }

    /** Takes the progress lock to start an agreement on this team. */
    public final void enterEvenIfRevoked() {
        engine.enter();
        if (closed) {
            lock.exit();
            throw new IllegalStateException("this team is closed");
        }
    }

    public final void exit() {
        lock.exit();
    }

    /** Refuses every later call, and returns whether the team was open. The caller holds the progress lock. */
    protected final boolean markClosed() {
        boolean wasOpen = !closed;
        closed = true;
        return wasOpen;
    }

    @Override
    public final Route route(int rank) {
        checkRank(rank);
        enter();
        try {
            return comm.channel(rank).endpoint.route();
        } finally {
            lock.exit();
        }
    }

    @Override
    public final void send(Object memory, long index, long count, Datatype type, int destination, int tag) {
        var _ = send(memory, index, count, (TypeMap) type, destination, tag, Mode.STANDARD, true);
    }

    @Override
    public final Request isend(Object memory, long index, long count, Datatype type, int destination, int tag) {
        return send(memory, index, count, (TypeMap) type, destination, tag, Mode.STANDARD, false);
    }

    @Override
    public final Request issend(Object memory, long index, long count, Datatype type, int destination, int tag) {
        return send(memory, index, count, (TypeMap) type, destination, tag, Mode.SYNCHRONOUS, false);
    }

    private Request send(
            Object memory, long index, long count, TypeMap type, int destination, int tag, Mode mode, boolean blocks) {
        checkDestination(destination, tag);
        long bytes = type.plainBytes(memory, index, count);
        enter();
        try {
            if ((bytes | destination) >= 0
                    && mode == Mode.STANDARD
                    && comm.channel(destination)
                            .sendInline(
                                    comm.address(destination, tag),
                                    type.typeCode,
                                    memory,
                                    index << type.plainShift,
                                    bytes)) {
                return sent;
            }
            SendRequest send = requests.send();
            return sendByRequest(send, send.wrap(memory, index, count, type), destination, tag, mode, blocks);
        } finally {
            lock.exit();
        }
    }

    @Override
    public final void send(Span data, int destination, int tag) {
        var _ = send(data, destination, tag, Mode.STANDARD, true);
    }

    @Override
    public final void ssend(Span data, int destination, int tag) {
        var _ = send(data, destination, tag, Mode.SYNCHRONOUS, true);
    }

    @Override
    public final void bsend(Span data, int destination, int tag) {
        var _ = send(data, destination, tag, Mode.BUFFERED, true);
    }

    @Override
    public final Request isend(Span data, int destination, int tag) {
        return send(data, destination, tag, Mode.STANDARD, false);
    }

    @Override
    public final Request issend(Span data, int destination, int tag) {
        return send(data, destination, tag, Mode.SYNCHRONOUS, false);
    }

    @Override
    public final Request ibsend(Span data, int destination, int tag) {
        return send(data, destination, tag, Mode.BUFFERED, false);
    }

    private Request send(Span data, int destination, int tag, Mode mode, boolean blocks) {
        checkDestination(destination, tag);
        enter();
        try {
            return startSend(engine.checkSpan(data, false), destination, tag, mode, blocks);
        } finally {
            lock.exit();
        }
    }

    private AbstractRequest startSend(TypedBuffer data, int destination, int tag, Mode mode, boolean blocks) {
        return destination >= 0 && mode != Mode.SYNCHRONOUS && comm.sendInline(destination, tag, data, 0, data.bytes())
                ? sent
                : sendByRequest(requests.send(), data, destination, tag, mode, blocks);
    }

    /** Starts a send that has not left inline, and waits for it if it {@code blocks}. The result is done if the buffer is free. */
    private AbstractRequest sendByRequest(
            SendRequest send, TypedBuffer data, int destination, int tag, Mode mode, boolean blocks) {
        long bytes = data.bytes();
        if (destination == Team.PROC_NULL || mode == Mode.BUFFERED) {
            if (destination != Team.PROC_NULL) {
                engine.bufferedSends.sendBuffered(comm.channel(destination), comm.address(destination, tag), data);
            }
            send.releaseData();
            requests.recycle(send);
            return sent;
        }
        Channel to = comm.channel(destination);
        if (to.isEagerSize(bytes) && !to.hasCreditFor(bytes)) {
            engine.progress(
                    false); // A rank that only sends makes no progress, so its credit may have come back unseen.
        }
        // A check makes every send wait for its receive, so that buffering hides no deadlock.
        boolean synchronous = mode == Mode.SYNCHRONOUS || DiagnosisOptions.CHECK;
        send.interruptible = comm.interruptible;
        send.start(to, comm.address(destination, tag), data, 0, bytes, synchronous);
        if (!send.isDone()
                && !synchronous
                && bytes <= engine.bufferedSends.lenientLimit
                && engine.bufferedSends.takeOver(send, blocks)) {
            return sent;
        } else if (!blocks) {
            return send;
        }
        finish(send, null);
        return sent;
    }

    @Override
    public final void recv(Object memory, long index, long count, Datatype type, int source, int tag, Status status) {
        checkPattern(source, tag);
        Objects.requireNonNull(status, "status");
        enter();
        try {
            finish(
                    comm.start(requests.receive().into(memory, index, count, (TypeMap) type), source, tag, true),
                    status);
        } finally {
            lock.exit();
        }
    }

    @Override
    public final Request irecv(Object memory, long index, long count, Datatype type, int source, int tag) {
        checkPattern(source, tag);
        enter();
        try {
            return comm.start(requests.receive().into(memory, index, count, (TypeMap) type), source, tag, false);
        } finally {
            lock.exit();
        }
    }

    @Override
    public final long recv(Span room, int source, int tag) {
        return receive(room, source, tag, null);
    }

    @Override
    public final void recv(Span room, int source, int tag, Status status) {
        receive(room, source, tag, Objects.requireNonNull(status, "status"));
    }

    private long receive(Span room, int source, int tag, @Nullable Status status) {
        checkPattern(source, tag);
        enter();
        try {
            ReceiveRequest receive = startReceive(room, source, tag, true);
            finish(receive, status);
            return receive.length();
        } finally {
            lock.exit();
        }
    }

    @Override
    public final Request irecv(Span room, int source, int tag) {
        checkPattern(source, tag);
        enter();
        try {
            return startReceive(room, source, tag, false);
        } finally {
            lock.exit();
        }
    }

    private ReceiveRequest startReceive(Span room, int source, int tag, boolean blocks) {
        TypedBuffer memory = engine.checkSpan(room, true);
        return comm.start(requests.receive().into(memory, 0, memory.bytes()), source, tag, blocks);
    }

    @Override
    public final Request irecv(LongFunction<Span> room, int source, int tag) {
        checkPattern(source, tag);
        Objects.requireNonNull(room, "room");
        enter();
        try {
            return comm.start(requests.receive().into(room), source, tag, false);
        } finally {
            lock.exit();
        }
    }

    /** Ends a blocking call: waits for its request, describes the outcome, and gives the request back. */
    private void finish(AbstractRequest request, @Nullable Status status) {
        try {
            request.join();
        } finally {
            if (status != null) {
                request.describe(status);
            }
            requests.recycle(request);
        }
    }

    @Override
    public final void sendrecv(
            Span data, int destination, int sendTag, Span room, int source, int recvTag, Status status) {
        checkDestination(destination, sendTag);
        checkPattern(source, recvTag);
        Objects.requireNonNull(status, "status");
        TypedBuffer out = engine.checkSpan(data, false);
        TypedBuffer in = engine.checkSpan(room, true);
        enter();
        try {
            boolean gone = destination == Team.PROC_NULL || comm.sendInline(destination, sendTag, out, 0, out.bytes());
            TypedBuffer unsent = !gone && out.overlaps(in) ? out.packedCopy() : out;
            ReceiveRequest receive = startReceive(in, source, recvTag, true);
            try {
                if (!gone) {
                    var _ = sendByRequest(requests.send(), unsent, destination, sendTag, Mode.STANDARD, true);
                }
            } catch (RuntimeException | Error e) {
                abandon(receive, e);
                throw e;
            }
            finish(receive, status);
        } finally {
            lock.exit();
        }
    }

    /** Ends the receive of a sendrecv whose send has thrown, so that the call leaves no buffer in use. */
    private void abandon(ReceiveRequest receive, Throwable sendFault) {
        try {
            receive.withdraw();
            finish(receive, null);
        } catch (RuntimeException e) {
            if (!e.equals(sendFault)) {
                sendFault.addSuppressed(e);
            }
        }
    }

    @Override
    public final PersistentRequest sendInit(Span data, int destination, int tag) {
        return sendInit(data, destination, tag, Mode.STANDARD);
    }

    @Override
    public final PersistentRequest ssendInit(Span data, int destination, int tag) {
        return sendInit(data, destination, tag, Mode.SYNCHRONOUS);
    }

    @Override
    public final PersistentRequest bsendInit(Span data, int destination, int tag) {
        return sendInit(data, destination, tag, Mode.BUFFERED);
    }

    private PersistentRequest sendInit(Span data, int destination, int tag, Mode mode) {
        checkDestination(destination, tag);
        var _ = engine.checkSpan(data, false);
        return new PersistentOperation(
                this, () -> startSend(engine.checkSpan(data, false), destination, tag, mode, false));
    }

    @Override
    public final PersistentRequest recvInit(Span room, int source, int tag) {
        checkPattern(source, tag);
        var _ = engine.checkSpan(room, true);
        return new PersistentOperation(this, () -> startReceive(room, source, tag, false));
    }

    @Override
    public final void probe(int source, int tag, Status status) {
        checkPattern(source, tag);
        Objects.requireNonNull(status, "status");
        enter();
        try {
            finish(comm.start(requests.receive(), source, tag, true), status);
        } finally {
            lock.exit();
        }
    }

    @Override
    public final boolean iprobe(int source, int tag, Status status) {
        checkPattern(source, tag);
        Objects.requireNonNull(status, "status");
        enter();
        try {
            return poll(source, tag, status) != null || source == Team.PROC_NULL;
        } finally {
            lock.exit();
        }
    }

    @Override
    public final Message mprobe(int source, int tag, Status status) {
        Message message;
        do { // Another thread's receive may get the probed message first.
            probe(source, tag, status);
        } while ((message = improbe(source, tag, status)) == null);
        return message;
    }

    @Override
    public final @Nullable Message improbe(int source, int tag, Status status) {
        checkPattern(source, tag);
        Objects.requireNonNull(status, "status");
        enter();
        try {
            UnexpectedMessage message = poll(source, tag, status);
            if (message != null) {
                comm.queues.remove(message);
            }
            return message != null || source == Team.PROC_NULL ? new MatchedMessage(comm, message) : null;
        } finally {
            lock.exit();
        }
    }

    /** Makes progress once, and returns and describes the first message that a receive would match. It throws if none can come. */
    private @Nullable UnexpectedMessage poll(int source, int tag, Status status) {
        if (source == Team.PROC_NULL) {
            MutableStatus.fill(status, source, Team.ANY_TAG, 0, 0, 0);
            return null;
        }
        Channel from = source == Team.ANY_SOURCE ? null : comm.channel(source);
        engine.progress(false);
        UnexpectedMessage message = comm.queues.findUnexpected(from == null ? source : from.rank, tag);
        BtlException cause;
        if (message != null) {
            int member = comm.ranks.rankOf(message.from.rank);
            MutableStatus.fill(
                    status,
                    member,
                    message.tag,
                    message.length(),
                    MessageHeaders.typeCode(message.envelope),
                    message.firstWord);
        } else if ((cause = comm.sourceFailure(from)) != null) {
            throw cause;
        }
        return message;
    }

    private void checkDestination(int destination, int tag) {
        if (((destination < 0 || destination >= size) && destination != Team.PROC_NULL) || tag < 0) {
            throw badArgument(destination == Team.PROC_NULL ? 0 : destination, tag);
        }
    }

    /** The only negative sources are {@link Team#ANY_SOURCE} and {@link Team#PROC_NULL}. */
    private void checkPattern(int source, int tag) {
        if (source < Team.PROC_NULL || source >= size || tag < Team.ANY_TAG) {
            throw badArgument(source == Team.PROC_NULL || source == Team.ANY_SOURCE ? 0 : source, tag);
        }
    }

    private IllegalArgumentException badArgument(int rank, int tag) {
        checkRank(rank);
        return new IllegalArgumentException("tag " + tag + " is negative: only a receive may give ANY_TAG");
    }

    public final int checkRank(int rank) {
        if (rank < 0 || rank >= size) {
            throw new IllegalArgumentException("rank " + rank + " is outside this team's 0 to " + (size - 1));
        }
        return rank;
    }
}
