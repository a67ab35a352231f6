package io.jbtl.spi.internal;

import io.jbtl.params.NameList;
import io.jbtl.params.Param;
import io.jbtl.params.ParamGroup;
import io.jbtl.params.Params;
import io.jbtl.params.site.TcpPorts;
import java.time.Duration;
import java.util.List;

/** The parameters of the layer itself. */
public final class BaseParams implements ParamGroup {
    private static final Duration LEAST = Duration.ofMillis(1);
    private static final Duration MOST = Duration.ofDays(1);

    public static final Param<NameList> COMPONENTS = Param.names("btl", "any").describe(2, "The components to use.");

    public static final Param<Integer> VERBOSE = Param.integer("btl_base_verbose", 0, 0, 100)
            .describe(8, "What to log: 0 warnings, 10 also modules and peer failures, 20 also each connection.");

    public static final Param<Duration> OPEN_TIMEOUT = Param.duration(
                    "btl_base_open_timeout", Duration.ofMinutes(2), LEAST, MOST)
            .describe(
                    3,
                    "How long opening waits for the other ranks to open. Under jbtl run and PMIx it applies only if you set it.");

    public static final Param<Duration> CLOSE_TIMEOUT = Param.duration(
                    "btl_base_close_timeout", Duration.ofSeconds(30), LEAST, MOST)
            .describe(
                    3,
                    "If you set it, how long closing waits for peers to take the last messages. Otherwise closing warns after this time, and waits for as long as they live.");

    public static final Param<Duration> RELEASE_TIMEOUT = Param.duration(
                    "btl_base_release_timeout", Duration.ofSeconds(10), LEAST, MOST)
            .describe(
                    3,
                    "How long closing a region waits for the holders of its key, before it leaves the memory for progress to free.");

    public static final Param<Duration> IDLE_TIME = Param.duration(
                    "btl_base_idle_time", Duration.ofMillis(2), Duration.ZERO, MOST)
            .describe(5, "How long a wait spins and yields before it sleeps.");

    public static final Param<Boolean> BIASED_GUARD = Param.bool(
                    "btl_base_biased_guard",
                    System.getProperty("java.vm.name", "").endsWith("Server VM"))
            .describe(
                    6,
                    "Whether the check for two threads in a context favours one thread, which relies on HotSpot's safepoints, and so is off on other JVMs. If false, each call takes a compare-and-swap.");

    /** Returns a timeout's value if the user has set it, and otherwise a time that no job outlasts. */
    public static Duration limit(Params params, Param<Duration> timeout) {
        return params.explain(timeout).asked() != null ? params.get(timeout) : Duration.ofDays(100 * 365);
    }

    @Override
    public List<Param<?>> params() {
        return List.of(
                COMPONENTS,
                VERBOSE,
                OPEN_TIMEOUT,
                CLOSE_TIMEOUT,
                RELEASE_TIMEOUT,
                IDLE_TIME,
                BIASED_GUARD,
                TcpPorts.PARAM);
    }
}
