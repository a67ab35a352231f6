package io.jbtl.discovery.inventory;

import java.util.List;

/**
 * The planner's view of a machine. It asks only for what the parameters admit, because opening a tcp iface listens on
 * its device. Asking twice gives the same answer.
 */
public interface UctResources {
    List<String> domainNames();

    /** The domain with its TLs, which may not have been queried yet. */
    MdInfo domain(String name);

    /** The TL with its attributes, or its failure. */
    TlInfo query(String domain, TlInfo tl);

    record Recorded(Inventory inventory) implements UctResources {
        @Override
        public List<String> domainNames() {
            return inventory.domains().stream().map(MdInfo::name).toList();
        }

        @Override
        public MdInfo domain(String name) {
            return inventory.domains().stream()
                    .filter(md -> md.name().equals(name))
                    .findFirst()
                    .orElseThrow();
        }

        @Override
        public TlInfo query(String domain, TlInfo tl) {
            return tl;
        }
    }
}
