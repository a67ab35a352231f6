package io.jbtl.openmpi;

import static io.jbtl.openmpi.OpenMpiChecks.refused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.nio.IntBuffer;
import java.util.List;
import java.util.stream.IntStream;
import mpi.CartComm;
import mpi.CartParms;
import mpi.Comm;
import mpi.Datatype;
import mpi.DistGraphNeighbors;
import mpi.GraphComm;
import mpi.GraphParms;
import mpi.Group;
import mpi.Info;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;
import mpi.ShiftParms;

/** Checks of the calls that a random program does not make, for four ranks. It runs {@link DatatypeChecks} too. */
final class CommunicatorChecks {
    private final Intracomm world = MPI.COMM_WORLD;
    private final int me;
    private final Info hints = new Info();

    private CommunicatorChecks() throws MPIException {
        me = world.getRank();
        hints.set("key", "value");
    }

    public static void main(String[] args) throws MPIException {
        assertThat(MPI.isInitialized()).isFalse();
        assertThat(MPI.InitThread(args, MPI.THREAD_FUNNELED)).isEqualTo(MPI.queryThread());
        assertThat(MPI.isThreadMain()).isTrue();
        MPI.COMM_WORLD.setErrhandler(MPI.ERRORS_RETURN);
        var checks = new CommunicatorChecks();
        environment();
        checks.groups();
        checks.properties();
        checks.infos();
        checks.grids();
        checks.graphs();
        checks.betweenGroups();
        checks.requests();
        checks.spawningIsRefused();
        DatatypeChecks.run();
        assertThat(MPI.isFinalized()).isFalse();
        MPI.Finalize();
        assertThat(MPI.isFinalized()).isTrue();
        System.out.println("passed");
    }

    private static void environment() throws MPIException {
        assertThat(new int[] {MPI.getVersion().getVersion(), MPI.getVersion().getSubVersion()})
                .containsExactly(3, 1);
        assertThat(MPI.getLibVersion()).contains("jbtl");
        assertThat(MPI.getProcessorName()).isNotBlank();
        assertThat(MPI.wtick()).isStrictlyBetween(0.0, 1e-3);
        double start = MPI.wtime();
        MPI.COMM_WORLD.barrier();
        assertThat(MPI.wtime()).isGreaterThan(start);
    }

    private int[] worldRanks(Group group) throws MPIException {
        return Group.translateRanks(group, IntStream.range(0, group.getSize()).toArray(), world.getGroup());
    }

    private void groups() throws MPIException {
        Group all = world.getGroup();
        Group some = all.incl(new int[] {3, 0, 2});
        Group low = all.rangeIncl(new int[][] {{0, 1, 1}});
        assertThat(worldRanks(Group.union(some, low))).containsExactly(3, 0, 2, 1);
        assertThat(worldRanks(Group.intersection(some, low))).containsExactly(0);
        assertThat(worldRanks(Group.difference(some, low))).containsExactly(3, 2);
        assertThat(worldRanks(some.excl(new int[] {1}))).containsExactly(3, 2);
        assertThat(worldRanks(all.rangeExcl(new int[][] {{3, 0, -2}}))).containsExactly(0, 2);
        assertThat(Group.compare(all, Group.union(low, all))).isEqualTo(MPI.IDENT);
        assertThat(Group.compare(all, Group.union(some, low))).isEqualTo(MPI.SIMILAR);
        assertThat(Group.compare(all, some)).isEqualTo(MPI.UNEQUAL);

        int rank = new int[] {1, MPI.UNDEFINED, 2, 0}[me];
        assertThat(some.getRank()).isEqualTo(rank);
        Intracomm made = world.create(some);
        assertThat(made.isNull() ? MPI.UNDEFINED : made.getRank()).isEqualTo(rank);
        if (me < 2) {
            assertThat(world.createGroup(low, 7).getSize()).isEqualTo(2);
        }
        some.free();
        assertThat(some.isNull()).isTrue();
    }

