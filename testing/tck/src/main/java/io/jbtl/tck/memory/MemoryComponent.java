package io.jbtl.tck.memory;

import io.jbtl.params.Params;
import io.jbtl.spi.provider.Component;
import io.jbtl.spi.provider.Job;
import io.jbtl.spi.provider.Provider;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The component {@code memory}, for tests: it reaches the ranks of its job that run in this JVM, and loses to every
 * other module. The parameters {@code btl_memory_*} set its limits, and inject back-pressure, delay and failure from a
 * seed. It starts no thread, so a job that one thread steps runs the same way each time.
 *
 * <p>Any thread may call it.
 */
public final class MemoryComponent implements Component {
    private final Map<Integer, MemoryRank> hosts = new ConcurrentHashMap<>();

    @Override
    public String name() {
        return "memory";
    }

    @Override
    public Provider discover(Params params, Job job) {
        MemoryRank host = new MemoryRank(job.rank(), params);
        hosts.put(job.rank(), host);
        return new MemoryProvider(host, MemoryNetwork.join(job.id(), host));
    }

    /**
     * Kills a rank of the job that last opened with this object. Its peers get what it had sent, and then its failure.
     * Its own progress throws from now on, and it can still be closed.
     */
    public void kill(int rank) {
        MemoryRank host = hosts.get(rank);
        if (host == null) {
            throw new IllegalArgumentException(
                    "rank " + rank + " did not open with this object: pass it to LocalJob.component first");
        }
        host.kill();
    }

    /** Kills every rank that opened with this object, which ends any wait that they are in. */
    public void killAll() {
        hosts.values().forEach(MemoryRank::kill);
    }
}
