package io.jbtl.mpi;

import io.jbtl.mpi.comm.Communicator;
import io.jbtl.spi.Endpoint;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An ordered set of ranks with its own messages: MPI's communicator. Ranks in calls are the team's; a {@link
 * PeerException} names a rank in the world.
 *
 * <p>All members must start the same collectives in the same order, each blocking on all or on none, and one thread at
 * a time. A span that only the root uses may be {@link Span#empty} elsewhere. Input and output may be the same span, or
 * a member's input may be its own part of the output, or the reverse. Counts and displacements are in items of their
 * span, and are copied. A call whose arguments are refused has not begun. A collective that fails on one member fails
 * on all that wait for it; if a member is gone or sizes disagree, so do all later ones of the team, but for {@link
 * #create}, {@link #agree} and {@link #shrink}.
 *
 * <p>The {@link Threading} of its {@link Mpi} says which threads may use it. A span is the caller's again when the call
 * returns or its request is done.
 */
public sealed interface Team extends PointToPoint, AutoCloseable permits Communicator {
    /** The source of a receive that takes a message from any member. It fails once a member that had connected has failed, or none is left that could send. */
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

    /** Returns the members. */
    Group group();

    /** Returns the topology that {@link #withTopology} gave this team or the one that it duplicates, or null. */
    @Nullable
    Topology topology();

    /** Returns this rank's value of an attribute, or null if it has none. */
    <T> @Nullable T attribute(Attribute<T> key);

    /** Sets this rank's value of an attribute, or removes it with null. */
    <T> void setAttribute(Attribute<T> key, @Nullable T value);

    /** Returns the priority level that all the team's traffic carries, or {@link Endpoint#NO_LEVEL}. */
    int level();

    /** Returns this team's calls for objects, in place of spans. */
    TeamObjects objects();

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

    /** Does an {@link #alltoall} with one span for each member, in each direction. No input may overlap an output. */
    void alltoallw(Span[] in, Span[] out);

    /** Starts an {@link #alltoallw}. */
    Request ialltoallw(Span[] in, Span[] out);

    /** Combines the inputs of the members up to and including this one into its output. */
    void scan(Span in, Span out, Op op);

    /** Starts a {@link #scan}. */
    Request iscan(Span in, Span out, Op op);

    /** Combines the inputs of the members before this one into its output. That of rank 0 stays as it is. */
    void exscan(Span in, Span out, Op op);

    /** Starts an {@link #exscan}. */
    Request iexscan(Span in, Span out, Op op);

    /** Combines all members' inputs, and gives member i the next {@code counts[i]} items of the result. */
    void reduceScatter(Span in, Span out, long[] counts, Op op);

    /** Starts a {@link #reduceScatter}. */
    Request ireduceScatter(Span in, Span out, long[] counts, Op op);

    /** Does a {@link #create(int...)} of a group of members. On a rank that is not in the group, it returns null at once. */
    default @Nullable Team create(Group members) {
        int[] ranks = group().ranksOf(members);
        return members.rankOf(worldRank(rank())) == Group.NO_RANK ? null : create(ranks);
    }

    /**
     * Makes a team of the first members, as many as the topology has places. It is collective.
     *
     * @return the team, or null on the other members
     */
    @Nullable
    Team withTopology(Topology topology);

    /**
     * Joins this team and another, with no member in common, as {@code MPI_Intercomm_create} does. It is collective over
     * both. Only the leader uses the last three arguments: it exchanges messages with that tag with the other team's leader,
     * which is {@code remoteLeader} in {@code bridge}.
     */
    Intercommunicator join(int leader, @Nullable Team bridge, int remoteLeader, int tag);

    /** Does a {@link #split} with one color for each node. */
    Team splitByNode(int key);

    /**
     * Starts a collective that sends {@code in[i]} to the topology's i-th {@link Topology#destinations destination}, and
     * receives {@code out[i]} from its i-th {@link Topology#sources source}. Every neighbourhood collective is a case of it.
     *
     * @throws IllegalStateException if the team has no topology
     */
    Request ineighborAlltoallw(Span[] in, Span[] out);

    /** Makes a window of zeroed memory, which is the fastest kind on one node. It is collective; {@code unit} is in bytes. */
    Window allocateWindow(long bytes, int unit);

    /**
     * Makes a window of the caller's memory, which is native and not confined to a thread. The window
     * keeps it reachable, and the caller must not close its arena before the window. It is collective.
     */
    Window createWindow(MemorySegment memory, int unit);

    /** Makes a window that has no memory until {@link Window#attach}, and displacements in bytes. It is collective. */
    Window createDynamicWindow();

    /**
     * Opens a file, for {@code READ}, {@code WRITE} or both. It may also have {@code CREATE}, {@code CREATE_NEW}, {@code DELETE_ON_CLOSE}, and
     * {@code APPEND}, which starts both pointers at the end. It is collective.
     *
     * @throws FileException on every member, if one cannot open it
     */
    TeamFile openFile(Path path, Set<StandardOpenOption> options);

    /**
     * Ends all the team's operations on every member, so that none waits for a rank that has given up: what is pending and
     * every later call throws {@link RevokedException}, but for {@link #agree}, {@link #shrink} and {@link #close}. It is not
     * collective.
     */
    void revoke();

    /** Returns whether this rank knows that a member has revoked the team. */
    boolean isRevoked();

    /**
     * Returns the bitwise and of the members' flags, the same on every survivor, even if members fail meanwhile. The flags
     * of a member that is gone may or may not count. It is collective, and costs each member two messages to each other.
     */
    int agree(int flags);

    /**
     * Makes a team of the members that are not gone, in their order and the same on every survivor. It is collective, and
     * costs as much as {@link #agree}. A member that fails meanwhile may still be in it.
     */
    Team shrink();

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
     * Starts a {@link #create} of a team with an id of the caller's, 0 or more, which all its members must give. The team cache
     * tells teams apart by their ids too. With {@code mpi_team_cache_agreement=false}, every create of this team but the first
     * sends no message, and is refused while the team is open.
     */
    TeamRequest icreate(int[] ranks, int level, long id);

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

    /** Makes a team with the same members, level, topology and inherited attributes, and messages of its own. It is collective. */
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
