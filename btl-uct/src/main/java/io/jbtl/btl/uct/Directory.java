package io.jbtl.btl.uct;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Modex;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The cards of the peers in use, each fetched when it is first needed. Any thread may call it. */
final class Directory {
    private final Map<Integer, Optional<RankCard>> cards = new ConcurrentHashMap<>();
    private volatile Modex modex = _ -> new byte[0];

    void start(Modex modex) {
        this.modex = modex;
    }

    /** Returns nothing for a rank that does not run this component. */
    Optional<RankCard> find(int rank) {
        return cards.computeIfAbsent(rank, _ -> {
            byte[] bytes = modex.get(rank);
            return bytes.length == 0 ? Optional.empty() : Optional.of(RankCard.decode(rank, bytes));
        });
    }

    RankCard card(int rank) {
        return find(rank).orElseThrow(() -> new BtlException("rank " + rank + " does not run the uct component"));
    }
}
