package io.jbtl.mpi.object;

import io.jbtl.mpi.Op;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The faults of one collective on objects. A member that meets one goes on with empty parcels, since the others count on it, and so does one that gets
 * such a parcel. At the end, all learn whether any has failed.
 */
final class ObjectCall {
    private final Team team;
    private final ObjectFormat format;
    private @Nullable Throwable failure;
    private boolean spoiled;

    ObjectCall(Team team, ObjectFormat format) {
        this.team = team;
        this.format = format;
    }

    /** Returns null if the step fails, or the call has failed already. Nobody sees that, because {@link #end} then throws. */
    @SuppressWarnings("NullAway")
    <T extends @Nullable Object> T attempt(Supplier<T> step) {
        try {
            return spoiled ? null : step.get();
        } catch (RuntimeException | Error e) {
            failure = e;
            spoiled = true;
            return null;
        }
    }

    Span write(@Nullable Object value) {
        Span parcel = attempt(() -> format.write(value));
        return spoiled ? Span.empty() : parcel;
    }

    @SuppressWarnings({"unchecked", "NullAway", "TypeParameterUnusedInFormals"}) // The members have passed the same T.
    <T extends @Nullable Object> T read(Span parcel, Class<?> type) {
        spoiled |= parcel.bytes() == 0;
        return attempt(() -> (T) format.read(parcel, type));
    }

    /** Is collective. */
    <T extends @Nullable Object> T end(T result) {
        int[] firstToFail = {failure != null ? team.rank() : team.size()};
        team.allreduce(Span.of(firstToFail), Span.of(firstToFail), Op.MIN);
        if (firstToFail[0] == team.size()) {
            return result;
        }
        String own = failure instanceof IllegalArgumentException ? failure.getMessage() : String.valueOf(failure);
        Object why = format.read(new ParcelCollectives(team).bcast(format.write(own), firstToFail[0]), String.class);
        throw new IllegalArgumentException("on rank " + firstToFail[0] + ", " + why, failure);
    }
}
