package io.jbtl.mpi;

import io.jbtl.mpi.communicator.JoinedGroups;

/**
 * Two groups of ranks with no member in common, which send to each other. The source or destination of a call is a rank
 * in the remote group. {@link Team#join} makes one. The {@link Threading} of its {@link Mpi} says which threads may use it.
 */
public sealed interface Intercommunicator extends PointToPoint, AutoCloseable permits JoinedGroups {
    /** Returns this rank's place in its own group. */
    int rank();

    /** Returns this rank's own group. */
    Group group();

    /** Returns the other group. */
    Group remoteGroup();

    /** Makes a team of both groups. It is collective; a group that gives {@code high} comes after one that does not. */
    Team merge(boolean high);

    /** Makes one with the same groups, and messages of its own. It is collective over both groups. */
    Intercommunicator duplicate();

    /** Gives it up, as {@link Team#close} does. */
    @Override
    void close();
}
