package io.jbtl.btl.uct;

import io.jbtl.btl.uct.RankCard.Offer;
import io.jbtl.btl.uct.RankCard.Tl;
import io.jbtl.conn.Gate;
import io.jbtl.conn.Gates;
import io.jbtl.conn.LinkMessage.LaneAddress;
import io.jbtl.discovery.plan.ModulePlan;
import io.jbtl.discovery.plan.Plan;
import io.jbtl.discovery.plan.RdmaPlan;
import io.jbtl.discovery.plan.TlPlan;
import io.jbtl.spi.BtlException;
import io.jbtl.uct.UctEp;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The lanes of one link: the first carries its messages, and after it come the module's RDMA transport if that is
 * another, and the RDMA-only domains that both ranks have.
 */
final class Lanes {
    private final Site site;
    private final int rank;
    private final RankCard peer;
    private final ModulePlan module;
    private final List<Lane.Spec> specs = new ArrayList<>();
    private final List<Lane> lanes = new ArrayList<>();
    private final List<LaneAddress> addresses = new ArrayList<>();
    private String device;

    Lanes(Site site, ModulePlan module, int rank, Offer theirs) {
        this.site = site;
        this.rank = rank;
        this.peer = site.directory().card(rank);
        this.module = module;
        device = module.am().devices().getFirst().name();
        TlPlan rdma = module.rdma().transport();
        boolean shared = rdma != null && rdma.name().equals(module.am().name());
        specs.add(spec(module.name(), module.am(), theirs.am(), shared ? module.rdma() : null));
        if (module.md().isSelf()) {
            return;
        }
        if (rdma != null && !shared) {
            addIfShared(module.name(), rdma, module.rdma(), theirs.rdma());
        }
        for (Plan.Lane lane : site.discovery().plan().lanes()) {
            addIfShared(lane.md().name(), lane.transport(), lane.rdma(), peer.lanes());
        }
    }

    private static Lane.Spec spec(String domain, TlPlan ours, Tl theirs, @Nullable RdmaPlan rdma) {
        boolean toEndpoint = ours.connectsToEndpoint() || theirs.toEndpoint();
        return new Lane.Spec(domain, ours.name(), theirs.domain(), toEndpoint, rdma);
    }

    /** A hello names lanes by their transport, so a link has at most one of each. */
    private void addIfShared(String domain, TlPlan ours, RdmaPlan rdma, List<Tl> theirs) {
        if (specs.stream().noneMatch(spec -> spec.transport().equals(ours.name()))) {
            theirs.stream()
                    .filter(tl -> tl.name().equals(ours.name()))
                    .map(tl -> spec(domain, ours, tl, rdma))
                    .filter(spec -> !ways(spec).isEmpty())
                    .filter(spec -> !spec.toEndpoint() || site.plane().gates().canWireUp(peer.station()))
                    .findFirst()
                    .ifPresent(specs::add);
        }
    }

    private List<Gates.Way> ways(Lane.Spec spec) {
        return site.plane().gates().ways(spec.domain(), spec.transport(), peer.station(), spec.peerDomain());
    }

    /** Opens the lanes, unless it is too early to know which of several devices the peer reaches. */
    boolean tryOpen(Level level) {
        if (lanes.isEmpty()) {
            if (module.am().devices().size() > 1 && site.plane().heardOn(rank).isEmpty()) {
                return false;
            }
            device = deviceFor(specs.getFirst());
            for (Lane.Spec spec : specs) {
                Lane lane = new Lane(level.iface(spec.domain(), spec.transport(), deviceFor(spec)), spec);
                lanes.add(lane);
                addresses.add(lane.address());
            }
        }
        return true;
    }

    private String deviceFor(Lane.Spec spec) {
        return site.plane()
                .heardOn(rank)
                .filter(gate -> gate.md().name().equals(spec.domain()))
                .map(Gate::device)
                .filter(heard -> module.am().devices().stream()
                        .anyMatch(each -> each.name().equals(heard)))
                .or(() -> ways(spec).stream().findFirst().map(way -> way.gate().device()))
                .orElse(device);
    }

    List<LaneAddress> addresses() {
        return List.copyOf(addresses);
    }

    /** Connects each lane that the peer has too, and closes the others. */
    void connect(List<LaneAddress> theirs) {
        for (Lane lane : List.copyOf(lanes)) {
            String transport = lane.spec().transport();
            Optional<LaneAddress> match = theirs.stream()
                    .filter(address -> address.transport().equals(transport))
                    .findFirst();
            if (match.isPresent()) {
                lane.connect(match.get().address());
            } else if (lane.equals(lanes.getFirst())) {
                throw new BtlException("its hello had no address for " + transport);
            } else {
                lanes.remove(lane);
                lane.close();
            }
        }
    }

    /** Returns the endpoint that carries the messages, once it has connected. */
    UctEp messages() {
        return Objects.requireNonNull(lanes.getFirst().ep());
    }

    /** Returns the lanes, that of the messages first. */
    List<Lane> all() {
        return lanes;
    }

    boolean connectsToEndpoint() {
        return specs.stream().anyMatch(Lane.Spec::toEndpoint);
    }

    String device() {
        return device;
    }

    String deviceOf(Lane lane) {
        return deviceFor(lane.spec());
    }

    boolean has(long handle) {
        return lanes.stream().anyMatch(lane -> lane.has(handle));
    }

    void close() {
        lanes.forEach(Lane::close);
        lanes.clear();
    }
}
