package io.jbtl.mpi.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class WaitForGraphTest {
    private final WaitForGraph graph = new WaitForGraph();

    /** Every rank is in epoch 1, and has had its answers from that epoch. */
    private void waits(int rank, int... awaited) {
        var edges = new TreeMap<Integer, Long>();
        Arrays.stream(awaited).forEach(peer -> edges.put(peer, 1L));
        graph.put(rank, new WaitForGraph.Blocked(1, edges, ""));
    }

    @Test
    void onlyTheLowestRankOnTheCycleReports() {
        waits(0, 2);
        waits(1, 3);
        waits(2, 1);
        waits(3, 2);
        assertThat(graph.deadlockCycle(1)).containsExactly(1, 3, 2, 1);
        assertThat(List.of(0, 2, 3)).allMatch(rank -> graph.deadlockCycle(rank).isEmpty());
    }

    @Test
    void aWildcardIsStuckOnlyWhenAllItsSendersAre() {
        waits(0, 1, 2);
        waits(1, 0);
        assertThat(graph.deadlockCycle(0)).isEmpty();
        waits(2, 1);
        assertThat(graph.deadlockCycle(0)).containsExactly(0, 1, 0);
    }

    @Test
    void anAnswerFromAnEarlierEpochProvesNothing() {
        waits(1, 0);
        graph.put(0, new WaitForGraph.Blocked(2, new TreeMap<>(Map.of(1, 1L)), ""));
        assertThat(graph.deadlockCycle(0)).isEmpty();
    }
}
