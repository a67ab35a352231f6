package io.jbtl.mpi.internal;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A value for each rank of this JVM. Ranks that share a JVM share a skin's classes, but each has its own class loader, by which it is known here.
 * Any thread may call it.
 */
public final class RankLocal<T> {
    /** With a rank after it, it names the system property that tells the launcher whether that rank has called {@code MPI.Init} and {@code MPI.Finalize}. */
    public static final String STATE_PROPERTY = "jbtl.mpi.state.";

    private final Map<ClassLoader, T> byLoader = new ConcurrentHashMap<>();

    public void put(ClassLoader loader, T value) {
        byLoader.put(loader, value);
    }

    /** Returns the value of the rank that started the calling thread or, on a thread of the JVM's, of the rank whose code it runs. */
    public @Nullable T ofCaller() {
        T value = of(Thread.currentThread().getContextClassLoader());
        return value != null
                ? value
                : StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                        .walk(frames -> frames.map(
                                        frame -> of(frame.getDeclaringClass().getClassLoader()))
                                .filter(Objects::nonNull)
                                .findFirst())
                        .orElse(null);
    }

    private @Nullable T of(@Nullable ClassLoader loader) {
        return loader == null ? null : byLoader.get(loader);
    }
}
