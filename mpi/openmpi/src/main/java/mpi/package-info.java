/**
 * The Java API of Open MPI 5.0. Start at {@link mpi.MPI}.
 *
 * <p>A buffer is a primitive array or an NIO buffer, whose bytes travel as they are. All of a buffer counts, from index 0, whatever
 * its position and limit; {@code MPI.slice} makes one that starts later. It is the caller's again when a call returns or
 * throws, or its request has completed. An error goes to an {@link mpi.Errhandler}, which by default ends the job. Any
 * thread may call.
 */
package mpi;
