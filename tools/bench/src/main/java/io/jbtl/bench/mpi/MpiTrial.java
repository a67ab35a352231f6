package io.jbtl.bench.mpi;

import io.jbtl.bench.harness.Trial;
import io.jbtl.mpi.Team;
import io.jbtl.spi.Route;

/** What the trials of the MPI level share. */
abstract class MpiTrial implements Trial {
    static final int DATA = 1;

    final MpiSession session;
    final Team world;

    MpiTrial(MpiSession session) {
        this.session = session;
        this.world = session.world;
    }

    @Override
    public final Route route() {
        return session.route();
    }
}
