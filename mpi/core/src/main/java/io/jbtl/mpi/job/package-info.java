/** What runs on top of the core's API: a job on threads of the calling JVM, and the pool's protocol. */
package io.jbtl.mpi.job;
