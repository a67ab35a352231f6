/** What the core's other packages share: parameters, counters and a list that allocates nothing. */
package io.jbtl.mpi.internal;
