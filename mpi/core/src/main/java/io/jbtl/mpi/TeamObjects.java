package io.jbtl.mpi;

import io.jbtl.mpi.object.ObjectMessages;
import java.util.List;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A team's calls for objects, of up to 16 GiB in each call. They need no counts and no buffers.
 *
 * {@snippet :
 * List<String> names = team.objects().allgather("rank " + team.rank());
 * BigInteger total = team.objects().allreduce(mine, BigInteger::add);
 * }
 *
 * <p>An object travels as a copy, by Java's serialisation and under the JVM's filter, so it must be {@link java.io.Serializable}. It may be null. Primitive
 * arrays and strings are copied directly. A member's own object comes back to it as it is. Lists have an item for each member, in their order.
 *
 * <p>If an object cannot be written or read, or is not of the type asked for, a collective throws {@link IllegalArgumentException} on every member, and
 * the team stays usable. So it does if an operator throws. Each collective therefore waits for all members.
 *
 * <p>The rules of the {@link Team} say which threads may use it. Its messages and collectives take their turns among the team's others.
 */
public sealed interface TeamObjects permits ObjectMessages {
    /** Returns the same calls with another codec, which every member must use for those objects. */
    TeamObjects with(ObjectCodec codec);

    /**
     * Sends an object. It may, but need not, wait for the matching receive.
     *
     * @throws IllegalArgumentException if it cannot be written. The matching receive then throws too
     */
    void send(@Nullable Object value, int destination, int tag);

    /**
     * Receives an object, or null from {@link Team#PROC_NULL}.
     *
     * @throws IllegalArgumentException if it cannot be read, or is not of that type. The message has then been taken
     */
    default <T extends @Nullable Object> T recv(Class<? super T> type, int source, int tag) {
        return recv(type, source, tag, Status.create());
    }

    /** Does a {@link #recv(Class, int, int)}, and describes the message in {@code status}. */
    <T extends @Nullable Object> T recv(Class<? super T> type, int source, int tag, Status status);

    /** Returns the root's value on every member. The others' values are not used. */
    <T extends @Nullable Object> T bcast(Class<? super T> type, @Nullable T value, int root);

    /** Returns this member's item of the root's list. The others' lists are not used. */
    <T extends @Nullable Object> T scatter(Class<? super T> type, @Nullable List<? extends T> values, int root);

    /** Returns all members' values at the root, and an empty list elsewhere. */
    <T extends @Nullable Object> List<T> gather(T value, int root);

    /** Returns all members' values. */
    <T extends @Nullable Object> List<T> allgather(T value);

    /** Gives item i of the list to member i, and returns what each member has given this one. */
    <T extends @Nullable Object> List<T> alltoall(List<? extends T> values);

    /** Combines all members' values in their order, and returns the result at the root and null elsewhere. The operator must be associative, and leave its operands as they are. */
    <T extends @Nullable Object> @Nullable T reduce(T value, BinaryOperator<T> operator, int root);

    /** Does a {@link #reduce}, and returns the result on every member. */
    <T extends @Nullable Object> T allreduce(T value, BinaryOperator<T> operator);

    /** Does a {@link #reduce} of the values of the members up to and including this one. */
    <T extends @Nullable Object> T scan(T value, BinaryOperator<T> operator);
}
