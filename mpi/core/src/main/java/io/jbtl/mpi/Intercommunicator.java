package io.jbtl.mpi;

import io.jbtl.mpi.comm.JoinedGroups;
import org.jspecify.annotations.Nullable;

/**
 * Two groups of ranks with no member in common, which send to each other. The source or destination of a call is a rank
 * in the remote group. {@link Team#join} makes one. The {@link Threading} of its {@link Mpi} says which threads may use it.
 */
public sealed interface Intercommunicator extends PointToPoint, AutoCloseable permits JoinedGroups {
    /** What the root of a collective gives as the root. */
    int ROOT = -4;

    /** Returns this rank's place in its own group. */
    int rank();

    /** Returns this rank's own group. */
    Group group();

    /** Returns the other group. */
    Group remoteGroup();

    /** Starts a barrier of both groups. Like those below, it is a collective of both, with the rules of a {@link Team}'s. */
    Request ibarrier();

    /**
     * Starts to send {@code in[i]} to the remote rank i, and to receive {@code out[i]} from it. A null stands for no message,
     * and the other side must have one too. Every collective that only moves data is a case of it.
     */
    Request ialltoallw(@Nullable Span[] in, @Nullable Span[] out);

    /**
     * Starts to combine the inputs of one group into the output of the root, which is in the other. The first group gives
     * the root's rank, the root gives {@link #ROOT}, and the rest of its group {@link Team#PROC_NULL}.
     */
    Request ireduce(Span in, Span out, Op op, int root);

    /** Starts to combine the inputs of each group into the outputs of the other. */
    Request iallreduce(Span in, Span out, Op op);

    /** Starts to combine the other group's inputs, and to give member i of this group the next {@code counts[i]} items. */
    Request ireduceScatter(Span in, Span out, long[] counts, Op op);

    /** Makes a team of both groups. It is collective; a group that gives {@code high} comes after one that does not. */
    Team merge(boolean high);

    /** Makes one with the same groups, and messages of its own. It is collective over both groups. */
    Intercommunicator duplicate();

    /** Starts a {@link #duplicate}. */
    Duplication iduplicate();

    /** A {@link #duplicate} that has started. The {@link Threading} of its {@link Mpi} says which threads may use it. */
    interface Duplication {
        /** Returns the request that is done once the duplicate is made. */
        Request request();

        /** Waits for the request, and returns the duplicate. */
        Intercommunicator await();
    }

    /** Gives it up, as {@link Team#close} does. */
    @Override
    void close();
}
