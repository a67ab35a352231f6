package io.jbtl.spi.provider;

import io.jbtl.params.service.Services;
import io.jbtl.spi.modex.CallingRank;
import io.jbtl.spi.modex.LaunchVariables;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;

/** A way of starting jobs, found by {@link java.util.ServiceLoader}. Any thread may call it. */
public interface BootstrapFactory {
    /**
     * Asks the factories on the path in turn, and returns the bootstrap of the first that started this process. It returns nothing
     * for a job of one rank: a process that no launcher started, a rank's child, or one with {@code JBTL_SIZE=1}.
     *
     * @throws io.jbtl.spi.BtlException if a launcher has started several ranks, and no factory can join them
     */
    static Optional<Bootstrap> openFirst() {
        CallingRank.Rank thread = CallingRank.current();
        if (thread != null) {
            return Optional.of(thread.bootstrap());
        }
        var launch = new LaunchVariables(System.getenv());
        if (launch.isOnItsOwn()) {
            return Optional.empty();
        }
        List<BootstrapFactory> factories = new ArrayList<>();
        for (BootstrapFactory factory : Services.load(
                BootstrapFactory.class,
                ServiceLoader.load(BootstrapFactory.class, Services.loaderFor(BootstrapFactory.class)),
                "io.jbtl.bootstrap.directory.DirectoryBootstrapFactory",
                "io.jbtl.bootstrap.root.RootBootstrapFactory",
                "io.jbtl.bootstrap.pmi.PmiBootstrapFactory",
                "io.jbtl.bootstrap.pmix.PmixBootstrapFactory")) {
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
        launch.refuseIfOneOfMany();
        return Optional.empty();
    }

    /** Returns this factory's place in the order of asking: the highest goes first. */
    int priority();

    /** Returns a bootstrap, which the caller closes, or nothing if this launcher did not start the process. */
    Optional<Bootstrap> open();
}
