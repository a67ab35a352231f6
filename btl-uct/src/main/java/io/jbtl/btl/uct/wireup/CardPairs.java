package io.jbtl.btl.uct.wireup;

import io.jbtl.btl.uct.ProviderState;
import io.jbtl.btl.uct.UctModule;
import io.jbtl.btl.uct.control.StandingIfaces;
import io.jbtl.btl.uct.modex.Card;
import io.jbtl.btl.uct.modex.UctModexEntry;
import io.jbtl.btl.uct.modex.UctModexEntry.ModuleEntry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The pairs of cards that could join two ranks on one module's transport, and the order in which to try them. */
public final class CardPairs {
    /** One of this rank's cards, and one of the peer's. */
    public record Pair(Card ours, Card theirs) {
        @Override
        public String toString() {
            return ours + " to its " + theirs;
        }
    }

    private final ProviderState shared;
    private final UctModexEntry peer;
    private final String transport;
    private final boolean adapters;
    private final List<Card> ours;
    private final List<Card> theirs;

    CardPairs(ProviderState shared, UctModule module, UctModexEntry peer, ModuleEntry peerModule) {
        this.shared = shared;
        this.peer = peer;
        transport = module.plan().am().name();
        adapters = module.plan().md().isVerbs();
        ours = shared.own().cardsLike(module.modexEntry());
        theirs = peer.cardsLike(peerModule);
    }

    /** Returns whether wire-up must find a pair that works. On tcp the control plane has, as it takes the same interfaces. */
    boolean needProof() {
        return adapters && ours.size() * theirs.size() > 1;
    }

    public List<Card> ours() {
        return ours;
    }

    public List<Card> theirs() {
        return theirs;
    }

    /** Returns the pairs for messages. After the two best cards come those with equal names, since a cluster that has a network for each card cables its nodes alike. Otherwise each end gives up its best card as late as it can. */
    List<Pair> forMessages() {
        List<Pair> pairs = new ArrayList<>();
        for (int worst = 0; worst < Math.max(ours.size(), theirs.size()); worst++) {
            for (int other = worst; other >= 0; other--) {
                addIfLikely(pairs, worst, other);
                if (other != worst) {
                    addIfLikely(pairs, other, worst);
                }
            }
        }
        if (pairs.size() > 2) {
            pairs.subList(1, pairs.size())
                    .sort(Comparator.comparing(pair -> !pair.ours().equals(pair.theirs())));
        }
        return pairs;
    }

    private void addIfLikely(List<Pair> pairs, int own, int other) {
        if (own < ours.size() && other < theirs.size()) {
            Pair pair = new Pair(ours.get(own), theirs.get(other));
            if (ifaces(pair).isPresent()) {
                pairs.add(pair);
            }
        }
    }

    /**
     * Returns the pairs for a further lane to one of the peer's cards. Our adapters that are not {@code taken} come first.
     * On tcp the kernel routes by address, so only the interface that is on the peer's network counts.
     */
    public List<Pair> forLaneTo(Card card, Collection<Card> taken) {
        return ours.stream()
                .map(own -> new Pair(own, card))
                .filter(pair -> ifaces(pair)
                        .filter(found -> adapters || !hasOurAddress(found))
                        .isPresent())
                .sorted(Comparator.comparing((Pair pair) -> adapters && taken.contains(pair.ours()))
                        .thenComparingInt(pair -> -ifaces(pair).orElseThrow().commonPrefixBits()))
                .limit(adapters ? Long.MAX_VALUE : 1)
                .toList();
    }

    /** Such as a bridge for containers, which has the same address on every machine, and leads to none. */
    private boolean hasOurAddress(StandingIfaces.IfacePair pair) {
        return !shared.ifaces()
                        .controlAddress()
                        .location()
                        .sharesNamespacesWith(peer.controlAddress().location())
                && pair.commonPrefixBits() == pair.published().address().device().length * Byte.SIZE;
    }

    private Optional<StandingIfaces.IfacePair> ifaces(Pair pair) {
        return shared.ifaces().pair(transport, pair.ours(), peer.controlAddress(), pair.theirs());
    }
}
