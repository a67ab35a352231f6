package mpi;

import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Hands each edge of a distributed graph to the two ranks at its ends. */
final class EdgeExchange {
    /** An edge travels as whether it leaves the receiver, its other end, and its weight. */
    private static final int INTS = 3;

    private EdgeExchange() {}

    static DistGraphNeighbors run(
            Team team, int[] sources, int[] degrees, int[] destinations, int[] weights, boolean weighted) {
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

        int[] edges = new int[Math.toIntExact(PeerSpans.sum(lengths))];
        var rooms = new Span[team.size()];
        for (int rank = 0, at = 0; rank < rooms.length; at += (int) lengths[rank++]) {
            rooms[rank] = Span.of(edges, at, lengths[rank]);
        }
        team.alltoallw(sent, rooms);
        return new DistGraphNeighbors(
                column(edges, 0, 1), column(edges, 0, 2), column(edges, 1, 1), column(edges, 1, 2), weighted);
    }

    private static int[] column(int[] edges, int leaves, int field) {
        return IntStream.range(0, edges.length / INTS)
                .filter(i -> edges[i * INTS] == leaves)
                .map(i -> edges[i * INTS + field])
                .toArray();
    }
}
