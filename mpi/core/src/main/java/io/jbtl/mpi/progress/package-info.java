/** Progress, waiting and thread safety. Start at {@link io.jbtl.mpi.progress.ProgressEngine}. */
package io.jbtl.mpi.progress;
