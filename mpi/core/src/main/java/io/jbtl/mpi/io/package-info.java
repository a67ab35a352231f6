/** Files: views, independent and collective accesses, and locks. */
package io.jbtl.mpi.io;
