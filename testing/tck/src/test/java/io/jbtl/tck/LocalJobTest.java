package io.jbtl.tck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.params.ParamException;
import io.jbtl.spi.Context;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LocalJobTest {
    private static final byte[] NOTHING = {};

    @Test
    void runsEveryRankWithItsNodeAndParameters() {
        LocalJob.of(4)
                .placement(rank -> rank / 2)
                .set(3, "btl_memory_num_contexts", 2)
                .run(btl -> {
                    assertThat(btl.node(btl.rank())).isEqualTo(btl.rank() / 2);
                    assertThat(btl.contextCount()).isEqualTo(btl.rank() == 3 ? 2 : 16);
                    Context context = btl.context(0);
                    int[] source = {-1};
                    context.onReceive(1, fragment -> source[0] = fragment.source());
                    context.endpoint((btl.rank() + 1) % 4).send(1, 0, NOTHING, 0, 0);
                    while (source[0] < 0) {
                        context.progressOrIdle();
                    }
                    assertThat(source[0]).isEqualTo((btl.rank() + 3) % 4);
                });
    }

    @Test
    void oneThreadStepsAThousandRanks() {
        int size = 1024;
        try (Ranks ranks = LocalJob.of(size).open()) {
            int[] sources = new int[size];
            IntStream.range(0, size)
                    .forEach(rank -> ranks.get(rank).context(0).onReceive(1, f -> sources[rank] = f.source()));
            for (int rank = 0; rank < size; rank++) {
                ranks.get(rank).context(0).endpoint(size - 1 - rank).send(1, 0, NOTHING, 0, 0);
            }
            for (int rank = 0; rank < size; rank++) {
                ranks.get(rank).context(0).progress();
                assertThat(sources[rank]).isEqualTo(size - 1 - rank);
            }
        }
    }

    @Test
    void aFailureNamesItsRankAndEndsTheOthers() {
        assertThatThrownBy(() -> LocalJob.of(2).run(btl -> {
                    while (btl.rank() == 0) {
                        btl.context(0).progressOrIdle();
                    }
                    throw new ArithmeticException("mine");
                }))
                .hasMessageContaining("rank 1 threw")
                .hasCauseInstanceOf(ArithmeticException.class)
                .satisfies(e -> assertThat(e.getSuppressed()[0]).hasMessage("rank 0 is still here"));
    }

    @Test
    void aRunEndsAtItsTimeout() {
        assertThatThrownBy(() -> LocalJob.of(1).timeout(Duration.ofMillis(300)).run(_ -> Thread.sleep(20_000)))
                .hasMessage("the ranks did not end within 300 ms");
    }

    @Test
    void aRankThatCannotOpenIsTheCause() {
        assertThatThrownBy(
                        () -> LocalJob.of(3).set(2, "btl_memory_seed", "many").open())
                .hasMessageContaining("rank 2 threw")
                .hasCauseInstanceOf(ParamException.class);
    }
}
