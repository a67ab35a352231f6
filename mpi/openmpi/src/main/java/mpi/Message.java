package mpi;

import io.jbtl.mpi.PointToPoint;
import io.jbtl.mpi.Span;
import java.nio.Buffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message that a probe has taken, so that no other receive can get it. One thread at a time may use it. */
public final class Message {
    private io.jbtl.mpi.@Nullable Message matched;
    private Comm comm = MPI.COMM_WORLD;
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
        io.jbtl.mpi.Status status = ThreadScratch.get().status;
        PointToPoint peers = from.receiver(source, tag);
        matched = block ? peers.mprobe(source, tag, status) : peers.improbe(source, tag, status);
        comm = from;
        fromNobody = source == MPI.PROC_NULL;
        return matched == null ? null : new Status(status);
    }

    private io.jbtl.mpi.Message giveUp() {
        io.jbtl.mpi.Message message = matched;
        if (message == null) {
            throw new ClassedFault(MPI.ERR_REQUEST, "this holds no message: call mProbe first");
        }
        matched = null;
        return message;
    }

    /** Waits for a message, and takes it. */
    public Status mProbe(int source, int tag, Comm comm) throws MPIException {
        try {
            return Objects.requireNonNull(take(comm, source, tag, true));
        } catch (RuntimeException e) {
            throw comm.raise("mProbe", e);
        }
    }

    /** Does an {@link #mProbe} if that would return at once, and otherwise returns null. */
    public @Nullable Status imProbe(int source, int tag, Comm comm) throws MPIException {
        try {
            return take(comm, source, tag, false);
        } catch (RuntimeException e) {
            throw comm.raise("imProbe", e);
        }
    }

    /** Receives the message. */
    public Status mRecv(@Nullable Object buf, int count, Datatype type) throws MPIException {
        try {
            Span room = Buffers.span(buf, count, type);
            io.jbtl.mpi.Status status = ThreadScratch.get().status;
            giveUp().recv(room, status);
            return new Status(status);
        } catch (RuntimeException e) {
            throw comm.raise("mRecv", e);
        }
    }

    /** Starts an {@link #mRecv}. */
    public Request imRecv(@Nullable Buffer buf, int count, Datatype type) throws MPIException {
        try {
            Span room = Buffers.span(buf, count, type);
            return new Request(giveUp().irecv(room), comm);
        } catch (RuntimeException e) {
            throw comm.raise("imRecv", e);
        }
    }
}
