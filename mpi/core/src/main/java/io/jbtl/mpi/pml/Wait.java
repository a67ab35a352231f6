package io.jbtl.mpi.pml;

import java.util.function.BooleanSupplier;

/** The goal of a blocking call, which can tell when the ranks that it depends on will never act. Callers hold the progress lock. */
public interface Wait extends BooleanSupplier {
    /** Returns whether the goal needs a rank whose program has ended. Asking makes those ranks say when it does. */
    boolean isHopeless();

    /** Ends a hopeless wait with an error that names such a rank. */
    void giveUp();

    /** Says that the waiting thread has been interrupted. */
    default void interrupt() {}
}
