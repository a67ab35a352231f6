package io.jbtl.params;

/** How a parameter's values are read and written. Implementations are immutable, and any thread may call them. */
public interface ValueType<T> {
    /** The type and its range, for a person: {@code size, 32 to 1g}. */
    String describe();

    /**
     * Reads text that has no surrounding spaces or quotes.
     *
     * @throws IllegalArgumentException with the reason alone; the caller adds the parameter, the value and the source
     */
    T parse(String text);

    /** The canonical text, which {@link #parse} reads back. */
    String format(T value);

    /** Whether the text asks for as much as there is, so that clamping it takes nothing from the user. */
    default boolean isOpenEnded(String text) {
        return false;
    }
}
