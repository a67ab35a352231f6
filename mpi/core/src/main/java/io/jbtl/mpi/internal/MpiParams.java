package io.jbtl.mpi.internal;

import io.jbtl.params.Param;
import io.jbtl.params.ParamGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The parameters of the MPI core. */
public final class MpiParams implements ParamGroup {
    /** Which dormant team a full cache gives up. */
    public enum Eviction {
        FIFO,
        LFU
    }

    /** When an access to a file locks it. */
    public enum FileLocks {
        AUTO,
        ALWAYS,
        NEVER
    }

    public static final Param<Long> EAGER_CREDIT = Param.size("mpi_eager_credit", 1 << 20, 0, 1 << 30)
            .describe(5, "The bytes that a rank may send to one peer ahead of its receives; then sends wait for them.");

    public static final Param<Integer> STAGING_PEERS = Param.integer("mpi_staging_peers", 16, 0, 1 << 16)
            .describe(5, "The most peers with which long arrays travel by RDMA. Each takes 2 MiB for each direction.");

    public static final Param<Boolean> TEAM_CACHE = Param.bool("mpi_team_cache", false)
            .describe(3, "Whether a closed team stays dormant for a later create to adopt. All ranks must agree.");

    public static final Param<Boolean> TEAM_CACHE_AGREEMENT = Param.bool("mpi_team_cache_agreement", true)
            .describe(
                    4, "With false, a create with an id adopts a dormant team with no message. All ranks must agree.");

    public static final Param<Integer> TEAM_CACHE_SIZE =
            Param.integer("mpi_team_cache_size", 32, 0, 4096).describe(4, "The most dormant teams that a rank keeps.");

    public static final Param<Eviction> TEAM_CACHE_EVICTION = Param.choice("mpi_team_cache_eviction", Eviction.FIFO)
            .describe(4, "Which team a full cache evicts: fifo the longest dormant, lfu the least often adopted.");

    public static final Param<Duration> CLOSE_TIMEOUT = Param.duration(
                    "mpi_close_timeout", Duration.ofSeconds(30), Duration.ofMillis(1), Duration.ofDays(1))
            .describe(
                    3,
                    "How long closing waits for transfers that are still under way before it warns. If you set it, closing then gives up.");

    public static final Param<FileLocks> FILE_LOCKS = Param.choice("mpi_file_locks", FileLocks.AUTO)
            .describe(
                    4,
                    "When an access to a file locks it. With auto, on NFS or SMB in a job of several machines. An atomic access always does.");
    public static final Param<Long> LENIENT_LIMIT = Param.size("mpj_eager_limit", 128 << 10, 0, 1 << 30)
            .describe(4, "The most bytes for which a standard send of package mpi does not wait for its receive.");

    public static final Param<Long> LENIENT_BUFFER = Param.size("mpj_send_buffer", 256 << 20, 0, 1L << 40)
            .describe(
                    4,
                    "The most bytes that a rank keeps of such sends, within a quarter of its heap. Beyond that they wait too.");

    @Override
    public List<Param<?>> params() {
        List<Param<?>> all = new ArrayList<>(List.of(
                EAGER_CREDIT,
                STAGING_PEERS,
                TEAM_CACHE,
                TEAM_CACHE_AGREEMENT,
                TEAM_CACHE_SIZE,
                TEAM_CACHE_EVICTION,
                CLOSE_TIMEOUT,
                FILE_LOCKS,
                LENIENT_LIMIT,
                LENIENT_BUFFER));
        all.addAll(CollectiveParams.ALL);
        return all;
    }
}
