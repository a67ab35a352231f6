package io.jbtl.mpi.communicator;

import io.jbtl.mpi.p2p.RankMap;

/** What makes two teams interchangeable. The rank map is the core's own copy. */
record CommunicatorIdentity(RankMap ranks, int level) {
    long fingerprint() {
        return ranks.fingerprint() * 31 + level;
    }
}
