package io.jbtl.mpi.p2p;

import io.jbtl.mpi.Team;
import io.jbtl.mpi.datatype.DataSink;
import io.jbtl.mpi.p2p.protocol.EagerChannel;
import io.jbtl.mpi.p2p.protocol.MessageHeaders;
import io.jbtl.mpi.progress.ProgressEngine;
import io.jbtl.spi.Context;
import io.jbtl.spi.Fragment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The short path of a blocking receive, for a lone thread with nothing else under way. It waits for one eager message,
 * which needs no request and no matching. Any other event ends it, and the caller then posts a receive as usual.
 */
public final class FastReceive {
    public static final int MISSED = -1;

    /** The sender's rank in the world and the tag: as asked for and, after a hit, as found. */
    public int source;

    public int tag;

    private final ProgressEngine engine;
    private final Context context;
    private boolean waiting;
    private @Nullable CommContext comm;
    private int key;

    /** A primitive array, or a {@link DataSink}. */
    private @Nullable Object target;

    private boolean toArray;
    private long offset;
    private long least;
    private long most;
    private int length;
    private @Nullable Throwable fault;

    public FastReceive(ProgressEngine engine, Context context) {
        this.engine = engine;
        this.context = context;
    }

    /** Returns the length of the message, which is from {@code least} to {@code most}, or {@link #MISSED}. With no channel, any source will do. */
    int await(
            CommContext comm,
            @Nullable EagerChannel from,
            int tag,
            Object target,
            boolean toArray,
            long offset,
            long least,
            long most) {
        if (this.comm != comm) { // A store would cost a write barrier for each message.
            this.comm = comm;
            this.key = comm.key;
        }
        this.source = from == null ? Team.ANY_SOURCE : from.rank;
        this.tag = tag;
        this.target = target;
        this.toArray = toArray;
        this.offset = offset;
        this.least = least;
        this.most = most;
        length = MISSED;
        waiting = true;
        try {
            if (context.progressOrIdle() == 0) {
                spin();
            }
        } catch (RuntimeException | Error e) {
            engine.deferThrow(e); // It is not this receive's, and must not lose its message.
        }
        waiting = false;
        this.target = null;
        if (length != MISSED) {
            (from != null ? from : comm.channelToWorld(source)).release(length + MessageHeaders.EAGER_OVERHEAD);
            if (fault != null) {
                throw takeFault();
            }
        }
        return length;
    }

    /** Only a posted receive learns that its sender has closed, so this gives up after the second look for that. */
    private void spin() {
        int looks = 0;
        while (context.progressOrIdle() == 0 && engine.lock.isUncontended()) {
            if (engine.countRound() && ++looks == 2) {
                return;
            }
        }
    }

    private UnpackException takeFault() {
        UnpackException exception = new UnpackException(Objects.requireNonNull(fault));
        fault = null;
        return exception;
    }

    /** Takes a whole message if it is the awaited one, and returns whether it was. */
    public boolean take(Fragment fragment) {
        Object into = target;
        if (!waiting || into == null) {
            return false;
        }
        waiting = false;
        long header = fragment.header();
        int from = fragment.source();
        int found = (int) header;
        int bytes = fragment.length();
        if ((int) (header >> 32) != key
                || (from != source && source != Team.ANY_SOURCE)
                || (found != tag && (tag != Team.ANY_TAG || found < 0))
                || bytes < least
                || bytes > most) {
            return false;
        }
        fragment.endRound();
        source = from;
        tag = found;
        length = bytes;
        try {
            if (toArray) {
                fragment.getBytes(0, into, offset, bytes);
            } else {
                ((DataSink) into).take(offset, fragment, 0, bytes);
            }
        } catch (RuntimeException | Error e) {
            fault = e;
        }
        return true;
    }

    /** Returns the team in which it waits, or null. */
    public @Nullable CommContext waitingIn() {
        return waiting ? comm : null;
    }

    /** Notes that a message has gone the usual way, so that no later one may pass it. */
    public void end() {
        waiting = false;
    }
}