    private void properties() throws MPIException {
        int key = Comm.createKeyval();
        int[] keyOfRankZero = {key};
        world.bcast(keyOfRankZero, 1, MPI.INT, 0);
        assertThat(key).isEqualTo(keyOfRankZero[0]);
        Comm comm = world.dup();
        comm.setName("mine");
        comm.setAttr(key, "attribute");
        comm.setInfo(hints);
        assertThat(comm.getName()).isEqualTo("mine");
        assertThat(comm.getInfo().get("key")).isEqualTo("value");
        assertThat(comm.getErrhandler()).isSameAs(MPI.ERRORS_RETURN);
        assertThat(comm.getAttr(MPI.UNIVERSE_SIZE)).isEqualTo(4);
        Comm copy = comm.dup();
        comm.deleteAttr(key);
        assertThat(comm.getAttr(key)).isNull();
        assertThat(copy.getAttr(key)).isEqualTo("attribute");
        Comm.freeKeyval(key);
        refused(MPI.ERR_KEYVAL, "freed", () -> comm.setAttr(key, ""));
        assertThatCode(() -> comm.callErrhandler(MPI.ERR_OTHER))
                .as("under ERRORS_RETURN")
                .doesNotThrowAnyException();
        checkCopies(comm, comm.clone(), comm.iDup(), comm.dupWithInfo(hints));
        checkCopies(world, world.clone(), world.iDup(), world.dupWithInfo(hints));
        copy.disconnect();
        assertThat(copy.isNull()).isTrue();
    }

    private static void checkCopies(Comm original, Comm clone, Comm started, Comm withHints) throws MPIException {
        started.getRequest().waitFor();
        assertThat(withHints.getInfo().get("key")).isEqualTo("value");
        for (Comm copy : List.of(clone, started, withHints)) {
            assertThat(copy).hasSameClassAs(original);
            assertThat(Comm.compare(original, copy)).isEqualTo(MPI.CONGRUENT);
            assertThat(copy.getTopology()).isEqualTo(original.getTopology());
            copy.barrier();
            copy.free();
        }
    }

    private void infos() throws MPIException {
        Info copy = hints.clone();
        copy.set("other", "1");
        Info second = copy.dup();
        copy.delete("key");
        assertThat(new int[] {hints.size(), second.size(), copy.size()}).containsExactly(1, 2, 1);
        assertThat(copy.getKey(0)).isEqualTo("other");
        copy.free();
        assertThat(copy.isNull()).isTrue();
    }

    private void grids() throws MPIException {
        int[] dims = {0, 0};
        CartComm.createDims(4, dims);
        CartComm grid = world.createCart(dims, new boolean[] {true, false}, false);
        assertThat(grid.getTopology()).isEqualTo(MPI.CART);
        CartParms parms = grid.getTopo();
        assertThat(new int[] {parms.getDimCount(), parms.getDim(1), parms.getCoord(0), parms.getCoord(1)})
                .containsExactly(2, 2, me / 2, me % 2);
        assertThat(new boolean[] {parms.getPeriod(0), parms.getPeriod(1)}).containsExactly(true, false);
        assertThat(grid.getCoords(2)).containsExactly(1, 0);
        assertThat(grid.getRank(new int[] {-1, 1})).isEqualTo(3);
        ShiftParms shift = grid.shift(1, 1);
        assertThat(shift.getRankSource()).isEqualTo(me % 2 == 1 ? me - 1 : MPI.PROC_NULL);
        assertThat(shift.getRankDest()).isEqualTo(me % 2 == 0 ? me + 1 : MPI.PROC_NULL);
        assertThat(worldRanks(grid.sub(new boolean[] {true, false}).getGroup())).containsExactly(me % 2, me % 2 + 2);
        assertThat(grid.map(new int[] {3}, new boolean[1])).isEqualTo(me < 3 ? me : MPI.UNDEFINED);
        checkCopies(grid, grid.dup().clone(), grid.iDup(), grid.dupWithInfo(hints));
    }

    private void graphs() throws MPIException {
        GraphComm star = world.createGraph(new int[] {3, 4, 5, 6}, new int[] {1, 2, 3, 0, 0, 0}, false);
        assertThat(star.getTopology()).isEqualTo(MPI.GRAPH);
        GraphParms parms = star.getDims();
        assertThat(new int[] {parms.getIndexCount(), parms.getIndex(2), parms.getEdgeCount(), parms.getEdge(1)})
                .containsExactly(4, 5, 6, 2);
        assertThat(star.getNeighbors(0)).containsExactly(1, 2, 3);
        assertThat(star.map(new int[] {1, 2}, new int[] {1, 0})).isEqualTo(me < 2 ? me : MPI.UNDEFINED);
        checkCopies(star, star.clone(), star.iDup(), star.dupWithInfo(hints));

        int[] next = {(me + 1) % 4};
        int[] previous = {(me + 3) % 4};
        DistGraphNeighbors plain = world.createDistGraph(new int[] {me}, new int[] {1}, next, hints, false)
                .getDistGraphNeighbors();
        assertThat(new int[] {plain.getInDegree(), plain.getOutDegree(), plain.getSource(0), plain.getDestination(0)})
                .containsExactly(1, 1, previous[0], next[0]);
        DistGraphNeighbors weighted = world.createDistGraphAdjacent(
                        previous, previous, next, new int[] {me}, hints, false)
                .getDistGraphNeighbors();
        assertThat(weighted.getDestinationWeight(0)).isEqualTo(me);
        assertThat(new boolean[] {plain.isWeighted(), weighted.isWeighted()}).containsExactly(false, true);
    }

