/** Requests, their completion and their status. Start at {@link io.jbtl.mpi.request.AbstractRequest}. */
package io.jbtl.mpi.request;
