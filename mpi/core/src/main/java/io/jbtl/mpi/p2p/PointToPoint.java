package io.jbtl.mpi.p2p;

import io.jbtl.mpi.Request;
import io.jbtl.mpi.RevokedException;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Status;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.progress.ProgressEngine;
import io.jbtl.mpi.request.MutableStatus;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Route;
import java.util.Objects;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The point-to-point calls of a team: checks their arguments, enters the gate, and waits where they block. */
public abstract class PointToPoint {
    protected final ProgressEngine engine;
    protected final CommContext comm;
    private final int size;
    private boolean closed;

    protected PointToPoint(CommContext comm) {
        this.engine = comm.engine;
        this.comm = comm;
        this.size = comm.ranks.size();
    }

    /** Enters the gate to start something on this team. */
    public final void enter() {
        enterEvenIfRevoked();
        if (comm.queues.revoked) {
            exit();
            throw new RevokedException();
        }
    }

    /** Takes the progress lock to start an agreement on this team. */
    public final void enterEvenIfRevoked() {
        engine.enter();
        if (closed) {
            exit();
            throw new IllegalStateException("this team is closed");
        }
    }

    public final void exit() {
        engine.lock.exit();
    }

    /** Refuses every later call, and returns whether that is news. The caller is inside. */
    protected final boolean markClosed() {
        boolean wasOpen = !closed;
        closed = true;
        return wasOpen;
    }

    public final Route route(int rank) {
        checkRank(rank);
        enter();
        try {
            return comm.channel(rank).endpoint.route();
        } finally {
            exit();
        }
    }

    public final void send(Span data, int destination, int tag) {
        send(data, destination, tag, false);
    }

    public final void ssend(Span data, int destination, int tag) {
        send(data, destination, tag, true);
    }

    private void send(Span data, int destination, int tag, boolean synchronous) {
        TypedBuffer memory = checkSend(data, destination, tag);
        enter();
        try {
            if (synchronous || !comm.trySend(destination, tag, memory, 0, memory.bytes())) {
                sendAndWait(memory, destination, tag, synchronous);
            }
        } finally {
            exit();
        }
    }

    private void sendAndWait(TypedBuffer memory, int destination, int tag, boolean synchronous) {
        collectCredit(memory, destination);
        SendRequest send = engine.borrowSend();
        try {
            comm.start(send, destination, tag, memory, 0, memory.bytes(), synchronous);
            send.join();
        } finally {
            engine.giveBack(send);
        }
    }

    public final Request isend(Span data, int destination, int tag) {
        return isend(data, destination, tag, false);
    }

    public final Request issend(Span data, int destination, int tag) {
        return isend(data, destination, tag, true);
    }

    private Request isend(Span data, int destination, int tag, boolean synchronous) {
        TypedBuffer memory = checkSend(data, destination, tag);
        enter();
        try {
            if (!synchronous && comm.trySend(destination, tag, memory, 0, memory.bytes())) {
                return engine.sent;
            }
            collectCredit(memory, destination);
            SendRequest send = new SendRequest(engine);
            comm.start(send, destination, tag, memory, 0, memory.bytes(), synchronous);
            return send;
        } finally {
            exit();
        }
    }

    /** A rank that only sends makes no progress, so its credit may have come back unseen. */
    private void collectCredit(TypedBuffer memory, int destination) {
        if (comm.lacksCredit(destination, memory.bytes())) {
            engine.progress(false);
        }
    }

    public final long recv(Span room, int source, int tag) {
        return receive(checkReceive(room, source, tag), source, tag, null);
    }

    public final void recv(Span room, int source, int tag, Status status) {
        receive(checkReceive(room, source, tag), source, tag, Objects.requireNonNull(status, "status"));
    }

    public final void probe(int source, int tag, Status status) {
        checkPattern(source, tag);
        receive(null, source, tag, Objects.requireNonNull(status, "status"));
    }

    private long receive(@Nullable TypedBuffer room, int source, int tag, @Nullable Status status) {
        enter();
        try {
            if (room != null && (source | tag) >= 0) {
                int length = comm.receiveSoon(source, tag, room, 0, 0, room.bytes());
                if (length >= 0) {
                    if (status != null) {
                        MutableStatus.fill(status, source, tag, length, 0);
                    }
                    return length;
                }
            }
            return postAndWait(room, source, tag, status);
        } finally {
            exit();
        }
    }

    private long postAndWait(@Nullable TypedBuffer room, int source, int tag, @Nullable Status status) {
        ReceiveRequest receive = engine.borrowReceive();
        try {
            comm.start(receive, source, tag, room, 0, room == null ? 0 : room.bytes());
            receive.join();
            return receive.length();
        } finally {
            if (status != null) {
                receive.describe(status);
            }
            engine.giveBack(receive);
        }
    }

    public final Request irecv(Span room, int source, int tag) {
        return post(new ReceiveRequest(engine), checkReceive(room, source, tag), source, tag);
    }

    public final Request irecv(LongFunction<Span> room, int source, int tag) {
        checkPattern(source, tag);
        return post(
                new AllocatingReceive(engine, Objects.requireNonNull(room, "room")), TypedBuffer.EMPTY, source, tag);
    }

    private Request post(ReceiveRequest receive, TypedBuffer room, int source, int tag) {
        enter();
        try {
            comm.start(receive, source, tag, room, 0, room.bytes());
            return receive;
        } finally {
            exit();
        }
    }

    public final boolean iprobe(int source, int tag, Status status) {
        checkPattern(source, tag);
        Objects.requireNonNull(status, "status");
        enter();
        try {
            engine.progress(false);
            if (comm.peek(source, tag, status)) {
                return true;
            }
            BtlException cause = comm.sourceFailure(source);
            if (cause != null) {
                throw cause;
            }
            return false;
        } finally {
            exit();
        }
    }

    private TypedBuffer checkSend(Span data, int destination, int tag) {
        checkRank(destination);
        if (tag < 0) {
            throw badTag(tag);
        }
        return engine.checkSpan(data, false);
    }

    private TypedBuffer checkReceive(Span room, int source, int tag) {
        checkPattern(source, tag);
        return engine.checkSpan(room, true);
    }

    private void checkPattern(int source, int tag) {
        if (source != Team.ANY_SOURCE) {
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
}
