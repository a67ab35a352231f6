package io.jbtl.mpi.p2p;

import io.jbtl.mpi.datatype.DataSink;
import io.jbtl.mpi.p2p.protocol.EagerChannel;
import io.jbtl.mpi.p2p.protocol.MessageHeaders;
import io.jbtl.mpi.progress.ProgressEngine;
import io.jbtl.spi.Context;
import io.jbtl.spi.Fragment;
import org.jspecify.annotations.Nullable;

/**
 * The short way of a blocking receive, for a single thread with nothing else under way. It spins for one small message,
 * which needs no matching. Whatever else happens ends it, and the caller then posts a receive as usual.
 */
public final class FastReceive {
    public static final int MISSED = -1;

    /** Few enough that the engine's own duties wait for microseconds, unless ranks share a core. */
    private static final int ROUNDS = 256;

    private static final int NOBODY = -1;

    private final ProgressEngine engine;
    private final Context context;
    private @Nullable DataSink sink;
    private @Nullable Throwable fault;
    private int source = NOBODY;
    private long address;
    private long offset;
    private long least;
    private long most;
    private int length;

    public FastReceive(ProgressEngine engine, Context context) {
        this.engine = engine;
        this.context = context;
    }

    /** Returns the length of the message, which is from {@code least} to {@code most}, or {@link #MISSED}. */
    public int await(EagerChannel from, long address, DataSink sink, long offset, long least, long most) {
        this.address = address;
        this.sink = sink;
        this.offset = offset;
        this.least = least;
        this.most = most;
        length = MISSED;
        source = from.rank;
        try {
            int round = 0;
            while (context.progressOrIdle() == 0 && round < ROUNDS) {
                round++;
            }
        } catch (RuntimeException e) {
            engine.defer(() -> {
                throw e;
            }); // It is not this receive's, and must not lose its message.
        } finally {
            source = NOBODY;
            this.sink = null;
        }
        if (length != MISSED) {
            from.release(length + MessageHeaders.EAGER_OVERHEAD);
        }
        if (fault != null) {
            Throwable cause = fault;
            fault = null;
            throw new UnpackException(cause);
        }
        return length;
    }

    /** Takes a whole message if it is the awaited one, and returns whether it was. */
    public boolean take(Fragment fragment) {
        DataSink into = sink;
        if (fragment.source() != source || into == null) {
            return false;
        }
        end();
        int bytes = fragment.length();
        if (fragment.header() != address || bytes < least || bytes > most) {
            return false;
        }
        length = bytes;
        try {
            into.take(offset, fragment, 0, bytes);
        } catch (RuntimeException | Error e) {
            fault = e;
        }
        return true;
    }

    /** A message goes the usual way, and no later one may pass it. */
    public void end() {
        source = NOBODY;
    }
}
