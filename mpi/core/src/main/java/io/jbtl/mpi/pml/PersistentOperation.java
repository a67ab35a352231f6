package io.jbtl.mpi.pml;

import io.jbtl.mpi.PersistentRequest;
import io.jbtl.mpi.Status;
import io.jbtl.mpi.internal.DiagnosisOptions;
import java.util.function.Supplier;

/** A persistent request. Each start runs one ordinary request, and ends when that does. */
public final class PersistentOperation extends AbstractRequest implements PersistentRequest {
    private final PointToPointCalls team;
    private final Supplier<AbstractRequest> starter;
    private final Runnable runEnded = this::runEnded;
    private AbstractRequest run;

    /** {@code starter} is called under the progress lock. */
    PersistentOperation(PointToPointCalls team, Supplier<AbstractRequest> starter) {
        super(team.engine);
        this.team = team;
        this.starter = starter;
        run = engine.requests.sent;
    }

    @Override
    public void start() {
        team.enter();
        try {
            if (!isDone()) {
                throw new IllegalStateException("this persistent request is active: await it before the next start");
            }
            engine.requests.recycle(run);
            run = engine.requests.sent;
            run = starter.get();
            begin();
            if (run.isDone()) {
                runEnded();
            } else {
                run.awaited = true;
                run.listen(runEnded);
            }
        } finally {
            team.exit();
        }
    }

    private void runEnded() {
        if (DiagnosisOptions.CHECK) {
            engine.observer.released(run);
        }

        if (run.isCancelled()) {
            finishCancelled();
        } else {
            finish(run.error());
        }
    }

    @Override
    void withdraw() {
        run.withdraw();
    }

    @Override
    boolean isInterruptible() {
        return run.isInterruptible();
    }

    @Override
    public boolean isHopeless() {
        return run.isHopeless();
    }

    @Override
    public void giveUp() {
        run.giveUp();
    }

    @Override
    void describe(Status status) {
        run.describe(status);
    }

    @Override
    public boolean standsFor(AbstractRequest operation) {
        return run.standsFor(operation);
    }
}
