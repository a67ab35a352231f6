package io.jbtl.cli.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.cli.launch.CpuBinding.Cpu;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CpuBindingTest {
    /** Two sockets of two cores of two threads, numbered across the sockets first. */
    private static final List<Cpu> SERVER = IntStream.range(0, 8)
            .mapToObj(id -> new Cpu(id, id % 2, id / 2 % 2))
            .toList();

    @Test
    void ranksGetWholeSocketsThenWholeCoresThenThreads() {
        assertThat(CpuBinding.divide(SERVER, 2)).hasToString("[[0, 4, 2, 6], [1, 5, 3, 7]]");
        assertThat(CpuBinding.divide(SERVER, 4)).hasToString("[[0, 4], [2, 6], [1, 5], [3, 7]]");
        assertThat(CpuBinding.divide(SERVER, 8)).hasToString("[[0], [4], [2], [6], [1], [5], [3], [7]]");
        assertThat(CpuBinding.divide(SERVER, 9)).isEmpty();
    }

    @Test
    void everyCpuGoesToExactlyOneRank() {
        for (int ranks = 1; ranks <= 8; ranks++) {
            List<List<Integer>> shares = CpuBinding.divide(SERVER, ranks);
            assertThat(shares).hasSize(ranks).noneMatch(List::isEmpty);
            assertThat(shares.stream().flatMap(List::stream).sorted()).containsExactly(0, 1, 2, 3, 4, 5, 6, 7);
        }
    }

    @Test
    void readsTheKernelsLists() {
        assertThat(CpuBinding.parseList("\t0-2,8,10-11")).containsExactly(0, 1, 2, 8, 10, 11);
    }
}
