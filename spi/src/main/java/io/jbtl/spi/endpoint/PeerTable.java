package io.jbtl.spi.endpoint;

import io.jbtl.spi.PeerException;
import io.jbtl.spi.progress.ContextEngine;
import io.jbtl.spi.provider.Job;
import io.jbtl.spi.provider.Peer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jdk.jfr.FlightRecorder;

/** Makes a context's endpoints on first use, and remembers which ranks have failed. */
public final class PeerTable {
    private final ContextEngine context;
    private final ModuleSelector modules;
    private final Job job;
    private final EndpointTable table = new EndpointTable();
    private final Map<Integer, PeerException> failed = new HashMap<>();

    public PeerTable(ContextEngine context, ModuleSelector modules, Job job) {
        this.context = context;
        this.modules = modules;
        this.job = job;
    }

    /** Returns the endpoint to the context of {@code rank} that ours maps to, connecting or connected. */
    public EndpointEngine mapped(int rank, int level) {
        long key = EndpointTable.key(rank, EndpointTable.MAPPED, level);
        EndpointEngine endpoint = table.get(key);
        if (endpoint == null) {
            endpoint = exact(new Peer(rank, context.index % modules.contextsOf(rank), level));
            endpoint.connect();
            table.alias(key, endpoint);
        }
        return endpoint;
    }

    /** Returns the endpoint to {@code peer}, which connects when it is first used. */
    public EndpointEngine exact(Peer peer) {
        long key = EndpointTable.key(peer.rank(), peer.context(), peer.level());
        EndpointEngine endpoint = table.get(key);
        if (endpoint == null) {
            endpoint = new EndpointEngine(context, peer);
            table.add(key, endpoint);
            PeerException failure = failed.get(peer.rank());
            if (failure != null) {
                endpoint.end(failure);
            }
        }
        return endpoint;
    }

    public List<EndpointEngine> all() {
        return table.all();
    }

    /** Ends every endpoint to {@code rank}, and returns false if it had failed already. */
    public boolean fail(int rank, String reason) {
        if (failed.containsKey(rank)) {
            return false;
        }
        PeerException failure = PeerException.failed(rank, reason);
        failed.put(rank, failure);
        for (EndpointEngine endpoint : List.copyOf(table.all())) {
            if (endpoint.rank() == rank) {
                endpoint.end(failure);
            }
        }
        context.completions.peerFailed(failure);
        job.trace(10, () -> "rank " + rank + " failed: " + reason);
        if (FlightRecorder.isInitialized()) { // Loading an event class would start the recorder's machinery.
            new PeerFailureEvent(job.rank(), rank, reason).commit();
        }
        return true;
    }
}
