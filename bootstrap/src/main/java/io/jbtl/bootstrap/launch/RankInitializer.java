package io.jbtl.bootstrap.launch;

/** A service that the {@code jbtl} command calls in each rank of an MPJ Express program, on the main thread. */
public interface RankInitializer {
    /** Runs before the program's main class is initialised. */
    void beforeMain();
}
