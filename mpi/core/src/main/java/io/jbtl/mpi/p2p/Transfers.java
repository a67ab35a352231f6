package io.jbtl.mpi.p2p;

import io.jbtl.mpi.Message;
import io.jbtl.mpi.Status;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.datatype.TypeMap;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.diagnosis.DiagnosisOptions;
import io.jbtl.mpi.p2p.matching.UnexpectedMessage;
import io.jbtl.mpi.progress.ProgressEngine;
import io.jbtl.mpi.request.AbstractRequest;
import io.jbtl.mpi.request.RequestPool;
import org.jspecify.annotations.Nullable;

/**
 * Starts and ends the requests of a team's point-to-point calls. Callers hold the progress lock and have checked the
 * arguments. A rank may be {@link Team#PROC_NULL}.
 */
final class Transfers {
    private final ProgressEngine engine;
    private final CommContext comm;
    private final RequestPool requests;
    private final BufferedSends bufferedSends;

    Transfers(CommContext comm) {
        this.engine = comm.engine;
        this.comm = comm;
        this.requests = engine.requests;
        this.bufferedSends = engine.bufferedSends;
    }

    /** Starts a send, and returns its request, which is done if the buffer is free already. */
    AbstractRequest startSend(TypedBuffer data, int destination, int tag, SendMode mode) {
        if (destination == Team.PROC_NULL) {
            return requests.sent;
        } else if (mode == SendMode.BUFFERED) {
            bufferedSends.sendBuffered(comm, data, destination, tag);
            return requests.sent;
        } else if (mode == SendMode.STANDARD
                && !DiagnosisOptions.CHECK
                && comm.trySend(destination, tag, data, 0, data.bytes())) {
            return requests.sent;
        }
        return startSend(requests.send(), data, destination, tag, mode == SendMode.SYNCHRONOUS);
    }

    /** Starts a send of items, and checks them. */
    AbstractRequest startSend(
            Object memory, long index, long count, TypeMap type, int destination, int tag, boolean synchronous) {
        SendRequest send = requests.send();
        TypedBuffer data = send.ownBuffer();
        data.wrap(memory, index, count, type);
        engine.checkSpan(data, false);
        return destination == Team.PROC_NULL
                ? unused(send, requests.sent)
                : startSend(send, data, destination, tag, synchronous);
    }

    private AbstractRequest startSend(
            SendRequest send, TypedBuffer data, int destination, int tag, boolean synchronous) {
        long bytes = data.bytes();
        if (comm.lacksCredit(destination, bytes)) {
            engine.progress(
                    false); // A rank that only sends makes no progress, so its credit may have come back unseen.
        }
        // A check makes every send wait for its receive, so that buffering hides no deadlock.
        boolean waits = synchronous || DiagnosisOptions.CHECK;
        comm.start(send, destination, tag, data, 0, bytes, waits);
        if (!send.isDone() && !waits && bytes <= bufferedSends.lenientLimit && bufferedSends.takeOver(send)) {
            return requests.sent;
        }
        return send;
    }

    AbstractRequest startReceive(TypedBuffer room, int source, int tag) {
        return source == Team.PROC_NULL
                ? requests.receivedNothing
                : startReceive(requests.receive(), room, source, tag);
    }

    /** Returns a receive that is aimed at items, which it has checked, and is not yet started. */
    ReceiveRequest receiveInto(Object memory, long index, long count, TypeMap type) {
        ReceiveRequest receive = requests.receive();
        TypedBuffer room = receive.ownBuffer();
        room.wrap(memory, index, count, type);
        engine.checkSpan(room, true);
        return receive;
    }

    /** With no room it starts a probe. */
    AbstractRequest startReceive(ReceiveRequest receive, @Nullable TypedBuffer room, int source, int tag) {
        if (source == Team.PROC_NULL) {
            return unused(receive, requests.receivedNothing);
        }
        comm.start(receive, source, tag, room, 0, room == null ? 0 : room.bytes());
        return receive;
    }

    private AbstractRequest unused(AbstractRequest request, AbstractRequest substitute) {
        request.finish(null);
        requests.recycle(request);
        return substitute;
    }

    /** Ends a blocking call. Returns the size of the message that a receive matched. */
    long finish(AbstractRequest request, @Nullable Status status) {
        try {
            request.join();
            return request instanceof ReceiveRequest receive ? receive.length() : 0;
        } finally {
            if (status != null) {
                request.describe(status);
            }
            requests.recycle(request);
        }
    }

    /** Ends the receive of a sendrecv whose send has thrown, so that the call leaves no buffer in use. */
    void abandon(AbstractRequest receive, Throwable sendFault) {
        try {
            receive.withdraw();
            finish(receive, null);
        } catch (RuntimeException e) {
            if (!e.equals(sendFault)) {
                sendFault.addSuppressed(e);
            }
        }
    }

    /** Takes the first message that a receive would match out of the queue, or returns null if there is none. */
    @Nullable
    Message takeMessage(int source, int tag, Status status) {
        if (source == Team.PROC_NULL) {
            requests.receivedNothing.describe(status);
            return new MatchedMessage(comm, null);
        }
        UnexpectedMessage message = comm.peek(source, tag, status);
        if (message == null) {
            return null;
        }
        comm.queues.remove(message);
        return new MatchedMessage(comm, message);
    }
}
