package io.jbtl.tck.memory;

import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** The ranks of one job in this JVM. */
final class MemoryNetwork {
    /** Each rank gets a component of its own from the service loader, so they can meet only here, while they open. */
    private static final Map<String, MemoryNetwork> OPENING = new HashMap<>();

    private final String job;
    private final String address = UUID.randomUUID().toString();
    private final Map<Integer, MemoryRank> hosts = new ConcurrentHashMap<>();

    private MemoryNetwork(String job) {
        this.job = job;
    }

    static MemoryNetwork join(String job, MemoryRank host) {
        synchronized (OPENING) {
            MemoryNetwork network = OPENING.get(job);
            if (network == null || network.hosts.containsKey(host.rank)) {
                network = new MemoryNetwork(job);
                OPENING.put(job, network);
            }
            network.hosts.put(host.rank, host);
            return network;
        }
    }

    /** Lets no more ranks join: the modex is over, or will never be. */
    void seal() {
        synchronized (OPENING) {
            OPENING.remove(job, this);
        }
    }

    byte[] address() {
        return address.getBytes(StandardCharsets.UTF_8);
    }

    MemoryRank host(int rank) {
        return Objects.requireNonNull(hosts.get(rank), "the rank has not joined");
    }
}
