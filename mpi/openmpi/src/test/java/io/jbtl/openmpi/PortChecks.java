package io.jbtl.openmpi;

import static io.jbtl.openmpi.OpenMpiChecks.refused;
import static org.assertj.core.api.Assertions.assertThat;

import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;

/** The part of {@link OpenMpiChecks} that concerns ports and names. */
final class PortChecks {
    private PortChecks() {}

    /** Ranks 1 and 2 serve, with rank 1 as their root on a port of rank 2, and ranks 0 and 3 each connect alone. */
    static void serveTwoClients() throws MPIException {
        Intracomm world = MPI.COMM_WORLD;
        int me = world.getRank();
        boolean serves = me == 1 || me == 2;
        Intracomm group = world.split(serves ? 1 : me, me);
        refused(MPI.ERR_NAME, "ocean", () -> Intracomm.lookupName("ocean"));
        refused(MPI.ERR_PORT, "nowhere", () -> group.connect("nowhere", 0));
        world.barrier();
        String port = me == 2 ? Intracomm.openPort() : "";
        if (me == 2) {
            Intracomm.publishName("ocean", port);
        }
        world.barrier();
        refused(MPI.ERR_SERVICE, "ocean", () -> Intracomm.publishName("ocean", "another"));
        String found = Intracomm.lookupName("ocean");
        int clients = 0;
        for (int i = 0; i < (serves ? 2 : 1); i++) {
            Intercomm inter = serves ? group.accept(found, 0) : group.connect(found, 0);
            clients += sumOfOthers(inter, me, serves);
        }
        assertThat(clients).isEqualTo(3);
        world.barrier();
        if (me == 0) {
            // The port most likely closes while this waits at it.
            refused(MPI.ERR_PORT, found, () -> group.connect(found, 0));
        } else if (me == 2) {
            for (double start = MPI.wtime(); MPI.wtime() - start < 0.1; ) {
                var _ = world.iProbe(0, 99);
            }
            Intracomm.unpublishName("ocean", port);
            Intracomm.closePort(port);
        }
        world.barrier();
        refused(MPI.ERR_NAME, "ocean", () -> Intracomm.lookupName("ocean"));
        refused(MPI.ERR_PORT, found, () -> group.connect(found, 0));
    }

    /** The client starts its duplicate only after a message that a server sends after starting its own. */
    private static int sumOfOthers(Intercomm inter, int me, boolean serves) throws MPIException {
        int[] sum = {0};
        if (!serves) {
            inter.recv(sum, 0, MPI.INT, 0, 0);
        }
        Intercomm copy = inter.iDup();
        if (serves && inter.getRank() == 0) {
            inter.send(sum, 0, MPI.INT, 0, 0);
        }
        Request.waitAll(new Request[] {copy.getRequest()});
        copy.allReduce(new int[] {me}, sum, 1, MPI.INT, MPI.SUM);
        copy.free();
        inter.disconnect();
        return sum[0];
    }
}
