package mpi;

import io.jbtl.mpi.PointToPoint;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.internal.CallScratch;
import java.nio.Buffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message that a probe has taken, so that no other receive can get it. One thread at a time may use it. */
public final class Message {
    private io.jbtl.mpi.@Nullable Message matched;
    private @Nullable Comm comm;
    private boolean fromNobody;

    /** Makes one that holds no message. */
    public Message() {}

    /** Returns whether it holds no message. */
    public boolean isNull() {
        return matched == null;
    }

    /** Returns whether it holds the message of {@link MPI#PROC_NULL}. */
    public boolean isNoProc() {
        return matched != null && fromNobody;
    }

    private @Nullable Status take(Comm from, int source, int tag, boolean block) {
        io.jbtl.mpi.Status status = from.session.scratch().status;
        PointToPoint peers = from.receiver(source, tag);
        matched = block ? peers.mprobe(source, tag, status) : peers.improbe(source, tag, status);
        comm = from;
        fromNobody = source == MPI.PROC_NULL;
        return matched == null ? null : new Status(status);
    }

    private Errors errors() {
        return comm == null ? Errors.OF_WORLD : comm.errors;
    }

    private io.jbtl.mpi.Message giveUp() {
        io.jbtl.mpi.Message message = matched;
        if (message == null) {
            throw new ErrorClassException(MPI.ERR_REQUEST, "this holds no message: call mProbe first");
        }
        matched = null;
        return message;
    }

    /** Waits for a message, and takes it. */
    public Status mProbe(int source, int tag, Comm comm) throws MPIException {
        return comm.errors.call("mProbe", () -> Objects.requireNonNull(take(comm, source, tag, true)));
    }

    /** Does an {@link #mProbe} if that would return at once, and otherwise returns null. */
    public @Nullable Status imProbe(int source, int tag, Comm comm) throws MPIException {
        return comm.errors.call("imProbe", () -> take(comm, source, tag, false));
    }

    /** Receives the message. */
    public Status mRecv(@Nullable Object buf, int count, Datatype type) throws MPIException {
        return errors().call("mRecv", () -> {
            Span room = Buffers.span(buf, count, type);
            io.jbtl.mpi.Status status = CallScratch.get().status;
            giveUp().recv(room, status);
            return new Status(status);
        });
    }

    /** Starts an {@link #mRecv}. */
    public Request imRecv(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        return errors().call("imRecv", () -> {
            Span room = Buffers.span(buf, count, type);
            return new Request(giveUp().irecv(room), Objects.requireNonNull(comm));
        });
    }
}
