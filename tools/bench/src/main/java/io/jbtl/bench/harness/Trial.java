package io.jbtl.bench.harness;

import io.jbtl.spi.Route;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One rank's part in one test at one size. Every rank makes the same calls with the same counts, from one thread, and
 * all ranks have made their trials before any runs. A trial owns its buffers.
 */
public interface Trial extends AutoCloseable {
    /** Does {@code count} operations. It is called often with small counts, so that the JIT compiles it as a method. */
    void run(int count);

    /** Waits until the operations so far have taken effect. The clock is still running. */
    default void finish() {}

    /** Throws unless what arrived since the last call is right. The clock is stopped. */
    void verify();

    /** The messages that one operation stands for: 2 in a ping-pong, 64 in a window of 64. */
    default int messagesPerOperation() {
        return 1;
    }

    /** What carried the operations, or null if jbtl did not. Only rank 0 is asked. */
    @Nullable
    Route route();

    /** Further facts for the result, as numbers, booleans and strings. Only rank 0 is asked. */
    default Map<String, Object> details() {
        return Map.of();
    }

    @Override
    default void close() {}
}
