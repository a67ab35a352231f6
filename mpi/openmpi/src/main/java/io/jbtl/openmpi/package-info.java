/** What the launcher needs besides package {@code mpi}. */
package io.jbtl.openmpi;
