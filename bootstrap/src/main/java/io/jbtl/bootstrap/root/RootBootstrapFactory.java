package io.jbtl.bootstrap.root;

import io.jbtl.bootstrap.ConnectedBootstrap;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.BootstrapFactory;
import java.util.Optional;

/** Joins the job that meets at {@code JBTL_ROOT}, if that is set. Any thread may call it. */
public final class RootBootstrapFactory implements BootstrapFactory {
    /** Above the launchers, since the user has asked for it. */
    @Override
    public int priority() {
        return 15;
    }

    @Override
    public Optional<Bootstrap> open() {
        return System.getenv().getOrDefault("JBTL_ROOT", "").isEmpty()
                ? Optional.empty()
                : ConnectedBootstrap.join(() -> new RootConnection(
                        RootSettings.of(System.getenv()),
                        ConnectedBootstrap.openTimeout(),
                        Runtime.getRuntime()::halt));
    }
}
