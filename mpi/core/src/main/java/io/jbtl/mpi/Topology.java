package io.jbtl.mpi;

/**
 * Says which ranks of a team are neighbours: MPI's virtual topology. It is a plain, immutable value, and any thread may
 * use it; arrays are copied.
 */
public sealed interface Topology permits CartesianTopology, GraphTopology {
    /** Returns the number of ranks that it places. */
    int size();
}
