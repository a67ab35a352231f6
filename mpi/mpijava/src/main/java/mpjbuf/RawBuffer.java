package mpjbuf;

/** Stands for the memory of a {@link Buffer}, which here holds its own. Any thread may use it. */
public interface RawBuffer {
    /** Returns the size that it was created with. */
    int getCapacity();

    /** Does nothing: the collector frees the memory. */
    default void free() {}
}
