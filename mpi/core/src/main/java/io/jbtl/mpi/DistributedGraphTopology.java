package io.jbtl.mpi;

/**
 * One rank's edges in a directed graph, as in {@code MPI_Dist_graph_create_adjacent}. Each member gives its own to {@link
 * Team#withTopology}. It is immutable, and any thread may use it; arrays are copied.
 */
public final class DistributedGraphTopology implements Topology {
    private final int size;
    private final int rank;
    private final int[] sources;
    private final int[] destinations;

    /**
     * Describes {@code rank}, in a graph of {@code size} ranks.
     *
     * @throws IllegalArgumentException if an edge names no rank
     */
    public DistributedGraphTopology(int size, int rank, int[] sources, int[] destinations) {
        this.size = size;
        this.rank = rank;
        this.sources = checked(sources.clone());
        this.destinations = checked(destinations.clone());
    }

    private int[] checked(int[] neighbors) {
        for (int neighbor : neighbors) {
            if (neighbor < 0 || neighbor >= size) {
                throw new IllegalArgumentException(
                        "neighbour " + neighbor + " is outside a graph of " + size + " nodes");
            }
        }
        return neighbors;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public int[] sources(int rank) {
        return own(rank, sources);
    }

    @Override
    public int[] destinations(int rank) {
        return own(rank, destinations);
    }

    private int[] own(int asked, int[] neighbors) {
        if (asked != rank) {
            throw new IllegalArgumentException("this topology has the edges of rank " + rank + ", not of " + asked);
        }
        return neighbors.clone();
    }

    @Override
    public String toString() {
        return "distributed graph of " + size + " nodes";
    }
}
