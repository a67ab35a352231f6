package io.jbtl.tck.internal;

import io.jbtl.params.Param;
import io.jbtl.params.ParamGroup;
import io.jbtl.spi.provider.Limits;
import java.util.List;

/** The parameters of the in-memory provider. */
public final class MemoryParams implements ParamGroup {
    private static final long MOST_BYTES = 1 << 26;

    public static final Param<Long> EAGER_LIMIT = Param.size(
                    "btl_memory_eager_limit", 8192, Limits.MIN_EAGER_LIMIT, MOST_BYTES)
            .describe(7, "The most bytes of an immediate or claimed send.");

    public static final Param<Long> MAX_SEND_SIZE = Param.size(
                    "btl_memory_max_send_size", 65536, Limits.MIN_EAGER_LIMIT, MOST_BYTES)
            .describe(7, "The most bytes of any send.");

    public static final Param<Integer> CONTEXTS =
            Param.integer("btl_memory_num_contexts", 16, 1, 1 << 15).describe(7, "How many contexts a rank has.");

    public static final Param<Integer> QUEUE_DEPTH = Param.integer("btl_memory_queue_depth", 32, 1, 1 << 16)
            .describe(7, "How many messages may wait on one endpoint.");

    public static final Param<Integer> SEED = Param.integer("btl_memory_seed", 0, Integer.MIN_VALUE, Integer.MAX_VALUE)
            .describe(7, "The seed of all injected faults.");

    public static final Param<Integer> RETRY_PERCENT = Param.integer("btl_memory_retry_percent", 0, 0, 99)
            .describe(7, "The share of sends that meet back-pressure although there is room.");

    public static final Param<Integer> DELAY_PERCENT = Param.integer("btl_memory_delay_percent", 0, 0, 99)
            .describe(7, "The chance that a progress leaves a waiting message, and those behind it, for later.");

    public static final Param<Integer> KILL_RANK = Param.integer("btl_memory_kill_rank", -1, -1, Integer.MAX_VALUE)
            .describe(7, "The rank that dies, or -1 for none.");

    public static final Param<Integer> KILL_WITHIN = Param.integer("btl_memory_kill_within", 1000, 1, Integer.MAX_VALUE)
            .describe(7, "That rank dies after sending a seeded number of messages, from 1 to this.");

    @Override
    public List<Param<?>> params() {
        return List.of(
                EAGER_LIMIT,
                MAX_SEND_SIZE,
                CONTEXTS,
                QUEUE_DEPTH,
                SEED,
                RETRY_PERCENT,
                DELAY_PERCENT,
                KILL_RANK,
                KILL_WITHIN);
    }
}
