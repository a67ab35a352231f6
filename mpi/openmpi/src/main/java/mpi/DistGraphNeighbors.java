package mpi;

import io.jbtl.mpi.DistributedGraphTopology;

/** A rank's edges in a distributed graph. Any thread may use it. */
public final class DistGraphNeighbors {
    private final int[] sources;
    private final int[] sourceWeights;
    private final int[] destinations;
    private final int[] destinationWeights;
    private final boolean weighted;

    DistGraphNeighbors(DistributedGraphTopology graph, int rank, boolean weighted) {
        sources = graph.sources(rank);
        sourceWeights = graph.sourceWeights();
        destinations = graph.destinations(rank);
        destinationWeights = graph.destinationWeights();
        this.weighted = weighted;
    }

    /** Returns the number of edges to the rank. */
    public int getInDegree() {
        return sources.length;
    }

    /** Returns the number of edges from the rank. */
    public int getOutDegree() {
        return destinations.length;
    }

    /** Returns whether the edges were given weights. */
    public boolean isWeighted() {
        return weighted;
    }

    /** Returns where an edge to the rank starts. */
    public int getSource(int i) {
        return sources[i];
    }

    /** Returns the weight of an edge to the rank. */
    public int getSourceWeight(int i) {
        return sourceWeights[i];
    }

    /** Returns where an edge from the rank ends. */
    public int getDestination(int i) {
        return destinations[i];
    }

    /** Returns the weight of an edge from the rank. */
    public int getDestinationWeight(int i) {
        return destinationWeights[i];
    }
}
