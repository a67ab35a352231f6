package io.jbtl.btl.uct.rma;

import io.jbtl.uct.UctException;
import io.jbtl.uct.UctRkey;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys of a peer's region for the further lanes of a link, each unpacked on first use. */
final class RegionKeys {
    private record Key(
            RmaLane lane, int operations, @Nullable UctRkey unpacked) {}

    private final RegionGrant grant;
    private final List<Key> keys = new ArrayList<>();

    /** The reach is through the link's first lane, and owns its key. */
    RegionKeys(RegionGrant grant, PeerMemory.Reach reach) {
        this.grant = grant;
        keys.add(new Key(reach.lane(), reach.operations(), reach.key()));
    }

    boolean allows(RmaLane lane, boolean put) {
        return (keyFor(lane).operations() & (put ? RegionGrant.PUT : RegionGrant.GET)) != 0;
    }

    long rkey(RmaLane lane) {
        UctRkey key = keyFor(lane).unpacked();
        return key == null ? 0 : key.rkey();
    }

    private Key keyFor(RmaLane lane) {
        for (int i = 0; i < keys.size(); i++) {
            if (keys.get(i).lane().equals(lane)) {
                return keys.get(i);
            }
        }
        keys.add(unpack(lane));
        return keys.getLast();
    }

    private Key unpack(RmaLane lane) {
        RegionGrant.Offer offer = lane.offerIn(grant).orElse(null);
        if (offer == null) {
            return new Key(lane, 0, null);
        }
        try {
            UctRkey key = offer.key().length == 0 ? null : lane.domain.md().unpack(offer.key());
            return new Key(lane, offer.operations() & LaneChooser.allowed(lane.domain.rdma()), key);
        } catch (UctException unusable) {
            return new Key(lane, 0, null); // The other lanes carry the region's pieces.
        }
    }

    void close() {
        for (Key key : keys.subList(1, keys.size())) {
            if (key.unpacked() != null) {
                key.unpacked().close();
            }
        }
    }
}
