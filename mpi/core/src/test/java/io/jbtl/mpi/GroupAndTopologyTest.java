package io.jbtl.mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GroupAndTopologyTest {
    private static List<Integer> someRanks(Random random) {
        List<Integer> ranks = new ArrayList<>(IntStream.range(0, 7).boxed().toList());
        Collections.shuffle(ranks, random);
        return ranks.subList(0, random.nextInt(8));
    }

    private static Group group(Stream<Integer> ranks) {
        return Group.of(ranks.mapToInt(rank -> rank).toArray());
    }

    @Test
    void setOperationsKeepTheStandardsOrder() {
        Random random = new Random(1);
        for (int round = 0; round < 500; round++) {
            List<Integer> a = someRanks(random);
            List<Integer> b = someRanks(random);
            Group first = group(a.stream());
            Group second = group(b.stream());
            assertThat(first.union(second))
                    .isEqualTo(group(Stream.concat(a.stream(), b.stream()).distinct()));
            assertThat(first.intersection(second)).isEqualTo(group(a.stream().filter(b::contains)));
            assertThat(first.difference(second)).isEqualTo(group(a.stream().filter(rank -> !b.contains(rank))));
            assertThat(first.sameMembers(second)).isEqualTo(a.containsAll(b) && b.containsAll(a));
            assertThat(first.translate(IntStream.range(0, a.size()).toArray(), second))
                    .isEqualTo(a.stream()
                            .mapToInt(rank -> b.contains(rank) ? b.indexOf(rank) : Group.NO_RANK)
                            .toArray());
        }
    }

    @Test
    void subsetsAreTakenByRankInTheGroup() {
        Group group = Group.of(9, 8, 7, 6, 5, 4);
        assertThat(group.include(4, 0)).isEqualTo(Group.of(5, 9));
        assertThat(group.exclude(4, 0)).isEqualTo(Group.of(8, 7, 6, 4));
        assertThat(group.includeRanges(new int[][] {{5, 0, -2}, {0, 0, 1}})).isEqualTo(Group.of(4, 6, 8, 9));
        assertThat(group.excludeRanges(new int[][] {{0, 5, 2}})).isEqualTo(Group.of(8, 6, 4));
        assertThat(group.translate(new int[] {Team.PROC_NULL}, Group.empty())).containsExactly(Team.PROC_NULL);
        assertThatThrownBy(() -> group.include(1, 1)).hasMessageContaining("rank 1 is listed twice");
        assertThatThrownBy(() -> group.exclude(6)).hasMessageContaining("rank 6 is outside a group of 6");
        assertThatThrownBy(() -> group.includeRanges(new int[][] {{0, 3, -1}})).hasMessageContaining("[0, 3, -1]");
        assertThatThrownBy(() -> group.includeRanges(new int[][] {{0, Integer.MAX_VALUE, 1}}))
                .hasMessageContaining("outside");
    }

    @Test
    void aGridCountsRowByRow() {
        CartesianTopology grid = new CartesianTopology(new int[] {2, 3, 4}, new boolean[] {false, true, false});
        assertThat(grid.coordinates(17)).containsExactly(1, 1, 1);
        assertThat(grid.rank(1, -2, 1)).isEqualTo(17);
        assertThat(grid.shift(17, 1, 2)).isEqualTo(13);
        assertThat(grid.shift(17, 1, Integer.MIN_VALUE)).isEqualTo(21);
        assertThat(grid.shift(17, 0, -1)).isEqualTo(5);
        assertThat(grid.shift(17, 2, 3)).isEqualTo(Team.PROC_NULL);
        assertThat(grid.shift(17, 2, -2)).isEqualTo(Team.PROC_NULL);
        boolean[] keep = {false, true, false};
        assertThat(grid.sub(keep)).isEqualTo(new CartesianTopology(new int[] {3}, new boolean[] {true}));
        assertThat(IntStream.range(0, 24).filter(rank -> grid.subgridOf(rank, keep) == 5))
                .containsExactly(13, 17, 21);
        assertThat(grid.sub(new boolean[3]).size()).isEqualTo(1);
        assertThatThrownBy(() -> grid.rank(2, 0, 0)).hasMessageContaining("not periodic");
    }

    @Test
    void dimensionsAreAsCloseAsTheyCanBe() {
        assertThat(CartesianTopology.balance(72, new int[2])).containsExactly(9, 8);
        assertThat(CartesianTopology.balance(6, new int[] {0, 3, 0})).containsExactly(2, 3, 1);
        assertThat(CartesianTopology.balance(1, new int[2])).containsExactly(1, 1);
        assertThatThrownBy(() -> CartesianTopology.balance(7, new int[] {0, 3, 0}))
                .hasMessageContaining("no grid of 7");
        for (int ranks = 1; ranks <= 300; ranks++) {
            int least = ranks;
            for (int a = 1; a <= ranks; a++) {
                for (int b = 1; b <= a; b++) {
                    int c = ranks / (a * b);
                    least = a * b * c == ranks && c <= b ? Math.min(least, a - c) : least;
                }
            }
            int[] chosen = CartesianTopology.balance(ranks, new int[3]);
            assertThat(chosen[0] * chosen[1] * chosen[2]).isEqualTo(ranks);
            assertThat(chosen[1]).isBetween(chosen[2], chosen[0]);
            assertThat(chosen[0] - chosen[2]).isEqualTo(least);
        }
        for (int count = 1; count < 40; count++) {
            int mostDivisors = 2_095_133_040;
            assertThat(IntStream.of(CartesianTopology.balance(mostDivisors, new int[count]))
                            .reduce(1, Math::multiplyExact))
                    .isEqualTo(mostDivisors);
        }
    }

    @Test
    void aGraphListsEachNodesNeighbours() {
        GraphTopology graph = new GraphTopology(new int[] {2, 2, 3}, new int[] {2, 1, 0, 99});
        assertThat(graph.neighbors(0)).containsExactly(2, 1);
        assertThat(graph.neighbors(1)).isEmpty();
        assertThat(graph.edges()).containsExactly(2, 1, 0);
        assertThatThrownBy(() -> new GraphTopology(new int[] {2, 1}, new int[2]))
                .hasMessageContaining("index[1]");
        assertThatThrownBy(() -> new GraphTopology(new int[] {1}, new int[] {1}))
                .hasMessageContaining("edges[0]");
    }
}
