package io.jbtl.mpi.p2p;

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
import io.jbtl.mpi.diagnosis.DiagnosisOptions;
import io.jbtl.mpi.progress.ProgressEngine;
import io.jbtl.mpi.progress.ProgressLock;
import io.jbtl.mpi.request.AbstractRequest;
import io.jbtl.spi.Route;
import java.util.Objects;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The point-to-point calls of a team. Each checks its arguments, takes the progress lock, and tries the short path for a
 * small message before it leaves the rest to {@link Transfers}. {@link PointToPoint} documents them.
 */
public abstract non-sealed class PointToPointCalls implements PointToPoint {
    protected final ProgressEngine engine;
    protected final CommContext comm;
    private final ProgressLock lock;
    private final Transfers transfers;
    private final Request sent;
    private final int size;
    private boolean closed;

    protected PointToPointCalls(CommContext comm) {
        this.engine = comm.engine;
        this.comm = comm;
        this.lock = engine.lock;
        this.transfers = new Transfers(comm);
        this.sent = engine.requests.sent;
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
    public final void send(Span data, int destination, int tag) {
        if (!sentAtOnce((TypedBuffer) data, destination, tag)) {
            var _ = send(data, destination, tag, SendMode.STANDARD, true);
        }
    }

    @Override
    public final void ssend(Span data, int destination, int tag) {
        var _ = send(data, destination, tag, SendMode.SYNCHRONOUS, true);
    }

    @Override
    public final void bsend(Span data, int destination, int tag) {
        var _ = send(data, destination, tag, SendMode.BUFFERED, true);
    }

    @Override
    public final Request isend(Span data, int destination, int tag) {
        return sentAtOnce((TypedBuffer) data, destination, tag)
                ? sent
                : send(data, destination, tag, SendMode.STANDARD, false);
    }

    @Override
    public final Request issend(Span data, int destination, int tag) {
        return send(data, destination, tag, SendMode.SYNCHRONOUS, false);
    }

    @Override
    public final Request ibsend(Span data, int destination, int tag) {
        return send(data, destination, tag, SendMode.BUFFERED, false);
    }

    private Request send(Span data, int destination, int tag, SendMode mode, boolean block) {
        checkDestination(destination, tag);
        TypedBuffer memory = engine.checkSpan(data, false);
        enter();
        try {
            return endSend(transfers.startSend(memory, destination, tag, mode), block);
        } finally {
            lock.exit();
        }
    }

    /** The short path of a standard send, for a small run of an array. It leaves bad arguments to the usual path. */
    private boolean sentAtOnce(TypedBuffer data, int destination, int tag) {
        Object array = data.runArray();
        if (array == null || (destination | tag) < 0 || destination >= size) {
            return false;
        }
        enter();
        try {
            return comm.trySendArray(destination, tag, array, data.position(0), data.bytes());
        } finally {
            lock.exit();
        }
    }

    private Request endSend(AbstractRequest send, boolean block) {
        if (!block) {
            return send;
        } else if (send.lent) {
            transfers.finish(send, null);
        }
        return sent;
    }

    @Override
    public final void send(Object memory, long index, long count, Datatype type, int destination, int tag) {
        var _ = send(memory, index, count, (TypeMap) type, destination, tag, true);
    }

    @Override
    public final Request isend(Object memory, long index, long count, Datatype type, int destination, int tag) {
        return send(memory, index, count, (TypeMap) type, destination, tag, false);
    }

    @Override
    public final Request issend(Object memory, long index, long count, Datatype type, int destination, int tag) {
        checkDestination(destination, tag);
        enter();
        try {
            return transfers.startSend(memory, index, count, (TypeMap) type, destination, tag, true);
        } finally {
            lock.exit();
        }
    }

    private Request send(Object memory, long index, long count, TypeMap type, int destination, int tag, boolean block) {
        long bytes = type.plainBytes(memory, index, count);
        enter();
        try {
            if ((bytes | destination | tag) >= 0
                    && destination < size
                    && comm.trySendArray(destination, tag, memory, index << type.plainShift, bytes)) {
                return sent;
            }
            checkDestination(destination, tag);
            return endSend(transfers.startSend(memory, index, count, type, destination, tag, false), block);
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
        TypedBuffer memory = engine.checkSpan(room, true);
        enter();
        try {
            int length = receiveSoon(memory, source, tag, status);
            return length >= 0 ? length : transfers.finish(transfers.startReceive(memory, source, tag), status);
        } finally {
            lock.exit();
        }
    }

    @Override
    public final void recv(Object memory, long index, long count, Datatype type, int source, int tag, Status status) {
        if (source < Team.PROC_NULL || source >= size || tag < Team.ANY_TAG || status == null) {
            checkPattern(source, tag);
            Objects.requireNonNull(status, "status");
        }
        TypeMap map = (TypeMap) type;
        long bytes = map.plainBytes(memory, index, count);
        enter();
        try {
            if (bytes < 0 || comm.receiveSoon(source, tag, memory, true, index << map.plainShift, bytes, status) < 0) {
                ReceiveRequest receive = transfers.receiveInto(memory, index, count, map);
                transfers.finish(transfers.startReceive(receive, receive.ownBuffer(), source, tag), status);
            }
        } finally {
            lock.exit();
        }
    }

    @Override
    public final Request irecv(Span room, int source, int tag) {
        checkPattern(source, tag);
        TypedBuffer memory = engine.checkSpan(room, true);
        enter();
        try {
            return transfers.startReceive(memory, source, tag);
        } finally {
            lock.exit();
        }
    }

    @Override
    public final Request irecv(Object memory, long index, long count, Datatype type, int source, int tag) {
        checkPattern(source, tag);
        enter();
        try {
            ReceiveRequest receive = transfers.receiveInto(memory, index, count, (TypeMap) type);
            TypedBuffer room = receive.ownBuffer();

            return transfers.startReceive(receive, room, source, tag);
        } finally {
            lock.exit();
        }
    }

    @Override
    public final Request irecv(LongFunction<Span> room, int source, int tag) {
        checkPattern(source, tag);
        ReceiveRequest receive = new AllocatingReceive(engine, Objects.requireNonNull(room, "room"));
        enter();
        try {
            return transfers.startReceive(receive, TypedBuffer.EMPTY, source, tag);
        } finally {
            lock.exit();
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
            if (destination == Team.PROC_NULL
                    || (!DiagnosisOptions.CHECK && comm.trySend(destination, sendTag, out, 0, out.bytes()))) {
                if (receiveSoon(in, source, recvTag, status) < 0) {
                    transfers.finish(transfers.startReceive(in, source, recvTag), status);
                }
                return;
            }
            if (out.overlaps(in)) {
                out = out.packedCopy();
            }
            AbstractRequest receive = transfers.startReceive(in, source, recvTag);
            try {
                transfers.finish(transfers.startSend(out, destination, sendTag, SendMode.STANDARD), null);
            } catch (RuntimeException | Error e) {
                transfers.abandon(receive, e);
                throw e;
            }
            transfers.finish(receive, status);
        } finally {
            lock.exit();
        }
    }

    @Override
    public final PersistentRequest sendInit(Span data, int destination, int tag) {
        return sendInit(data, destination, tag, SendMode.STANDARD);
    }

    @Override
    public final PersistentRequest ssendInit(Span data, int destination, int tag) {
        return sendInit(data, destination, tag, SendMode.SYNCHRONOUS);
    }

    @Override
    public final PersistentRequest bsendInit(Span data, int destination, int tag) {
        return sendInit(data, destination, tag, SendMode.BUFFERED);
    }

    private PersistentRequest sendInit(Span data, int destination, int tag, SendMode mode) {
        checkDestination(destination, tag);
        var _ = engine.checkSpan(data, false);
        return new PersistentOperation(
                this, () -> transfers.startSend(engine.checkSpan(data, false), destination, tag, mode));
    }

    @Override
    public final PersistentRequest recvInit(Span room, int source, int tag) {
        checkPattern(source, tag);
        var _ = engine.checkSpan(room, true);
        return new PersistentOperation(this, () -> transfers.startReceive(engine.checkSpan(room, true), source, tag));
    }

    @Override
    public final void probe(int source, int tag, Status status) {
        checkProbe(source, tag, status);
        enter();
        try {
            transfers.finish(transfers.startReceive(engine.requests.receive(), null, source, tag), status);
        } finally {
            lock.exit();
        }
    }

    @Override
    public final boolean iprobe(int source, int tag, Status status) {
        checkProbe(source, tag, status);
        enter();
        try {
            return comm.poll(source, tag, status);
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
        checkProbe(source, tag, status);
        enter();
        try {
            return comm.poll(source, tag, status) ? transfers.takeMessage(source, tag, status) : null;
        } finally {
            lock.exit();
        }
    }

    private void checkDestination(int destination, int tag) {
        if (destination != Team.PROC_NULL) {
            checkRank(destination);
        }
        if (tag < 0) {
            throw badTag(tag);
        }
    }

    private void checkProbe(int source, int tag, Status status) {
        checkPattern(source, tag);
        Objects.requireNonNull(status, "status");
    }

    private void checkPattern(int source, int tag) {
        if (source != Team.ANY_SOURCE && source != Team.PROC_NULL) {
            checkRank(source);
        }
        if (tag < Team.ANY_TAG) {
            throw badTag(tag);
        }
    }

    public final int checkRank(int rank) {
        if (rank < 0 || rank >= size) {
            throw new IllegalArgumentException("rank " + rank + " is outside this team's 0 to " + (size - 1));
        }
        return rank;
    }

    private static IllegalArgumentException badTag(int tag) {
        return new IllegalArgumentException("tag " + tag + " is negative: only a receive may give ANY_TAG");
    }

    private int receiveSoon(TypedBuffer room, int source, int tag, @Nullable Status status) {
        Object array = room.runArray();
        return comm.receiveSoon(
                source,
                tag,
                array != null ? array : room,
                array != null,
                array != null ? room.position(0) : 0,
                room.bytes(),
                status);
    }
}
