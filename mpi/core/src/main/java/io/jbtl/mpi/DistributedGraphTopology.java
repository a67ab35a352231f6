package io.jbtl.mpi;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * One rank's edges in a directed graph, as in {@code MPI_Dist_graph_create_adjacent}. Each member gives its own to {@link
 * Team#withTopology}. It is immutable, and any thread may use it; arrays are copied.
 */
public final class DistributedGraphTopology implements Topology {
    /** An edge travels as whether it leaves the receiver, its other end, and its weight. */
    private static final int EDGE_INTS = 3;

    private final int size;
    private final int rank;
    private final int[] sources;
    private final int[] destinations;
    private final int[] sourceWeights;
    private final int[] destinationWeights;

    /**
     * Describes {@code rank}, in a graph of {@code size} ranks.
     *
     * @throws IllegalArgumentException if an edge names no rank
     */
    public DistributedGraphTopology(int size, int rank, int[] sources, int[] destinations) {
        this(size, rank, sources, new int[sources.length], destinations, new int[destinations.length]);
    }

    /** Does the same with a weight for each edge, which is otherwise 0. */
    public DistributedGraphTopology(
            int size, int rank, int[] sources, int[] sourceWeights, int[] destinations, int[] destinationWeights) {
        this.sourceWeights = sourceWeights.clone();
        this.destinationWeights = destinationWeights.clone();
        this.size = size;
        this.rank = rank;
        this.sources = checked(sources.clone());
        this.destinations = checked(destinations.clone());
    }

    /**
     * Returns this rank's edges in a graph of which any member may give any edges, as in {@code MPI_Dist_graph_create}. It is collective.
     * Node {@code sources[i]} has the next {@code degrees[i]} of the destinations and the weights.
     */
    public static DistributedGraphTopology gather(
            Team team, int[] sources, int[] degrees, int[] destinations, int[] weights) {
        var byRank = new IntStream.Builder[team.size()];
        Arrays.setAll(byRank, _ -> IntStream.builder());
        for (int node = 0, edge = 0; node < sources.length; node++) {
            for (int i = 0; i < degrees[node]; i++, edge++) {
                byRank[sources[node]].add(1).add(destinations[edge]).add(weights[edge]);
                byRank[destinations[edge]].add(0).add(sources[node]).add(weights[edge]);
            }
        }
        Span[] sent = Arrays.stream(byRank)
                .map(edges -> Span.of(edges.build().toArray()))
                .toArray(Span[]::new);
        long[] lengths = Arrays.stream(sent).mapToLong(Span::count).toArray();
        team.alltoall(Span.of(lengths), Span.of(lengths));
        int[] edges = new int[Math.toIntExact(Arrays.stream(lengths).sum())];
        var rooms = new Span[team.size()];
        for (int rank = 0, at = 0; rank < rooms.length; at += (int) lengths[rank++]) {
            rooms[rank] = Span.of(edges, at, lengths[rank]);
        }
        team.alltoallw(sent, rooms);
        return new DistributedGraphTopology(
                team.size(),
                team.rank(),
                column(edges, 0, 1),
                column(edges, 0, 2),
                column(edges, 1, 1),
                column(edges, 1, 2));
    }

    private static int[] column(int[] edges, int leaves, int field) {
        return IntStream.range(0, edges.length / EDGE_INTS)
                .filter(i -> edges[i * EDGE_INTS] == leaves)
                .map(i -> edges[i * EDGE_INTS + field])
                .toArray();
    }

    /** Returns the weights of the edges to this rank. */
    public int[] sourceWeights() {
        return sourceWeights.clone();
    }

    /** Returns the weights of the edges from this rank. */
    public int[] destinationWeights() {
        return destinationWeights.clone();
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
