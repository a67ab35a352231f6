package io.jbtl.mpi.pml;

import io.jbtl.mpi.internal.DiagnosisOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * Looks now and then for waits that nobody is left to end. The layer reports failures, but neither that a peer has closed in order nor
 * that its program has reached {@code MPI.Finalize}.
 */
final class WaitMonitor {
    private static final long PERIOD_NANOS = 10_000_000;

    /** Asking peers about their programs takes messages and connections, so that is done only in one look of this many. */
    private static final int LOOKS_PER_CHECK = 10;

    private final ProgressEngine engine;
    private long lastLook = System.nanoTime();
    private long lastCheck = lastLook;

    WaitMonitor(ProgressEngine engine) {
        this.engine = engine;
    }

    void lookIfDue(long now) {
        if (now - lastLook < PERIOD_NANOS) {
            return;
        }
        lastLook = now;
        engine.channels.noticeCloses();
        engine.sharedMemory.releaseUnused();
        if (now - lastCheck >= LOOKS_PER_CHECK * PERIOD_NANOS) {
            lastCheck = now;
            endHopelessWaits();
            for (MatchQueues queues : engine.contextIds.all()) {
                queues.checkWildcards();
            }
        }
    }

    /**
     * Only a blocking call or a future fails for a rank that is finalizing. A request that the program merely tests may never have been meant to
     * complete, and it may yet cancel it. The deadlock detector of {@code --check} gives the fuller report.
     */
    private void endHopelessWaits() {
        List<BooleanSupplier> goals = new ArrayList<>(engine.background.withFutures);
        engine.lock.waiting.goals().forEach(goals::add);
        for (BooleanSupplier goal : goals) {
            if (!DiagnosisOptions.CHECK && goal instanceof Wait wait && !wait.getAsBoolean() && wait.isHopeless()) {
                wait.giveUp();
            }
        }
    }
}
