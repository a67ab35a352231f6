package mpi;

import io.jbtl.mpi.CartesianTopology;
import io.jbtl.mpi.GraphTopology;
import io.jbtl.mpi.Team;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** A communicator of one group. It has the rules of {@link Comm}. Calls that make a communicator are collective, and never reorder ranks. */
public class Intracomm extends Comm {
    Intracomm(String name) {
        super(name);
    }

    @Override
    Comm blank() {
        return new Intracomm("");
    }

    private Intracomm child(@Nullable Team made) {
        return derive(new Intracomm(""), made);
    }

    private GraphComm distributedGraph(DistGraphNeighbors neighbors) {
        return derive(new GraphComm(neighbors), team().withTopology(neighbors.topology(team())));
    }

    /** Does {@link #dup}, and throws an error unchecked. */
    @Override
    public Intracomm clone() {
        try {
            return dup();
        } catch (MPIException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    @Override
    public Intracomm dup() throws MPIException {
        try {
            return (Intracomm) duplicate(true);
        } catch (RuntimeException e) {
            throw raise("dup", e);
        }
    }

    @Override
    public Intracomm iDup() throws MPIException {
        try {
            return (Intracomm) duplicate(false);
        } catch (RuntimeException e) {
            throw raise("iDup", e);
        }
    }

    @Override
    public Intracomm dupWithInfo(Info info) throws MPIException {
        try {
            Intracomm copy = dup();
            copy.setInfo(info);
            return copy;
        } catch (RuntimeException e) {
            throw raise("dupWithInfo", e);
        }
    }

    /** Makes a communicator for each colour, ordered by key. It is null for {@link MPI#UNDEFINED}. */
    public final Intracomm split(int colour, int key) throws MPIException {
        try {
            if (colour < 0 && colour != MPI.UNDEFINED) {
                throw new ClassedFault(MPI.ERR_ARG, "colour " + colour + " is neither 0 or more nor MPI.UNDEFINED");
            }
            return child(team().split(Math.max(colour, Team.NO_COLOR), key));
        } catch (RuntimeException e) {
            throw raise("split", e);
        }
    }

    /** Makes a communicator for each node, of the members that give {@link #TYPE_SHARED}. It is null for {@link MPI#UNDEFINED}. */
    public final Intracomm splitType(int splitType, int key, Info info) throws MPIException {
        try {
            if (splitType != TYPE_SHARED && splitType != MPI.UNDEFINED) {
                throw new ClassedFault(
                        MPI.ERR_ARG, "splitType " + splitType + " is neither TYPE_SHARED nor MPI.UNDEFINED");
            }
            try (Team node = team().splitByNode(0)) {
                return child(node.split(splitType == TYPE_SHARED ? 0 : Team.NO_COLOR, key));
            }
        } catch (RuntimeException e) {
            throw raise("splitType", e);
        }
    }

    /** Makes a communicator of a group. It is null on the other ranks. */
    public final Intracomm create(Group group) throws MPIException {
        try {
            return child(team().create(Group.membersOf(group)));
        } catch (RuntimeException e) {
            throw raise("create", e);
        }
    }

    /** Does a {@link #create} that only the group's members call. */
    public final Intracomm createGroup(Group group, int tag) throws MPIException {
        try {
            return create(group);
        } catch (RuntimeException e) {
            throw raise("createGroup", e);
        }
    }

    /** Arranges the first ranks on a grid. The result is null on the others. */
    public final CartComm createCart(int[] dims, boolean[] periods, boolean reorder) throws MPIException {
        try {
            return derive(new CartComm(), team().withTopology(new CartesianTopology(dims, periods)));
        } catch (RuntimeException e) {
            throw raise("createCart", e);
        }
    }

    /** Arranges the first ranks as a graph. The result is null on the others. */
    public final GraphComm createGraph(int[] index, int[] edges, boolean reorder) throws MPIException {
        try {
            return derive(new GraphComm(null), team().withTopology(new GraphTopology(index, edges)));
        } catch (RuntimeException e) {
            throw raise("createGraph", e);
        }
    }

    /** Arranges the ranks as a graph, of which any rank may give any edges. */
    public final GraphComm createDistGraph(
            int[] sources, int[] degrees, int[] destinations, int[] weights, Info info, boolean reorder)
            throws MPIException {
        try {
            return distributedGraph(EdgeExchange.run(team(), sources, degrees, destinations, weights, true));
        } catch (RuntimeException e) {
            throw raise("createDistGraph", e);
        }
    }

    /** Does the same with no weights. */
    public final GraphComm createDistGraph(int[] sources, int[] degrees, int[] destinations, Info info, boolean reorder)
            throws MPIException {
        try {
            return distributedGraph(
                    EdgeExchange.run(team(), sources, degrees, destinations, new int[destinations.length], false));
        } catch (RuntimeException e) {
            throw raise("createDistGraph", e);
        }
    }

    /** Arranges the ranks as a graph, of which each rank gives its own edges. */
    public final GraphComm createDistGraphAdjacent(
            int[] sources, int[] sourceWeights, int[] destinations, int[] destWeights, Info info, boolean reorder)
            throws MPIException {
        try {
            return distributedGraph(new DistGraphNeighbors(
                    sources.clone(), sourceWeights.clone(), destinations.clone(), destWeights.clone(), true));
        } catch (RuntimeException e) {
            throw raise("createDistGraphAdjacent", e);
        }
    }

    /** Does the same with no weights. */
    public final GraphComm createDistGraphAdjacent(int[] sources, int[] destinations, Info info, boolean reorder)
            throws MPIException {
        try {
            return distributedGraph(new DistGraphNeighbors(
                    sources.clone(),
                    new int[sources.length],
                    destinations.clone(),
                    new int[destinations.length],
                    false));
        } catch (RuntimeException e) {
            throw raise("createDistGraphAdjacent", e);
        }
    }

    /** Combines the items of the members up to and including this one. */
    public final void scan(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        try {
            var _ = inPlace().scan(sendbuf, recvbuf, count, type, op, true);
        } catch (RuntimeException e) {
            throw raise("scan", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code scan} that has these arguments. */
    public final Request iScan(@Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        try {
            return new Request(inPlace().scan(sendbuf, recvbuf, count, type, op, false), this);
        } catch (RuntimeException e) {
            throw raise("iScan", e);
        }
    }

    /** Does the same in place: one buffer holds the input, and then the result. */
    public final void scan(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        try {
            var _ = inPlace().scan(buf, buf, count, type, op, true);
        } catch (RuntimeException e) {
            throw raise("scan", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code scan} that has these arguments. */
    public final Request iScan(@Nullable Buffer buf, int count, Datatype type, Op op) throws MPIException {
        try {
            return new Request(inPlace().scan(buf, buf, count, type, op, false), this);
        } catch (RuntimeException e) {
            throw raise("iScan", e);
        }
    }

    /** Combines the items of the members before this one. */
    public final void exScan(@Nullable Object sendbuf, @Nullable Object recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        try {
            var _ = inPlace().exScan(sendbuf, recvbuf, count, type, op, true);
        } catch (RuntimeException e) {
            throw raise("exScan", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code exScan} that has these arguments. */
    public final Request iExScan(@Nullable Buffer sendbuf, @Nullable Buffer recvbuf, int count, Datatype type, Op op)
            throws MPIException {
        try {
            return new Request(inPlace().exScan(sendbuf, recvbuf, count, type, op, false), this);
        } catch (RuntimeException e) {
            throw raise("iExScan", e);
        }
    }

    /** Does the same in place: one buffer holds the input, and then the result. */
    public final void exScan(@Nullable Object buf, int count, Datatype type, Op op) throws MPIException {
        try {
            var _ = inPlace().exScan(buf, buf, count, type, op, true);
        } catch (RuntimeException e) {
            throw raise("exScan", e);
        } finally {
            ThreadScratch.get().clear();
        }
    }

    /** Starts the {@code exScan} that has these arguments. */
    public final Request iExScan(@Nullable Buffer buf, int count, Datatype type, Op op) throws MPIException {
        try {
            return new Request(inPlace().exScan(buf, buf, count, type, op, false), this);
        } catch (RuntimeException e) {
            throw raise("iExScan", e);
        }
    }

    /** Always throws, since there are no dynamic processes. */
    @SuppressWarnings("DoNotCallSuggester")
    public static String openPort() throws MPIException {
        throw Errhandler.RETURN.raise("openPort", ClassedFault.unsupported());
    }

    /** Always throws, since there are no dynamic processes. */
    @SuppressWarnings("DoNotCallSuggester")
    public static String openPort(Info info) throws MPIException {
        throw Errhandler.RETURN.raise("openPort", ClassedFault.unsupported());
    }

    /** Always throws, since there are no dynamic processes. */
    @SuppressWarnings("DoNotCallSuggester")
    public static void closePort(String name) throws MPIException {
        throw Errhandler.RETURN.raise("closePort", ClassedFault.unsupported());
    }

    /** Always throws, since there are no dynamic processes. */
    @SuppressWarnings("DoNotCallSuggester")
    public final Intercomm accept(String port, int root) throws MPIException {
        throw Errhandler.RETURN.raise("accept", ClassedFault.unsupported());
    }

    /** Always throws, since there are no dynamic processes. */
    @SuppressWarnings("DoNotCallSuggester")
    public final Intercomm accept(String port, Info info, int root) throws MPIException {
        throw Errhandler.RETURN.raise("accept", ClassedFault.unsupported());
    }

    /** Always throws, since there are no dynamic processes. */
    @SuppressWarnings("DoNotCallSuggester")
    public final Intercomm connect(String port, int root) throws MPIException {
        throw Errhandler.RETURN.raise("connect", ClassedFault.unsupported());
    }

    /** Always throws, since there are no dynamic processes. */
    @SuppressWarnings("DoNotCallSuggester")
    public final Intercomm connect(String port, Info info, int root) throws MPIException {
        throw Errhandler.RETURN.raise("connect", ClassedFault.unsupported());
    }

    /** Always throws, since there are no dynamic processes. */
    @SuppressWarnings("DoNotCallSuggester")
    public static void publishName(String service, String port) throws MPIException {
        throw Errhandler.RETURN.raise("publishName", ClassedFault.unsupported());
    }

    /** Always throws, since there are no dynamic processes. */
    @SuppressWarnings("DoNotCallSuggester")
    public static void publishName(String service, Info info, String port) throws MPIException {
        throw Errhandler.RETURN.raise("publishName", ClassedFault.unsupported());
    }

    /** Always throws, since there are no dynamic processes. */
    @SuppressWarnings("DoNotCallSuggester")
    public static void unpublishName(String service, String port) throws MPIException {
        throw Errhandler.RETURN.raise("unpublishName", ClassedFault.unsupported());
    }

    /** Always throws, since there are no dynamic processes. */
    @SuppressWarnings("DoNotCallSuggester")
    public static void unpublishName(String service, Info info, String port) throws MPIException {
        throw Errhandler.RETURN.raise("unpublishName", ClassedFault.unsupported());
    }

    /** Always throws, since there are no dynamic processes. */
    @SuppressWarnings("DoNotCallSuggester")
    public static String lookupName(String service) throws MPIException {
        throw Errhandler.RETURN.raise("lookupName", ClassedFault.unsupported());
    }

    /** Always throws, since there are no dynamic processes. */
    @SuppressWarnings("DoNotCallSuggester")
    public static String lookupName(String service, Info info) throws MPIException {
        throw Errhandler.RETURN.raise("lookupName", ClassedFault.unsupported());
    }

    /** Always throws, since there are no dynamic processes. */
    @SuppressWarnings("DoNotCallSuggester")
    public final Intercomm spawn(String command, String[] argv, int maxprocs, Info info, int root, int[] errcodes)
            throws MPIException {
        throw Errhandler.RETURN.raise("spawn", ClassedFault.unsupported());
    }

    /** Always throws, since there are no dynamic processes. */
    @SuppressWarnings("DoNotCallSuggester")
    public final Intercomm spawnMultiple(
            String[] commands, String[][] argv, int[] maxprocs, Info[] info, int root, int[] errcodes)
            throws MPIException {
        throw Errhandler.RETURN.raise("spawnMultiple", ClassedFault.unsupported());
    }
}
