package mpi;

import io.jbtl.mpi.GraphTopology;
import org.jspecify.annotations.Nullable;

/** A communicator whose ranks are the nodes of a graph. It has the rules of {@link Comm}. */
public final class GraphComm extends Intracomm {
    /** Null unless the graph is distributed. */
    private final @Nullable DistGraphNeighbors neighbors;

    GraphComm(RankSession session, @Nullable DistGraphNeighbors neighbors) {
        super(session, "");
        this.neighbors = neighbors;
    }

    @Override
    Comm blank() {
        return new GraphComm(session, neighbors);
    }

    private GraphTopology graph() {
        if (team().topology() instanceof GraphTopology graph) {
            return graph;
        }
        throw new ErrorClassException(MPI.ERR_TOPOLOGY, "the graph is distributed: use getDistGraphNeighbors");
    }

    @Override
    public GraphComm clone() {
        return (GraphComm) super.clone();
    }

    @Override
    public GraphComm dup() throws MPIException {
        return (GraphComm) super.dup();
    }

    @Override
    public GraphComm iDup() throws MPIException {
        return (GraphComm) super.iDup();
    }

    @Override
    public GraphComm dupWithInfo(Info info) throws MPIException {
        return (GraphComm) super.dupWithInfo(info);
    }

    /** Returns the whole graph. */
    public GraphParms getDims() throws MPIException {
        return errors.call("getDims", () -> new GraphParms(graph().index(), graph().edges()));
    }

    /** Returns a rank's neighbours. */
    public int[] getNeighbors(int rank) throws MPIException {
        return errors.call("getNeighbors", () -> graph().neighbors(rank));
    }

    /** Returns this rank's edges in a distributed graph. */
    public DistGraphNeighbors getDistGraphNeighbors() throws MPIException {
        return errors.call("getDistGraphNeighbors", () -> {
            if (neighbors == null) {
                throw new ErrorClassException(MPI.ERR_TOPOLOGY, "the graph is not distributed: use getNeighbors");
            }
            return neighbors;
        });
    }

    /** Returns the rank that this one would have in such a graph, or {@link MPI#UNDEFINED}. */
    public int map(int[] index, int[] edges) throws MPIException {
        return errors.call("map", () -> getRank() < new GraphTopology(index, edges).size() ? getRank() : MPI.UNDEFINED);
    }
}
