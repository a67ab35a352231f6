package io.jbtl.mpi.object;

import io.jbtl.mpi.ObjectCodec;
import io.jbtl.mpi.Request;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Status;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.TeamObjects;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** The one kind of {@link TeamObjects}. */
public final class ObjectMessages implements TeamObjects {
    /** Starts a collective that is one round of messages between some of the members. */
    public interface Rounds {
        Request exchange(int[] destinations, Span[] in, int[] sources, Span[] out);
    }

    private final Team team;
    private final Rounds rounds;
    private final ObjectFormat format;
    private final ParcelCollectives parcels;

    public ObjectMessages(Team team, Rounds rounds) {
        this(team, rounds, new ObjectFormat(null));
    }

    private ObjectMessages(Team team, Rounds rounds, ObjectFormat format) {
        this.team = team;
        this.rounds = rounds;
        this.format = format;
        parcels = new ParcelCollectives(team);
    }

    @Override
    public TeamObjects with(ObjectCodec codec) {
        return new ObjectMessages(team, rounds, new ObjectFormat(Objects.requireNonNull(codec, "codec")));
    }

    @Override
    public void send(@Nullable Object value, int destination, int tag) {
        Span parcel;
        try {
            parcel = format.write(value);
        } catch (IllegalArgumentException e) {
            // Nothing waits for that message, which may never be received.
            var _ = team.isend(ObjectFormat.ofFault(String.valueOf(e.getMessage())), destination, tag);
            throw e;
        }
        team.send(parcel, destination, tag);
    }

    /** Receives a message of any length. */
    public static Span receiveParcel(Team team, int source, int tag, Status status) {
        Span[] parcel = {Span.empty()};
        Request receive = team.irecv(bytes -> parcel[0] = Parcels.allocate(bytes), source, tag);
        receive.await();
        receive.status(status);
        receive.free();
        return parcel[0];
    }

    @Override
    @SuppressWarnings({"unchecked", "NullAway"
    }) // The format has checked the type, and a caller that may get null says so in T.
    public <T extends @Nullable Object> T recv(Class<? super T> type, int source, int tag, Status status) {
        Objects.requireNonNull(type, "type");
        Span parcel = receiveParcel(team, source, tag, Objects.requireNonNull(status, "status"));
        return source == Team.PROC_NULL ? null : (T) format.read(parcel, type);
    }

    @Override
    public <T extends @Nullable Object> T bcast(Class<? super T> type, @Nullable T value, int root) {
        return endWithBcast(new ObjectCall(team, format), type, value, root);
    }

    @SuppressWarnings("NullAway") // The root's value is null only if T allows that.
    private <T extends @Nullable Object> T endWithBcast(ObjectCall call, Class<?> type, @Nullable T value, int root) {
        boolean isRoot = team.rank() == root;
        Span parcel = parcels.bcast(isRoot ? call.write(value) : Span.empty(), root);
        return call.end(isRoot ? call.attempt(() -> ObjectFormat.checked(value, type)) : call.<T>read(parcel, type));
    }

    /** This member's own item does not travel. */
    private List<Span> writeEach(ObjectCall call, @Nullable List<?> values) {
        Object[] items = call.attempt(() -> {
            if (values == null || values.size() != team.size()) {
                throw new IllegalArgumentException("the list must have an item for each of the " + team.size()
                        + " members, but " + (values == null ? "is null" : "has " + values.size()));
            }
            return values.toArray();
        });
        List<Span> each = new ArrayList<>();
        for (int member = 0; member < team.size(); member++) {
            each.add(items == null || member == team.rank() ? Span.empty() : call.write(items[member]));
        }
        return each;
    }

    private <T extends @Nullable Object> List<T> readEach(ObjectCall call, List<Span> each, T own) {
        List<T> values = new ArrayList<>(each.size());
        for (int member = 0; member < each.size(); member++) {
            values.add(member == team.rank() ? own : call.<T>read(each.get(member), Object.class));
        }
        return call.end(values);
    }

