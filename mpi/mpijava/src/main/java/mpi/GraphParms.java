package mpi;

/** Describes a graph. It is the caller's, for one thread at a time. */
public class GraphParms {
    /** The running total of neighbours for each node. */
    public int[] index;

    /** The neighbours of all nodes, one node's after the other's. */
    public int[] edges;

    /** Makes an empty one. */
    public GraphParms() {
        this(new int[0], new int[0]);
    }

    GraphParms(int[] index, int[] edges) {
        this.index = index;
        this.edges = edges;
    }
}
