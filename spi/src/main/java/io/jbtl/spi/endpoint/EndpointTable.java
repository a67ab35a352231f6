package io.jbtl.spi.endpoint;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A context's endpoints. A look-up allocates nothing, and memory grows with the peers in use, not with the job. */
final class EndpointTable {
    /** The context of a key that stands for whichever context of the peer ours maps to. */
    static final int MAPPED = -1;

    private final List<EndpointEngine> all = new ArrayList<>();
    private long[] keys = new long[16];
    private @Nullable EndpointEngine[] values = new EndpointEngine[16];
    private int used;

    public static long key(int rank, int context, int level) {
        return (long) rank << 32 | (long) (context + 1) << 8 | (level + 1);
    }

    public @Nullable EndpointEngine get(long key) {
        return values[slotOf(key)];
    }

    public void add(long key, EndpointEngine endpoint) {
        all.add(endpoint);
        alias(key, endpoint);
    }

    /** Adds another key for an endpoint. */
    void alias(long key, EndpointEngine endpoint) {
        if (++used * 2 > keys.length) {
            grow();
        }
        put(key, endpoint);
    }

    /** Returns each endpoint once. Handlers may add to the list, so walk it by index. */
    public List<EndpointEngine> all() {
        return all;
    }

    private void put(long key, EndpointEngine endpoint) {
        int slot = slotOf(key);
        keys[slot] = key;
        values[slot] = endpoint;
    }

    private int slotOf(long key) {
        int mask = keys.length - 1;
        int slot = (int) (((key ^ (key >>> 32)) * 0x9E3779B97F4A7C15L) >>> 40) & mask;
        while (values[slot] != null && keys[slot] != key) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private void grow() {
        long[] oldKeys = keys;
        @Nullable EndpointEngine[] oldValues = values;
        keys = new long[oldKeys.length * 2];
        values = new EndpointEngine[oldKeys.length * 2];
        for (int i = 0; i < oldKeys.length; i++) {
            EndpointEngine endpoint = oldValues[i];
            if (endpoint != null) {
                put(oldKeys[i], endpoint);
            }
        }
    }
}
