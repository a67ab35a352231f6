/**
 * Trials of the MPI core. Start with {@link io.jbtl.bench.mpi.MpiBenchmarks}.
 */
package io.jbtl.bench.mpi;
