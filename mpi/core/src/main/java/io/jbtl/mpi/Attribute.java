package io.jbtl.mpi;

import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The key of a value that a rank keeps with a team, as a library does with its state: MPI's keyval. Each key is
 * distinct from all others. Any thread may use it.
 *
 * @param <T> the type of the values
 */
public final class Attribute<T> {
    private final @Nullable UnaryOperator<T> copier;

    private Attribute(@Nullable UnaryOperator<T> copier) {
        this.copier = copier;
    }

    /** Returns a new key, whose values a duplicate of the team does not get. */
    public static <T> Attribute<T> create() {
        return new Attribute<>(null);
    }

    /** Returns a new key. A duplicate of the team gets what {@code copier} makes of its value. */
    public static <T> Attribute<T> inherited(UnaryOperator<T> copier) {
        return new Attribute<>(Objects.requireNonNull(copier, "copier"));
    }

    /** Returns what a duplicate gets for a value, or null for nothing. */
    public @Nullable T inherit(T value) {
        return copier == null ? null : copier.apply(value);
    }
}
