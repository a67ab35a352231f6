package mpjbuf;

/** Makes the argument of {@link Buffer#Buffer(RawBuffer, int, int)}. Any thread may call it. */
public final class BufferFactory {
    private BufferFactory() {}

    /** Does nothing: there is no pool to set up. */
    public static void init(String algorithm) {}

    /** Returns the stand-in for {@code size} bytes. */
    public static RawBuffer create(int size) {
        return () -> size;
    }

    /** Does nothing: the collector frees the memory. */
    public static void destroy(RawBuffer buffer) {}
}
