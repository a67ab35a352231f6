package io.jbtl.integration.onesided;

import static io.jbtl.integration.onesided.OneSidedPath.Way.DIRECT;
import static io.jbtl.integration.onesided.OneSidedPath.Way.EMULATED;
import static io.jbtl.integration.onesided.OneSidedPath.Way.NATIVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import io.jbtl.spi.Region;
import java.lang.foreign.Arena;
import java.util.Locale;

/** Each way of reaching a region on one machine, and the path that each kind of operation must then take. */
enum OneSidedPath {
    SELF("self", DIRECT, DIRECT, DIRECT, "memory_domains=posix"),
    SELF_EMULATED("self", EMULATED, EMULATED, EMULATED, "memory_domains=posix", "self_flags=" + OneSidedPath.ONLY_AM),
    POSIX("posix", DIRECT, DIRECT, DIRECT, "memory_domains=posix"),
    POSIX_THROUGH_UCT("posix", NATIVE, NATIVE, NATIVE, "memory_domains=posix", "rings=false"),
    POSIX_EMULATED("posix", EMULATED, EMULATED, EMULATED, "memory_domains=posix", "flags=" + OneSidedPath.ONLY_AM),
    POSIX_REGISTERED("posix", EMULATED, EMULATED, EMULATED, "memory_domains=posix", "ring_size=1k"),
    POSIX_WITH_DEVICE_ATOMICS(
            "posix",
            DIRECT,
            DIRECT,
            NATIVE,
            "memory_domains=posix",
            "posix_flags=send,put,get,atomics,fetching-atomics",
            "posix_atomic_flags=add,and,or,xor,swap,compare-and-swap"),
    SYSV("sysv", DIRECT, DIRECT, DIRECT, "memory_domains=sysv"),
    SYSV_THROUGH_UCT("sysv", NATIVE, NATIVE, NATIVE, "memory_domains=sysv", "rings=false"),
    SYSV_EMULATED(
            "sysv",
            EMULATED,
            EMULATED,
            EMULATED,
            "memory_domains=sysv",
            "rings=false",
            "flags=" + OneSidedPath.ONLY_AM),
    CMA_BESIDE_POSIX_REGISTERED("cma", NATIVE, NATIVE, EMULATED, "memory_domains=posix,cma"),
    CMA_BESIDE_TCP("cma", NATIVE, NATIVE, EMULATED, "memory_domains=tcp,cma"),
    CMA_GET_MASKED(
            "cma",
            NATIVE,
            EMULATED,
            EMULATED,
            "memory_domains=tcp,cma",
            "cma_flags=put",
            "tcp_flags=" + OneSidedPath.ONLY_AM),
    TCP("tcp", NATIVE, EMULATED, EMULATED, "memory_domains=tcp"),
    TCP_WIRED_UP("tcp", NATIVE, EMULATED, EMULATED, "memory_domains=tcp", "tcp_connect_mode=endpoint"),
    TCP_EMULATED("tcp", EMULATED, EMULATED, EMULATED, "memory_domains=tcp", "flags=" + OneSidedPath.ONLY_AM),
    /** Not UCT: the provider of the kit, which has only messages. */
    MEMORY("memory", EMULATED, EMULATED, EMULATED);

    static final String ONLY_AM = "send,put-am,get-am,atomic-am";

    enum Way {
        DIRECT,
        NATIVE,
        EMULATED;

        String counter() {
            return "rma_" + name().toLowerCase(Locale.ROOT);
        }

        /** Checks that what {@code operations} does goes this way, and no other. */
        void carries(OneSidedRank party, Runnable operations) {
            long[] before = new long[values().length];
            int index = 0;
            for (Way way : values()) {
                before[index++] = party.count(way.counter());
            }
            operations.run();
            index = 0;
            for (Way way : values()) {
                assertThat(party.count(way.counter()) > before[index++])
                        .as("whether any went %s, when all should go %s", way, this)
                        .isEqualTo(way == this);
            }
        }
    }

    final String domain;
    final Way put;
    final Way get;
    final Way atomics;

    @SuppressWarnings("ImmutableEnumChecker") // Nothing writes to it.
    private final String[] settings;

    OneSidedPath(String domain, Way put, Way get, Way atomics, String... settings) {
        this.domain = domain;
        this.put = put;
        this.get = get;
        this.atomics = atomics;
        this.settings = settings;
    }

    Btl open(Params.Builder params) {
        params.set("btl", "uct");
        for (String setting : settings) {
            String[] parts = setting.split("=", 2);
            params.set("btl_uct_" + parts[0], parts[1]);
        }
        return Btl.builder().params(params.build()).open();
    }

    OneSidedRank party(Btl btl) {
        return new OneSidedRank(btl, domain.equals("self") ? btl.rank() : 1 - btl.rank());
    }

    Region region(Context context, long size) {
        if (name().endsWith("_REGISTERED")) {
            Arena arena = Arena.ofShared();
            return context.register(arena.allocate(size, Long.BYTES), arena);
        }
        return context.allocate(size);
    }
}
