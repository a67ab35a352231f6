package mpi;

import static mpi.Collective.EXSCAN;
import static mpi.Collective.SCAN;

import io.jbtl.mpi.CartesianTopology;
import io.jbtl.mpi.DistributedGraphTopology;
import io.jbtl.mpi.GraphTopology;
import io.jbtl.mpi.Intercommunicator;
import io.jbtl.mpi.Ports;
import io.jbtl.mpi.Team;
import java.nio.Buffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A communicator of one group. It has the rules of {@link Comm}. Calls that make a communicator are collective, and never reorder ranks. */
public class Intracomm extends Comm {
    Intracomm(RankSession session, String name) {
        super(session, name);
    }

    @Override
    Comm blank() {
        return new Intracomm(session, "");
    }

    private Intracomm child(@Nullable Team made) {
        return derive(new Intracomm(session, ""), made);
    }

    private GraphComm distributedGraph(DistributedGraphTopology graph, boolean weighted) {
        return derive(
                new GraphComm(session, new DistGraphNeighbors(graph, team().rank(), weighted)),
                team().withTopology(graph));
    }

    private Intercomm joined(@Nullable Intercommunicator made, String port) {
        return derive(
                new Intercomm(session),
                present(
                        made,
                        MPI.ERR_PORT,
                        port,
                        "is not an open port, or not one that the root of the accept has opened"));
    }

    private static <T> T present(@Nullable T found, int errorClass, String name, String otherwise) {
        require(found != null, errorClass, name, otherwise);
        return Objects.requireNonNull(found);
    }

    private static void require(boolean met, int errorClass, String name, String otherwise) {
        if (!met) {
            throw new ErrorClassException(errorClass, "'" + name + "' " + otherwise);
        }
    }

    private static Ports ports() {
        return RankSession.calling().core().ports();
    }

    private static MPIException unsupported(String call) {
        return Errors.THROWN.raise(
                call,
                new ErrorClassException(
                        MPI.ERR_UNSUPPORTED_OPERATION,
                        "starting further ranks is not supported: start all together, and join groups with createIntercomm or connect"));
    }

    @Override
    public Intracomm clone() {
        return (Intracomm) super.clone();
    }

    @Override
    public Intracomm dup() throws MPIException {
        return (Intracomm) super.dup();
    }

    @Override
    public Intracomm iDup() throws MPIException {
        return (Intracomm) super.iDup();
    }

    @Override
    public Intracomm dupWithInfo(Info info) throws MPIException {
        return (Intracomm) super.dupWithInfo(info);
    }

    /** Makes a communicator for each colour, ordered by key. It is null for {@link MPI#UNDEFINED}. */
    public final Intracomm split(int colour, int key) throws MPIException {
        return errors.call("split", () -> {
            if (colour < 0 && colour != MPI.UNDEFINED) {
                throw new ErrorClassException(
                        MPI.ERR_ARG, "colour " + colour + " is neither 0 or more nor MPI.UNDEFINED");
            }
            return child(team().split(Math.max(colour, Team.NO_COLOR), key));
        });
    }

    /** Makes a communicator for each node, of the members that give {@link #TYPE_SHARED}. It is null for {@link MPI#UNDEFINED}. */
    public final Intracomm splitType(int splitType, int key, Info info) throws MPIException {
        return errors.call("splitType", () -> {
            if (splitType != TYPE_SHARED && splitType != MPI.UNDEFINED) {
                throw new ErrorClassException(
                        MPI.ERR_ARG, "splitType " + splitType + " is neither TYPE_SHARED nor MPI.UNDEFINED");
            }
            try (Team node = team().splitByNode(0)) {
                return child(node.split(splitType == TYPE_SHARED ? 0 : Team.NO_COLOR, key));
            }
        });
    }

    /** Makes a communicator of a group. It is null on the other ranks. */
    public final Intracomm create(Group group) throws MPIException {
        return errors.call("create", () -> child(team().create(Group.membersOf(group))));
    }

    /** Does a {@link #create} that only the group's members call. */
    public final Intracomm createGroup(Group group, int tag) throws MPIException {
        return create(group);
    }

    /** Arranges the first ranks on a grid. The result is null on the others. */
    public final CartComm createCart(int[] dims, boolean[] periods, boolean reorder) throws MPIException {
        return errors.call(
                "createCart",
                () -> derive(new CartComm(session), team().withTopology(new CartesianTopology(dims, periods))));
    }

    /** Arranges the first ranks as a graph. The result is null on the others. */
    public final GraphComm createGraph(int[] index, int[] edges, boolean reorder) throws MPIException {
        return errors.call(
                "createGraph",
                () -> derive(new GraphComm(session, null), team().withTopology(new GraphTopology(index, edges))));
    }

    /** Arranges the ranks as a graph, of which any rank may give any edges. */
    public final GraphComm createDistGraph(
            int[] sources, int[] degrees, int[] destinations, int[] weights, Info info, boolean reorder)
            throws MPIException {
        return errors.call(
                "createDistGraph",
                () -> distributedGraph(
                        DistributedGraphTopology.gather(team(), sources, degrees, destinations, weights), true));
    }

    /** Does the same with no weights. */
    public final GraphComm createDistGraph(int[] sources, int[] degrees, int[] destinations, Info info, boolean reorder)
            throws MPIException {
        return errors.call(
                "createDistGraph",
                () -> distributedGraph(
                        DistributedGraphTopology.gather(
                                team(), sources, degrees, destinations, new int[destinations.length]),
                        false));
    }

