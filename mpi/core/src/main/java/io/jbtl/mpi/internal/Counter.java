package io.jbtl.mpi.internal;

/** What the core counts. None is touched by a small message that finds its receive. */
public enum Counter {
    UNEXPECTED_MESSAGES,
    UNEXPECTED_BYTES_PEAK,
    DROPPED_MESSAGES,
    RENDEZVOUS_SENDS,
    SENDS_WITHOUT_CREDIT,
    BUFFERED_SENDS,
    RDMA_RECEIVES,
    STAGED_CHUNKS,
    COLLECTIVE_ROUNDS,
    TEAM_BUILDS,
    TEAM_AGREEMENTS,
    TEAM_CACHE_HITS,
    TEAM_CACHE_MISSES,
    TEAM_CACHE_EVICTIONS,
    TEAM_IDS_IN_USE,
    TEAM_IDS_RETIRED,
    TOPOLOGY_BUILDS
}
