/** The algorithms behind the exported {@link io.jbtl.mpi.Topology} types. */
package io.jbtl.mpi.topology;