    /** Arranges the ranks as a graph, of which each rank gives its own edges. */
    public final GraphComm createDistGraphAdjacent(
            int[] sources, int[] sourceWeights, int[] destinations, int[] destWeights, Info info, boolean reorder)
            throws MPIException {
        return errors.call(
                "createDistGraphAdjacent",
                () -> distributedGraph(
                        new DistributedGraphTopology(
                                team().size(), team().rank(), sources, sourceWeights, destinations, destWeights),
                        true));
    }

    /** Does the same with no weights. */
    public final GraphComm createDistGraphAdjacent(int[] sources, int[] destinations, Info info, boolean reorder)
            throws MPIException {
        return errors.call(
                "createDistGraphAdjacent",
                () -> distributedGraph(
                        new DistributedGraphTopology(team().size(), team().rank(), sources, destinations), false));
    }

    /** Combines the items of the members up to and including this one. */
    public final void scan(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        run("scan", SCAN, in.of(sendbuf, count, type), out.of(recvbuf, count, type), op, 0);
    }

    /** Starts the {@code scan} that has these arguments. */
    public final Request iScan(@Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        return start("iScan", SCAN, in.of(sendbuf, count, type), out.of(recvbuf, count, type), op, 0);
    }

    /** Does the same in place: one buffer holds the input, and then the result. */
    public final void scan(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        run("scan", SCAN, in.of(buf, count, type), null, op, 0);
    }

    /** Starts the {@code scan} that has these arguments. */
    public final Request iScan(@Nullable Buffer buf, int count, Datatype type, Op op) throws MPIException {
        return start("iScan", SCAN, in.of(buf, count, type), null, op, 0);
    }

    /** Combines the items of the members before this one. */
    public final void exScan(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        run("exScan", EXSCAN, in.of(sendbuf, count, type), out.of(recvbuf, count, type), op, 0);
    }

    /** Starts the {@code exScan} that has these arguments. */
    public final Request iExScan(@Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        return start("iExScan", EXSCAN, in.of(sendbuf, count, type), out.of(recvbuf, count, type), op, 0);
    }

    /** Does the same in place: one buffer holds the input, and then the result. */
    public final void exScan(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        run("exScan", EXSCAN, in.of(buf, count, type), null, op, 0);
    }

    /** Starts the {@code exScan} that has these arguments. */
    public final Request iExScan(@Nullable Buffer buf, int count, Datatype type, Op op) throws MPIException {
        return start("iExScan", EXSCAN, in.of(buf, count, type), null, op, 0);
    }

    /** Returns the name of a new port, on which this rank can be the root of an {@link #accept}. */
    public static String openPort() throws MPIException {
        return Errors.OF_WORLD.call("openPort", () -> ports().openPort());
    }

    /** Does the same. */
    public static String openPort(Info info) throws MPIException {
        return openPort();
    }

    /** Closes a port that this rank has opened. */
    public static void closePort(String name) throws MPIException {
        Errors.OF_WORLD.run(
                "closePort",
                () -> require(ports().closePort(name), MPI.ERR_PORT, name, "is not an open port of this rank's"));
    }

    /** Waits for a group of this job to {@link #connect}. It is collective, and only the root uses the port. */
    public final Intercomm accept(String port, int root) throws MPIException {
        return errors.call("accept", () -> joined(session.core().ports().accept(team(), port, root), port));
    }

    /** Does the same. */
    public final Intercomm accept(String port, Info info, int root) throws MPIException {
        return accept(port, root);
    }

    /** Waits until a group of this job accepts this one. It is collective, and only the root uses the port. */
    public final Intercomm connect(String port, int root) throws MPIException {
        return errors.call("connect", () -> joined(session.core().ports().connect(team(), port, root), port));
    }

    /** Does the same. */
    public final Intercomm connect(String port, Info info, int root) throws MPIException {
        return connect(port, root);
    }

    /** Lets every rank of the job look a port up by a name. */
    public static void publishName(String service, String port) throws MPIException {
        Errors.OF_WORLD.run(
                "publishName",
                () -> require(ports().publish(service, port), MPI.ERR_SERVICE, service, "is published already"));
    }

    /** Does the same. */
    public static void publishName(String service, Info info, String port) throws MPIException {
        publishName(service, port);
    }

    /** Takes back what {@link #publishName} did. */
    public static void unpublishName(String service, String port) throws MPIException {
        Errors.OF_WORLD.run(
                "unpublishName",
                () -> require(
                        ports().unpublish(service, port), MPI.ERR_SERVICE, service, "is not published for that port"));
    }

    /** Does the same. */
    public static void unpublishName(String service, Info info, String port) throws MPIException {
        unpublishName(service, port);
    }

    /** Returns the port that is published under a name. */
    public static String lookupName(String service) throws MPIException {
        return Errors.OF_WORLD.call(
                "lookupName",
                () -> present(ports().lookUp(service).orElse(null), MPI.ERR_NAME, service, "is not published"));
    }

    /** Does the same. */
    public static String lookupName(String service, Info info) throws MPIException {
        return lookupName(service);
    }

    /** Always throws, since a job cannot grow. */
    @SuppressWarnings("DoNotCallSuggester")
    public final Intercomm spawn(String command, String[] argv, int maxprocs, Info info, int root, int[] errcodes)
            throws MPIException {
        throw unsupported("spawn");
    }

    /** Always throws, since a job cannot grow. */
    @SuppressWarnings("DoNotCallSuggester")
    public final Intercomm spawnMultiple(
            String[] commands, String[][] argv, int[] maxprocs, Info[] info, int root, int[] errcodes)
            throws MPIException {
        throw unsupported("spawnMultiple");
    }
}
