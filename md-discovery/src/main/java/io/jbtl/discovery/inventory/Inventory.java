package io.jbtl.discovery.inventory;

import java.util.List;

/**
 * What UCT offers on one machine, before any parameter is applied. Immutable.
 *
 * @param failures what went wrong outside any one memory domain, such as a component that could not be queried
 */
public record Inventory(String ucxVersion, List<MdInfo> domains, List<String> failures) {
    public Inventory {
        domains = List.copyOf(domains);
        failures = List.copyOf(failures);
    }
}
