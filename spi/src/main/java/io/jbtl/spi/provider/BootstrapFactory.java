package io.jbtl.spi.provider;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/** A way of starting jobs, found by {@link java.util.ServiceLoader}. Any thread may call it. */
public interface BootstrapFactory {
    /** Asks the factories on the path in turn, and returns the bootstrap of the first that started this process. */
    static Optional<Bootstrap> openFirst() {
        List<BootstrapFactory> factories = new ArrayList<>();
        for (BootstrapFactory factory : ServiceLoader.load(BootstrapFactory.class)) {
            int at = 0;
            while (at < factories.size() && factories.get(at).priority() >= factory.priority()) {
                at++;
            }
            factories.add(at, factory);
        }
        for (BootstrapFactory factory : factories) {
            Optional<Bootstrap> bootstrap = factory.open();
            if (bootstrap.isPresent()) {
                return bootstrap;
            }
        }
        return Optional.empty();
    }

    /** Returns this factory's place in the order of asking: the highest goes first. */
    int priority();

    /** Returns a bootstrap, which the caller closes, or nothing if this launcher did not start the process. */
    Optional<Bootstrap> open();
}
