package io.jbtl.mpi.diagnosis;

import io.jbtl.mpi.pml.ProgressEngine;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The threads of one rank of a job that a program runs within its own JVM, and the core that they have opened last. It has the name and the place by which
 * {@link io.jbtl.mpi.pml.ProgramThreads} knows a rank's threads. Any thread may call it.
 */
public final class RankGroup extends ThreadGroup {
    volatile @Nullable ProgressEngine engine;

    public RankGroup() {
        super(topGroup(), "main");
    }

    private static ThreadGroup topGroup() {
        ThreadGroup group = Thread.currentThread().getThreadGroup();
        while (group.getParent() != null) {
            group = group.getParent();
        }
        return group;
    }

    /** Does {@link RankState#describe} for this rank. */
    public List<String> describe(Thread member) {
        return RankState.describe(engine, member);
    }

    /** Closes the core, if there is one, which fails the calls that wait in it. */
    public void closeCore() {
        ProgressEngine open = engine;
        if (open != null) {
            open.closeAtExit();
        }
    }
}
