package io.jbtl.btl.uct.rma;

import io.jbtl.discovery.params.BtlFlag;
import io.jbtl.discovery.plan.RdmaPlan;
import io.jbtl.spi.Route;
import io.jbtl.spi.provider.RemoteMemory;
import io.jbtl.uct.UctException;
import io.jbtl.uct.UctRkey;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The lanes of one link, of which it picks the best for each region.
 *
 * @param module the plan of the link's own domain, which says what may be emulated
 * @param route the link's
 * @param striped the first lane together with those on further cards, or null if there can be none
 */
public record LaneChooser(
        RdmaPlan module,
        Route route,
        List<RmaLane> lanes,
        @Nullable StripedLane striped) {
    /** A lane, what the owner offers on it, and the native operations that both ends allow. */
    private record Candidate(RmaLane lane, RegionGrant.Offer offer, int operations) {
        int merit(RegionGrant grant) {
            boolean atomics = (operations & RegionGrant.ATOMICS) != 0;
            return (atomics && !grant.processorAtomics() ? 16 : 0) // Then there is no other way to do them.
                    + 4 * Integer.bitCount(operations & (RegionGrant.PUT | RegionGrant.GET))
                    + (lane.domain.direct() ? 2 : 0)
                    + (atomics ? 1 : 0);
        }
    }

    public RemoteMemory attach(byte[] bytes, long size) {
        if (bytes.length == 0) {
            return new PeerMemory(this, true, null, null);
        }
        RegionGrant grant = RegionGrant.decode(bytes);
        List<Candidate> candidates = lanes.stream()
                .flatMap(lane -> lane.offerIn(grant).stream()
                        .map(offer -> new Candidate(lane, offer, offer.operations() & allowed(lane.domain.rdma()))))
                .filter(candidate -> candidate.operations != 0 && candidate.lane.mayAccess(grant.pid()))
                .sorted(Comparator.comparingInt(candidate -> -candidate.merit(grant)))
                .toList();
        UctException failure = null;
        for (Candidate candidate : candidates) {
            try {
                PeerMemory.Reach reach = reach(candidate, grant.address(), size);
                boolean stripes = striped != null
                        && size >= StripedLane.LEAST_REGION
                        && reach.lane().equals(lanes.getFirst());
                return new PeerMemory(
                        this, grant.processorAtomics(), reach, stripes ? new RegionKeys(grant, reach) : null);
            } catch (UctException e) {
                failure = e;
            }
        }
        if (failure != null) {
            System.getLogger("io.jbtl").log(System.Logger.Level.WARNING, failure.getMessage() + ", so it is emulated");
        }
        return new PeerMemory(this, grant.processorAtomics(), null, null);
    }

    static int allowed(RdmaPlan rdma) {
        return (rdma.has(BtlFlag.PUT) ? RegionGrant.PUT : 0)
                | (rdma.has(BtlFlag.GET) ? RegionGrant.GET : 0)
                | (rdma.has(BtlFlag.ATOMICS) ? RegionGrant.ATOMICS : 0);
    }

    private static PeerMemory.Reach reach(Candidate candidate, long address, long size) {
        RmaDomain domain = candidate.lane.domain;
        byte[] packed = candidate.offer.key();
        UctRkey key = packed.length == 0 ? null : domain.md().unpack(packed);
        long mapped = 0;
        if (domain.direct()) {
            mapped = domain.info().isSelf() ? address : key == null ? 0 : key.ptr(address);
        }
        return new PeerMemory.Reach(candidate.lane, candidate.operations, key, address, mapped, size);
    }
}
