/**
 * Objects as messages. Start at {@link io.jbtl.mpi.object.ObjectMessages}. A <i>parcel</i> is a span of bytes whose length the receiver does not know in
 * advance. mpiJava's {@code MPI.OBJECT} uses the parcels, their collectives and the serialisation too.
 */
package io.jbtl.mpi.object;
