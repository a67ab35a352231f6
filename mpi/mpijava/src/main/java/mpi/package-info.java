/**
 * The mpiJava 1.2 API, with the signatures of MPJ Express 0.44 and the answers of the MPI standard. Start at {@link
 * mpi.MPI}.
 *
 * <p>A buffer is an array of its datatype's base type, and an offset is an index in it. The array is the caller's again
 * when a call returns or throws, or its request has completed. Every error is an {@link mpi.MPIException}. Any thread
 * may call.
 */
package mpi;
