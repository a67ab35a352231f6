package io.jbtl.params;

import static io.jbtl.params.SampleParams.EAGER;
import static io.jbtl.params.SampleParams.RNDV;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Names with a star, which set a family of domains. */
class PatternsTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a.properties | btl_uct_mlx5*_eager_limit = 4k
            a.properties | btl_uct_mlx5_.*_eager_limit = 4k
            a.properties | btl.uct.MLX*.eager_limit = 4k
            a.conf       | --mca btl_uct_*x*_eager_limit 4k
            a.hocon      | "btl_uct_mlx5*_eager_limit" = 4k
            a.hocon      | btl.uct { "mlx5*" { eager_limit = 4k } }
            """)
    void aPatternSetsItsDomainsAndIsTheirSource(String name, String line) {
        Params params = SampleParams.tuned(SampleParams.write(directory.resolve(name), line));
        assertThat(params.get(EAGER.in("mlx5_10"))).isEqualTo(4096);
        assertThat(params.explain(EAGER.in("mlx5_10")).asked().name()).contains("*");
        assertThat(params.get(EAGER.in("tcp"))).isEqualTo(1);
        assertThat(params.get(RNDV.in("mlx5_10"))).isEqualTo(2);
        assertThat(params.warnings()).isEmpty();
        assertThat(params.unused()).isEmpty();
    }

    @Test
    void itRanksBetweenTheOwnValueAndTheGlobalOneWhateverTheirSources() {
        Path file = SampleParams.write(directory.resolve("a.conf"), """
                btl_uct_mlx5_0_eager_limit = 10
                btl_uct_mlx5*_eager_limit = 20
                btl_uct_m*_eager_limit = 30
                btl_uct_irdma*_eager_limit = 40
                """);
        Params params = Params.builder()
                .isolated()
                .tune(file)
                .mca("btl_uct_i*_eager_limit", "50")
                .mca("btl_uct_eager_limit", "60")
                .build();
        assertThat(params.get(EAGER.in("mlx5_0"))).isEqualTo(10);
        assertThat(params.get(EAGER.in("mlx5_1"))).isEqualTo(20);
        assertThat(params.get(EAGER.in("mlx4_0"))).isEqualTo(30);
        assertThat(params.get(EAGER.in("irdma0"))).isEqualTo(50);
        assertThat(params.get(EAGER.in("posix"))).isEqualTo(60);
    }

    @Test
    void oneThatMatchesNothingIsListedAndItsValueIsChecked() {
        Params params = Params.builder()
                .isolated()
                .mca("btl_uct_mlx5*_eager_limit", "4k")
                .build();
        assertThat(params.get(EAGER.in("tcp"))).isEqualTo(1);
        assertThat(params.unused().toString()).contains("mlx5*");
        assertThatThrownBy(() -> Params.builder()
                        .isolated()
                        .mca("btl_uct_mlx5*_eager_limit", "lots")
                        .build()
                        .get(EAGER.in("tcp")))
                .hasMessageContaining("lots");
    }
}