    /** The even ranks are one group, and the odd ranks the other. */
    private void betweenGroups() throws MPIException {
        int remote = 1 - me % 2;
        Intercomm inter = world.createIntercomm(world.split(me % 2, 0), 0, remote, 1);
        assertThat(new boolean[] {inter.isInter(), world.isInter()}).containsExactly(true, false);
        assertThat(inter.getRemoteSize()).isEqualTo(2);
        assertThat(worldRanks(inter.getRemoteGroup())).containsExactly(remote, remote + 2);
        checkCopies(inter, inter.clone(), inter.iDup(), inter.dupWithInfo(hints));

        int[] mine = {10 * me, 10 * me + 1};
        int[] ones = {1, 1};
        int[] swapped = {1, 0};
        int first = 10 * remote + me / 2;
        int[] got = new int[2];
        inter.dup().allToAll(mine, 1, MPI.INT, got, 1, MPI.INT);
        assertThat(got).containsExactly(first, first + 20);
        inter.allToAllv(mine, ones, new int[] {0, 1}, MPI.INT, got, ones, swapped, MPI.INT);
        assertThat(got).containsExactly(first + 20, first);
        Datatype[] types = {MPI.INT, Datatype.createContiguous(1, MPI.INT)};
        inter.allToAllw(mine, ones, new int[] {0, 4}, types, got, ones, new int[] {0, 4}, types);
        assertThat(got).containsExactly(first, first + 20);
        inter.allGatherv(mine, 1, MPI.INT, got, ones, swapped, MPI.INT);
        assertThat(got).containsExactly(10 * remote + 20, 10 * remote);

        int root = me == 2 ? MPI.ROOT : me == 0 ? MPI.PROC_NULL : 1;
        got = new int[2];
        inter.gather(mine, 1, MPI.INT, got, 1, MPI.INT, root);
        assertThat(got).isEqualTo(me == 2 ? new int[] {10, 30} : new int[2]);
        inter.gatherv(mine, 1, MPI.INT, got, ones, swapped, MPI.INT, root);
        assertThat(got).isEqualTo(me == 2 ? new int[] {30, 10} : new int[2]);
        inter.scatterv(mine, ones, swapped, MPI.INT, got, 1, MPI.INT, root);
        assertThat(got[0]).isEqualTo(new int[] {0, 21, 30, 20}[me]);
    }

    private void requests() throws MPIException {
        Request send = world.isSend(IntBuffer.wrap(new int[] {me}), 1, MPI.INT, me ^ 1, 2);
        assertThat(send.test()).as("a synchronous send before its receive").isFalse();
        assertThat(world.iProbe(MPI.ANY_SOURCE, 3)).isNull();
        // A send that is freed still arrives.
        send.free();
        assertThat(send.isNull()).isTrue();
        world.barrier();
        IntBuffer got = MPI.newIntBuffer(1);
        Prequest receive = world.recvInit(got, 1, MPI.INT, me ^ 1, 2);
        receive.start();
        assertThat(receive.waitStatus().getError()).isEqualTo(MPI.SUCCESS);
        assertThat(got.get(0)).isEqualTo(me ^ 1);
        assertThat(receive.isNull()).isFalse();
        receive.free();
        assertThat(receive.isNull()).isTrue();

        var message = new Message();
        message.mProbe(MPI.PROC_NULL, 0, world);
        assertThat(new boolean[] {message.isNull(), message.isNoProc()}).containsExactly(false, true);
        assertThat(message.mRecv(got, 1, MPI.INT).getSource()).isEqualTo(MPI.PROC_NULL);
        assertThat(message.isNull()).isTrue();
    }

    private void spawningIsRefused() throws MPIException {
        assertThat(Intercomm.getParent().isNull()).isTrue();
        for (OpenMpiChecks.Call call : List.<OpenMpiChecks.Call>of(
                () -> world.spawn("program", null, 1, hints, 0, null),
                () -> world.spawnMultiple(null, null, null, null, 0, null))) {
            refused(MPI.ERR_UNSUPPORTED_OPERATION, "not supported", call);
        }
    }
}
