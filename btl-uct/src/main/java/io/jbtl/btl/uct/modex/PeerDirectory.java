package io.jbtl.btl.uct.modex;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Modex;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The modex entries of the peers in use, each fetched when it is first needed. Any thread may call it. */
public final class PeerDirectory {
    private final Map<Integer, Optional<UctModexEntry>> entries = new ConcurrentHashMap<>();
    private volatile Modex modex = _ -> new byte[0];

    public void start(Modex modex) {
        this.modex = modex;
    }

    /** Returns nothing for a rank that does not run this component. */
    public Optional<UctModexEntry> find(int rank) {
        return entries.computeIfAbsent(rank, _ -> {
            byte[] bytes = modex.get(rank);
            return bytes.length == 0 ? Optional.empty() : Optional.of(UctModexEntry.decode(rank, bytes));
        });
    }

    public UctModexEntry entry(int rank) {
        return find(rank).orElseThrow(() -> new BtlException("rank " + rank + " does not run the uct component"));
    }
}
