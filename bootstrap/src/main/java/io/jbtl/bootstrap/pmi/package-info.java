/**
 * Joins a job through version 1 of PMI, the text protocol of MPICH's and Intel's {@code mpiexec}, Flux and {@code srun --mpi=pmi2}. Start at
 * {@code PmiConnection}.
 */
package io.jbtl.bootstrap.pmi;
