/**
 * Describes the caller's memory, and copies it into and out of messages. Start at {@link
 * io.jbtl.mpi.datatype.TypedBuffer}, the buffer, count and datatype of an MPI call. A {@link
 * io.jbtl.mpi.datatype.TypeMap} is a datatype, and a {@code Convertor} packs and unpacks one that has gaps.
 */
package io.jbtl.mpi.datatype;