    @Override
    public <T extends @Nullable Object> T scatter(Class<? super T> type, @Nullable List<? extends T> values, int root) {
        var call = new ObjectCall(team, format);
        Span parcel = parcels.scatter(team.rank() == root ? writeEach(call, values) : List.of(), root);
        return call.end(
                team.rank() == root
                        ? call.<T>attempt(() -> ObjectFormat.checked(
                                Objects.requireNonNull(values).get(root), type))
                        : call.<T>read(parcel, type));
    }

    @Override
    public <T extends @Nullable Object> List<T> gather(T value, int root) {
        var call = new ObjectCall(team, format);
        return readEach(call, parcels.gather(team.rank() == root ? Span.empty() : call.write(value), root), value);
    }

    @Override
    public <T extends @Nullable Object> List<T> allgather(T value) {
        var call = new ObjectCall(team, format);
        return readEach(call, parcels.allgather(call.write(value)), value);
    }

    @Override
    public <T extends @Nullable Object> List<T> alltoall(List<? extends T> values) {
        var call = new ObjectCall(team, format);
        return readEach(
                call, parcels.alltoall(writeEach(call, values)), call.<T>attempt(() -> values.get(team.rank())));
    }

    /** Is collective. Sends the value to one member and receives another's, of which either may be {@link Team#PROC_NULL}. */
    private Span shift(ObjectCall call, @Nullable Object value, int destination, int source) {
        Span out = destination == Team.PROC_NULL ? Span.empty() : call.write(value);
        int[] to = {destination};
        int[] from = {source};
        long[] size = {0};
        rounds.exchange(to, new Span[] {Span.of(new long[] {out.bytes()})}, from, new Span[] {Span.of(size)})
                .await();
        Span in = Parcels.allocate(size[0]);
        rounds.exchange(to, new Span[] {out}, from, new Span[] {in}).await();
        return in;
    }

    /** Combines up a binomial tree, and returns the result at rank 0. */
    private <T extends @Nullable Object> T reduceToFirst(ObjectCall call, T value, BinaryOperator<T> operator) {
        int rank = team.rank();
        T sum = value;
        for (int distance = 1; distance < team.size(); distance *= 2) {
            int place = rank % (2 * distance);
            boolean receives = place == 0 && rank + distance < team.size();
            Span in = shift(
                    call,
                    sum,
                    place == distance ? rank - distance : Team.PROC_NULL,
                    receives ? rank + distance : Team.PROC_NULL);
            sum = receives ? combine(call, operator, sum, call.<T>read(in, Object.class)) : sum;
        }
        return sum;
    }

    private static <T extends @Nullable Object> T combine(
            ObjectCall call, BinaryOperator<T> operator, T left, T right) {
        return call.attempt(() -> operator.apply(left, right));
    }

    @Override
    public <T extends @Nullable Object> @Nullable T reduce(T value, BinaryOperator<T> operator, int root) {
        var _ = team.worldRank(root);
        var call = new ObjectCall(team, format);
        T sum = reduceToFirst(call, value, operator);
        if (root != 0) {
            Span in = shift(
                    call, sum, team.rank() == 0 ? root : Team.PROC_NULL, team.rank() == root ? 0 : Team.PROC_NULL);
            sum = team.rank() == root ? call.<T>read(in, Object.class) : sum;
        }
        T result = call.end(sum);
        return team.rank() == root ? result : null;
    }

    @Override
    public <T extends @Nullable Object> T allreduce(T value, BinaryOperator<T> operator) {
        var call = new ObjectCall(team, format);
        return endWithBcast(call, Object.class, reduceToFirst(call, value, operator), 0);
    }

    @Override
    public <T extends @Nullable Object> T scan(T value, BinaryOperator<T> operator) {
        var call = new ObjectCall(team, format);
        int rank = team.rank();
        T sum = value;
        for (int distance = 1; distance < team.size(); distance *= 2) {
            Span in = shift(
                    call,
                    sum,
                    rank + distance < team.size() ? rank + distance : Team.PROC_NULL,
                    rank >= distance ? rank - distance : Team.PROC_NULL);
            sum = rank >= distance ? combine(call, operator, call.<T>read(in, Object.class), sum) : sum;
        }
        return call.end(sum);
    }
}
