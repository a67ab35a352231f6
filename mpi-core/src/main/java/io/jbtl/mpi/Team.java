package io.jbtl.mpi;

import io.jbtl.mpi.team.LiveTeam;
import io.jbtl.spi.Endpoint;
import java.util.function.LongFunction;

/**
 * An ordered set of ranks with its own messages: MPI's communicator. Ranks in calls are the team's; a {@link
 * PeerException} names a rank in the world.
 *
 * <p>A receive matches by source and tag, and two messages from one sender that both match arrive in the order in which
 * they were sent. Tags are 0 or more. A call that starts with {@code i} returns at once, and reports a truncation or a
 * peer that is gone through its request; a blocking one throws what {@link Request#await} would.
 *
 * <p>The {@link Threading} of its {@link Mpi} says which threads may use it. A span is the caller's again when the call
 * returns or its request is done.
 */
public sealed interface Team extends AutoCloseable permits LiveTeam {
    /** The source of a receive that takes a message from any member. It fails once a member has failed. */
    int ANY_SOURCE = -1;

    /** The tag of a receive that takes a message with any tag. */
    int ANY_TAG = -1;

    /** Returns this rank's place in the team, from 0. */
    int rank();

    /** Returns the number of members. */
    int size();

    /** Returns a member's rank in the world. */
    int worldRank(int rank);

    /** Returns the priority level that all the team's traffic carries, or {@link Endpoint#NO_LEVEL}. */
    int level();

    /** Sends a message. It may, but need not, wait for the matching receive. */
    void send(Span data, int destination, int tag);

    /** Starts a {@link #send}. */
    Request isend(Span data, int destination, int tag);

    /** Sends a message, and waits until a receive has matched it. */
    void ssend(Span data, int destination, int tag);

    /** Starts an {@link #ssend}. */
    Request issend(Span data, int destination, int tag);

    /** Receives a message into the start of {@code room}, and returns its size in bytes. */
    long recv(Span room, int source, int tag);

    /** Receives a message into the start of {@code room}, and describes it in {@code status}. */
    void recv(Span room, int source, int tag, Status status);

    /** Starts a {@link #recv}. */
    Request irecv(Span room, int source, int tag);

    /**
     * Starts a receive of a message of any size. When one matches, {@code room} is given its size in bytes and returns
     * the span for it. The function has the limits of a {@link Request#whenDone} action, but may throw.
     */
    Request irecv(LongFunction<Span> room, int source, int tag);

    /** Waits for a message that a receive would match, and describes it in {@code status} without receiving it. */
    void probe(int source, int tag, Status status);

    /** Makes progress once, and returns whether {@link #probe} would return at once. If so, it fills {@code status}. */
    boolean iprobe(int source, int tag, Status status);

    /**
     * Gives the team up; it is not collective, and a second call does nothing. Pending operations still run to their
     * end. After that, what was sent to it and not received is dropped.
     */
    @Override
    void close();
}
