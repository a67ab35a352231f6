package io.jbtl.mpi.p2p;

import io.jbtl.mpi.Message;
import io.jbtl.mpi.Request;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Status;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.p2p.matching.UnexpectedMessage;
import io.jbtl.mpi.progress.ProgressEngine;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message that a matched probe has taken out of the unexpected queue. */
public final class MatchedMessage implements Message {
    private final CommContext comm;

    /** Null for the message of {@link Team#PROC_NULL}. */
    private final @Nullable UnexpectedMessage message;

    private boolean received;

    MatchedMessage(CommContext comm, @Nullable UnexpectedMessage message) {
        this.comm = comm;
        this.message = message;
    }

    @Override
    public void recv(Span room, Status status) {
        Objects.requireNonNull(status, "status");
        Request request = irecv(room);
        try {
            request.await();
        } finally {
            request.status(status);
        }
    }

    @Override
    public Request irecv(Span room) {
        ProgressEngine engine = comm.engine;
        TypedBuffer memory = engine.checkSpan(room, true);
        engine.enter();
        try {
            if (received) {
                throw new IllegalStateException("this message has been received");
            }
            received = true;
            if (message == null) {
                return engine.requests.receivedNothing;
            }
            ReceiveRequest receive = engine.requests.receive();
            receive.prepare(comm, message.source, message.tag, memory, 0, memory.bytes());
            comm.deliver(message, receive);
            return receive;
        } finally {
            engine.lock.exit();
        }
    }
}
