/** Point-to-point communication, the job of Open MPI's PML. Start at {@link io.jbtl.mpi.p2p.PointToPointCalls}, which checks a call's arguments and hands it to the team's {@link io.jbtl.mpi.p2p.CommContext}. */
package io.jbtl.mpi.p2p;
