/**
 * Describes the caller's memory, and copies it into and out of messages. Start at {@link
 * io.jbtl.mpi.datatype.TypedBuffer}, the buffer, count and datatype of an MPI call.
 */
package io.jbtl.mpi.datatype;
