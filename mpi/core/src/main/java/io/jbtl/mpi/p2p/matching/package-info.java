/** Matches messages with receives by context id, source and tag. Start at {@link io.jbtl.mpi.p2p.matching.MatchQueues}, one team's posted and unexpected queues. */
package io.jbtl.mpi.p2p.matching;
