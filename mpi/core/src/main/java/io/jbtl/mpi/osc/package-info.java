/**
 * One-sided communication, the job of Open MPI's OSC. Start at {@link io.jbtl.mpi.osc.RmaWindow}. It checks an access against its
 * {@code Epochs}, and carries it out on a {@code MappedTarget}, or has a {@code MessageTarget} send it to that member's {@code WindowServer}.
 */
package io.jbtl.mpi.osc;
