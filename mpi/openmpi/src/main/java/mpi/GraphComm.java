package mpi;

import io.jbtl.mpi.GraphTopology;
import org.jspecify.annotations.Nullable;

/** A communicator whose ranks are the nodes of a graph. It has the rules of {@link Comm}. */
public final class GraphComm extends Intracomm {
    /** Null unless the graph is distributed. */
    private final @Nullable DistGraphNeighbors neighbors;

    GraphComm(@Nullable DistGraphNeighbors neighbors) {
        super("");
        this.neighbors = neighbors;
    }

    @Override
    Comm blank() {
        return new GraphComm(neighbors);
    }

    private GraphTopology graph() {
        if (team().topology() instanceof GraphTopology graph) {
            return graph;
        }
        throw new ClassedFault(MPI.ERR_TOPOLOGY, "the graph is distributed: use getDistGraphNeighbors");
    }

    /** Does {@link #dup}, and throws an error unchecked. */
    @Override
    public GraphComm clone() {
        try {
            return dup();
        } catch (MPIException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    @Override
    public GraphComm dup() throws MPIException {
        try {
            return (GraphComm) duplicate(true);
        } catch (RuntimeException e) {
            throw raise("dup", e);
        }
    }

    @Override
    public GraphComm iDup() throws MPIException {
        try {
            return (GraphComm) duplicate(false);
        } catch (RuntimeException e) {
            throw raise("iDup", e);
        }
    }

    @Override
    public GraphComm dupWithInfo(Info info) throws MPIException {
        try {
            GraphComm copy = dup();
            copy.setInfo(info);
            return copy;
        } catch (RuntimeException e) {
            throw raise("dupWithInfo", e);
        }
    }

    /** Returns the whole graph. */
    public GraphParms getDims() throws MPIException {
        try {
            return new GraphParms(graph().index(), graph().edges());
        } catch (RuntimeException e) {
            throw raise("getDims", e);
        }
    }

    /** Returns a rank's neighbours. */
    public int[] getNeighbors(int rank) throws MPIException {
        try {
            return graph().neighbors(rank);
        } catch (RuntimeException e) {
            throw raise("getNeighbors", e);
        }
    }

    /** Returns this rank's edges in a distributed graph. */
    public DistGraphNeighbors getDistGraphNeighbors() throws MPIException {
        try {
            if (neighbors == null) {
                throw new ClassedFault(MPI.ERR_TOPOLOGY, "the graph is not distributed: use getNeighbors");
            }
            return neighbors;
        } catch (RuntimeException e) {
            throw raise("getDistGraphNeighbors", e);
        }
    }

    /** Returns the rank that this one would have in such a graph, or {@link MPI#UNDEFINED}. */
    public int map(int[] index, int[] edges) throws MPIException {
        try {
            return getRank() < new GraphTopology(index, edges).size() ? getRank() : MPI.UNDEFINED;
        } catch (RuntimeException e) {
            throw raise("map", e);
        }
    }
}
