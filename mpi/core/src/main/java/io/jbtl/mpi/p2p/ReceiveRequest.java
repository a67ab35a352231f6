package io.jbtl.mpi.p2p;

import io.jbtl.mpi.Status;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.TruncationException;
import io.jbtl.mpi.datatype.DataSink;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.diagnosis.DiagnosisOptions;
import io.jbtl.mpi.p2p.matching.MatchBucket;
import io.jbtl.mpi.progress.ProgressEngine;
import io.jbtl.mpi.request.AbstractRequest;
import io.jbtl.mpi.request.MutableStatus;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Fragment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A receive or a probe, from its posting to its last byte. It may be started again when done. */
public class ReceiveRequest extends AbstractRequest {
    /** The bucket that it waits in, or null once it has matched. */
    public @Nullable MatchBucket bucket;

    /** Its place among the team's posted receives, which decides between one with a wildcard and one without. */
    public long order;

    /** The source in the world, and the tag: as asked for and, once it has matched, as found. */
    public int source;

    public int tag;

    private @Nullable CommContext comm;

    /** Null for a probe, and once the message is in. */
    private @Nullable DataSink sink;

    /**
     * Where its bytes go in the sink or, for a probe that has matched, the first word. A smaller object is made faster.
     */
    private long offset;

    private long room;
    private long length = -1;
    private boolean probed;
    private @Nullable TypedBuffer ownBuffer;

    public ReceiveRequest(ProgressEngine engine) {
        super(engine);
    }

    public final void prepare(CommContext comm, int source, int tag, @Nullable DataSink sink, long offset, long room) {
        restart();
        if (this.comm != comm) { // A store would cost a write barrier for each message.
            this.comm = comm;
        }
        this.source = source;
        this.tag = tag;
        this.sink = sink;
        this.offset = offset;
        this.room = room;
        length = -1;
        probed = false;
    }

    /** Returns a buffer for the caller to aim at its memory. It is cleared when the receive ends. */
    final TypedBuffer ownBuffer() {
        if (ownBuffer == null) {
            ownBuffer = new TypedBuffer();
        }
        return ownBuffer;
    }

    private void releaseSink() {
        sink = null;
        if (ownBuffer != null) {
            ownBuffer.clear();
        }
    }

    public final CommContext comm() {
        return Objects.requireNonNull(comm);
    }

    public final boolean isProbe() {
        return sink == null;
    }

    public final boolean isFrom(int rank, int level) {
        return source == rank && comm().level == level;
    }

    public final boolean isFromAnyOf(int rank) {
        return source == Team.ANY_SOURCE && comm().ranks.rankOf(rank) >= 0;
    }

    /** Returns the size of the message as it was sent. */
    public final long length() {
        return length;
    }

    public final long room() {
        return room;
    }

    /** Notes the message that it has matched, and returns how many of its bytes fit. */
    public long matched(int source, int tag, long length) {
        this.source = source;
        this.tag = tag;
        this.length = length;
        if (DiagnosisOptions.MATCHES && !isProbe()) {
            engine.observer.matched(this);
        }
        return Math.min(length, room);
    }

    /** Ends a probe. */
    public final void probed(int source, int tag, long length, long firstWord) {
        matched(source, tag, length);
        offset = firstWord;
        probed = true;
        complete();
    }

    public final @Nullable DataSink sink() {
        return sink;
    }

    public final long offset() {
        return offset;
    }

    public final void redirect(TypedBuffer target) {
        sink = target;
        room = target.bytes();
    }

    /** Takes the message's bytes from {@code position} on. After a fault the rest is still taken, and dropped. */
    public final void take(long position, Fragment from, int at, int bytes) {
        try {
            if (sink != null && error() == null) {
                sink.take(offset + position, from, at, bytes);
            }
        } catch (RuntimeException | Error e) {
            spoil(e);
        }
    }

    public final void take(TypedBuffer from, long at, long bytes) {
        take(0, from, at, bytes);
    }

    public final void take(long position, TypedBuffer from, long at, long bytes) {
        try {
            if (sink != null && error() == null) {
                sink.take(offset + position, from, at, bytes);
            }
        } catch (RuntimeException | Error e) {
            spoil(e);
        }
    }

    public final void spoil(Throwable e) {
        setError(new UnpackException(e));
    }

    /** Ends it, now that all that fits has arrived. */
    public final void complete() {
        if (length > room && sink != null && error() == null) {
            Status message = Status.create();
            describe(message);
            setError(new TruncationException("a message of " + message + " does not fit in " + room
                    + " bytes: receive into a larger buffer, or probe for the size first"));
        }
        releaseSink();
        finish(null);
    }

    public final void fail(BtlException cause) {
        releaseSink();
        finish(cause);
    }

    @Override
    public final void withdraw() {
        if (bucket != null) {
            comm().queues.unpost(this);
            releaseSink();
            finishCancelled();
        }
    }

    @Override
    public final void describe(Status status) {
        if (length >= 0) {
            MutableStatus.fill(status, comm().ranks.rankOf(source), tag, length, probed ? offset : 0);
        }
    }
}
