package io.jbtl.mpi;

import io.jbtl.mpi.communicator.Communicator;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Route;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * An ordered set of ranks with its own messages: MPI's communicator. Ranks in calls are the team's; a {@link
 * PeerException} names a rank in the world.
 *
 * <p>A receive matches by source and tag, and two messages from one sender that both match arrive in the order in which
 * they were sent. Tags are 0 or more. A call that starts with {@code i} returns at once, and reports a truncation or a
 * peer that is gone through its request; a blocking one throws what {@link Request#await} would.
 *
 * <p>All members must start the same collectives in the same order, each blocking on all or on none, and one thread at
 * a time. A span that only the root uses may be {@link Span#empty} elsewhere. Input and output may be the same span, or
 * a member's input may be its own part of the output, or the reverse. Counts and displacements are in elements of their
 * span, and are copied. A call whose arguments are refused has not begun. A collective that fails on one member fails
 * on all that wait for it; if a member is gone or sizes disagree, so do all later ones of the team, but for {@link
 * #create}.
 *
 * <p>The {@link Threading} of its {@link Mpi} says which threads may use it. A span is the caller's again when the call
 * returns or its request is done.
 */
public sealed interface Team extends AutoCloseable permits Communicator {
    /** The source of a receive that takes a message from any member. It fails once a member has failed. */
    int ANY_SOURCE = -1;

    /** The rank of no process: a send to it and a receive from it succeed at once, and move nothing. */
    int PROC_NULL = -2;

    /** The tag of a receive that takes a message with any tag. */
    int ANY_TAG = -1;

    /** The color with which a rank takes part in a split, and joins no team. */
    int NO_COLOR = -1;

    /** Returns this rank's place in the team, from 0. */
    int rank();

    /** Returns the number of members. */
    int size();

    /** Returns a member's rank in the world. */
    int worldRank(int rank);

    /** Returns the priority level that all the team's traffic carries, or {@link Endpoint#NO_LEVEL}. */
    int level();

    /** Returns what carries the messages to a member now, and starts to connect to it if this is the first contact. */
    Route route(int rank);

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

    /** Waits until every member has called it. */
    void barrier();

    /** Starts a {@link #barrier}. */
    Request ibarrier();

    /** Copies the root's data to every member. */
    void bcast(Span data, int root);

    /** Starts a {@link #bcast}. */
    Request ibcast(Span data, int root);

    /** Combines all members' inputs, element by element, into the root's output. */
    void reduce(Span in, Span out, Op op, int root);

    /** Starts a {@link #reduce}. */
    Request ireduce(Span in, Span out, Op op, int root);

    /** Combines all members' inputs into every member's output, which has the same bits on each and in every run. */
    void allreduce(Span in, Span out, Op op);

    /** Starts an {@link #allreduce}. */
    Request iallreduce(Span in, Span out, Op op);

    /** Puts the members' inputs, all of one size, one after the other into the root's output. */
    void gather(Span in, Span out, int root);

    /** Starts a {@link #gather}. */
    Request igather(Span in, Span out, int root);

    /** Puts each member's input at its displacement in the root's output. Only the root's arrays are read. */
    void gatherv(Span in, Span out, long[] counts, long[] displacements, int root);

    /** Starts a {@link #gatherv}. */
    Request igatherv(Span in, Span out, long[] counts, long[] displacements, int root);

    /** Fills each member's output, all of one size, with the next part of the root's input. */
    void scatter(Span in, Span out, int root);

    /** Starts a {@link #scatter}. */
    Request iscatter(Span in, Span out, int root);

    /** Gives each member the part of the root's input at its displacement. Only the root's arrays are read. */
    void scatterv(Span in, long[] counts, long[] displacements, Span out, int root);

    /** Starts a {@link #scatterv}. */
    Request iscatterv(Span in, long[] counts, long[] displacements, Span out, int root);

    /** Does a {@link #gather} to every member. */
    void allgather(Span in, Span out);

    /** Starts an {@link #allgather}. */
    Request iallgather(Span in, Span out);

    /** Does a {@link #gatherv} to every member. */
    void allgatherv(Span in, Span out, long[] counts, long[] displacements);

    /** Starts an {@link #allgatherv}. */
    Request iallgatherv(Span in, Span out, long[] counts, long[] displacements);

    /** Cuts the input into equal parts, and puts part j of member i at part i of member j's output. */
    void alltoall(Span in, Span out);

    /** Starts an {@link #alltoall}. */
    Request ialltoall(Span in, Span out);

    /** Does an {@link #alltoall} whose parts each have their own size and place. */
    void alltoallv(
            Span in, long[] inCounts, long[] inDisplacements, Span out, long[] outCounts, long[] outDisplacements);

    /** Starts an {@link #alltoallv}. */
    Request ialltoallv(
            Span in, long[] inCounts, long[] inDisplacements, Span out, long[] outCounts, long[] outDisplacements);

    /**
     * Makes a team of these members, in this order, at this team's level. Only they call it, and any two of them must
     * start the creates that they share in the same order. The array is copied.
     */
    default Team create(int... ranks) {
        return icreate(ranks, level()).team();
    }

    /** Starts a {@link #create} of a team at a priority level, which all its members must give. */
    TeamRequest icreate(int[] ranks, int level);

    /**
     * Makes a team for each color from 0 up, ordered by key and then by rank, at this team's level. It is collective.
     *
     * @return this rank's team, or null for {@link #NO_COLOR}
     */
    default @Nullable Team split(int color, int key) {
        TeamRequest request = isplit(color, key, level());
        request.await();
        return color == NO_COLOR ? null : request.team();
    }

    /** Starts a {@link #split}, with the priority level of this rank's new team. */
    TeamRequest isplit(int color, int key, int level);

    /** Makes a team with the same members and level, and messages of its own. It is collective. */
    default Team duplicate() {
        return iduplicate(level()).team();
    }

    /** Starts a {@link #duplicate} at a priority level, which all members must give. */
    TeamRequest iduplicate(int level);

    /**
     * Gives the team up; it is not collective, and a second call does nothing. Pending operations still run to their
     * end. After that, what was sent to it and not received is dropped.
     */
    @Override
    void close();
}
