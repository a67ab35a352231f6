package io.jbtl.spi.provider;

/**
 * A {@link RemoteMemory} with no {@link Path#NATIVE} operation, which therefore needs no {@link Lane}.
 *
 * <p>Only the thread that is in the context calls it.
 */
public interface MappedMemory extends RemoteMemory {
    @Override
    default Lane lane() {
        throw noNativePath();
    }

    @Override
    default boolean tryPut(long offset, Memory local, long localOffset, long length, Transfer transfer) {
        throw noNativePath();
    }

    @Override
    default boolean tryGet(long offset, Memory local, long localOffset, long length, Transfer transfer) {
        throw noNativePath();
    }

    @Override
    default boolean tryAtomic(
            Operation operation,
            int bytes,
            boolean fetching,
            long offset,
            long operand,
            long expected,
            Transfer transfer) {
        throw noNativePath();
    }

    private UnsupportedOperationException noNativePath() {
        return new UnsupportedOperationException(
                getClass().getName() + " names a native path that it does not implement");
    }
}
