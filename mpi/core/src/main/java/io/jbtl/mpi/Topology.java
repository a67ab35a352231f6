package io.jbtl.mpi;

/**
 * Says which ranks of a team are neighbours: MPI's virtual topology. It is a plain, immutable value, and any thread may
 * use it; arrays are copied.
 */
public sealed interface Topology permits CartesianTopology, GraphTopology, DistributedGraphTopology {
    /** Returns the number of ranks that it places. */
    int size();

    /** Returns whom a rank receives from in a neighbourhood collective. An entry may be {@link Team#PROC_NULL}. */
    int[] sources(int rank);

    /** Returns whom a rank sends to in a neighbourhood collective. */
    default int[] destinations(int rank) {
        return sources(rank);
    }
}
