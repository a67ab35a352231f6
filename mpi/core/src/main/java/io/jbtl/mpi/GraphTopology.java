package io.jbtl.mpi;

import java.util.Arrays;

/** Ranks as the nodes of a graph, as in {@code MPI_Graph_create}. It is immutable, and any thread may use it. */
public final class GraphTopology implements Topology {
    private final int[] index;
    private final int[] edges;

    /**
     * Makes a graph of {@code index.length} nodes.
     *
     * @param index for each node, how many neighbours it and the nodes before it have together
     * @param edges the neighbours of node 0, then those of node 1, and so on; entries after the last are ignored
     * @throws IllegalArgumentException if the index falls or reaches beyond the edges, or an edge names no node
     */
    public GraphTopology(int[] index, int[] edges) {
        this.index = index.clone();
        int total = 0;
        for (int node = 0; node < this.index.length; node++) {
            if (this.index[node] < total || this.index[node] > edges.length) {
                throw new IllegalArgumentException("index[" + node + "] is " + this.index[node]
                        + ", but a running total of edges must be within " + total + " to " + edges.length);
            }
            total = this.index[node];
        }
        this.edges = Arrays.copyOf(edges, total);
        for (int i = 0; i < total; i++) {
            if (this.edges[i] < 0 || this.edges[i] >= index.length) {
                throw new IllegalArgumentException(
                        "edges[" + i + "] is " + this.edges[i] + ", outside a graph of " + index.length + " nodes");
            }
        }
    }

    @Override
    public int size() {
        return index.length;
    }

    /** Returns the running total of neighbours for each node. */
    public int[] index() {
        return index.clone();
    }

    /** Returns the neighbours of all nodes, one node's after the other's. */
    public int[] edges() {
        return edges.clone();
    }

    /** Returns a rank's neighbours, in the order in which they were given. */
    public int[] neighbors(int rank) {
        if (rank < 0 || rank >= size()) {
            throw new IllegalArgumentException("rank " + rank + " is outside a graph of " + size() + " nodes");
        }
        return Arrays.copyOfRange(edges, rank == 0 ? 0 : index[rank - 1], index[rank]);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof GraphTopology graph
                && Arrays.equals(index, graph.index)
                && Arrays.equals(edges, graph.edges);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(index) + Arrays.hashCode(edges);
    }

    @Override
    public String toString() {
        return "graph of " + size() + " nodes and " + edges.length + " edges";
    }

    @Override
    public int[] sources(int rank) {
        return neighbors(rank);
    }
}
