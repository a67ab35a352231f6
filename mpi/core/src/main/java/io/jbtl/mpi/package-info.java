/** Tagged messages, teams and collectives with MPI's rules. Start at {@link io.jbtl.mpi.Mpi}. */
package io.jbtl.mpi;
