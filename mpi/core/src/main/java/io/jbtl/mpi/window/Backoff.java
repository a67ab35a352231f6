package io.jbtl.mpi.window;

import io.jbtl.mpi.progress.ProgressEngine;
import java.util.function.BooleanSupplier;

/** What a thread does between two tries for something that it cannot name as a goal of {@code ProgressLock.await}. */
final class Backoff implements BooleanSupplier {
    private final ProgressEngine engine;
    private int roundsBefore;

    Backoff(ProgressEngine engine) {
        this.engine = engine;
    }

    /** Waits for about one round of progress, by whichever thread makes it. The caller holds the progress lock. */
    void progressOnce() {
        roundsBefore = engine.rounds();
        engine.lock.await(this);
    }

    @Override
    public boolean getAsBoolean() {
        return engine.rounds() != roundsBefore;
    }
}
