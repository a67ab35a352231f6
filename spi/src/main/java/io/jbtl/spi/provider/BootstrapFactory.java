package io.jbtl.spi.provider;

import java.util.Comparator;
import java.util.Optional;
import java.util.ServiceLoader;

/** A way of starting jobs, found by {@link java.util.ServiceLoader}. Any thread may call it. */
public interface BootstrapFactory {
    /** Asks the factories on the path in turn, and returns the bootstrap of the first that started this process. */
    static Optional<Bootstrap> openFirst() {
        return ServiceLoader.load(BootstrapFactory.class).stream()
                .map(ServiceLoader.Provider::get)
                .sorted(Comparator.comparingInt(BootstrapFactory::priority).reversed())
                .flatMap(factory -> factory.open().stream())
                .findFirst();
    }

    /** Returns this factory's place in the order of asking: the highest goes first. */
    int priority();

    /** Returns a bootstrap, which the caller closes, or nothing if this launcher did not start the process. */
    Optional<Bootstrap> open();
}
