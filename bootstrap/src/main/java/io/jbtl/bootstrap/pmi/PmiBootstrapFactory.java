package io.jbtl.bootstrap.pmi;

import io.jbtl.bootstrap.ConnectedBootstrap;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.BootstrapFactory;
import java.util.Optional;

/** Joins the job of a launcher that offers PMI, if one started us. Any thread may call it. */
public final class PmiBootstrapFactory implements BootstrapFactory {
    /** Above PMIx, because MPICH's launcher starts its daemons with {@code srun}, whose variables the ranks then inherit. */
    @Override
    public int priority() {
        return 12;
    }

    @Override
    public Optional<Bootstrap> open() {
        // Open MPI's launcher does the same, and only it sets this variable.
        boolean launched = System.getenv("OMPI_COMM_WORLD_NODE_RANK") == null
                && (System.getenv("PMI_FD") != null || System.getenv("PMI_PORT") != null);
        return launched
                ? ConnectedBootstrap.join(() -> new PmiConnection(System.getenv(), ConnectedBootstrap.openTimeout()))
                : Optional.empty();
    }
}
