package io.jbtl.conn;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Modex;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;

/** One component's modex entries of the peers in use, each fetched when it is first needed. Any thread may call it. */
public final class PeerDirectory<E> {
    private final String component;
    private final BiFunction<Integer, byte[], E> decoder;
    private final Map<Integer, Optional<E>> entries = new ConcurrentHashMap<>();
    private volatile Modex modex = _ -> new byte[0];

    public PeerDirectory(String component, BiFunction<Integer, byte[], E> decoder) {
        this.component = component;
        this.decoder = decoder;
    }

    public void start(Modex modex) {
        this.modex = modex;
    }

    /** Returns nothing for a rank that does not run the component. */
    public Optional<E> find(int rank) {
        return entries.computeIfAbsent(rank, _ -> {
            byte[] bytes = modex.get(rank);
            return bytes.length == 0 ? Optional.empty() : Optional.of(decoder.apply(rank, bytes));
        });
    }

    public E entry(int rank) {
        return find(rank)
                .orElseThrow(() -> new BtlException("rank " + rank + " does not run the " + component + " component"));
    }
}
