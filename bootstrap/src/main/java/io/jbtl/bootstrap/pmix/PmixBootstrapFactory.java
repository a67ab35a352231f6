package io.jbtl.bootstrap.pmix;

import io.jbtl.bootstrap.ConnectedBootstrap;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.BootstrapFactory;
import java.util.Optional;

/**
 * Joins the job of {@code mpirun}, {@code srun} or another PMIx launcher, if one started us. Any thread may call it.
 */
public final class PmixBootstrapFactory implements BootstrapFactory {
    @Override
    public int priority() {
        return 10;
    }

    @Override
    public Optional<Bootstrap> open() {
        boolean launched = System.getenv("PMIX_RANK") != null && System.getenv("PMIX_NAMESPACE") != null;
        return launched
                ? ConnectedBootstrap.join(
                        () -> new PmixConnection(new PmixClient(PmixLibrary.load(PmixLibraryFinder.candidates()))))
                : Optional.empty();
    }
}
