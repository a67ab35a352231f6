package io.jbtl.params;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExplanationsTest {
    private static Params with(String name, Object value) {
        return Params.builder().isolated().set(name, value).build();
    }

    private static Param<Long> eagerUpTo(long limit) {
        return SampleParams.EAGER.in("posix").clamp(asked -> Math.min(asked, limit), "UCT's limit is " + limit);
    }

    @Property(seed = "6", tries = 200)
    void aClampWarnsOnceAndOnlyIfItChangedTheValue(
            @ForAll @LongRange(min = 1, max = 20) long asked, @ForAll @LongRange(min = 1, max = 20) long limit) {
        Params params = with("btl_uct_posix_eager_limit", asked);
        params.get(eagerUpTo(limit));
        assertThat(params.get(eagerUpTo(limit))).isEqualTo(Math.min(asked, limit));
        assertThat(params.warnings()).hasSize(asked > limit ? 1 : 0);
    }

    @Test
    void explainsTheSourceTheRequestAndTheLimit(@TempDir Path directory) {
        Path file = SampleParams.write(directory.resolve("a.properties"), "\nbtl_uct_eager_limit = 1m\n");
        Setting setting = SampleParams.tuned(file).explain(eagerUpTo(8232));
        assertThat(setting.value()).isEqualTo("8232");
        assertThat(setting.explanation())
                .isEqualTo("tune file " + file
                        + ":2, through btl_uct_eager_limit, asked for \"1m\", clamped: UCT's limit is 8232");
    }

    @Test
    void anErrorNamesTheParameterTheValueAndTheFile(@TempDir Path directory) {
        Path file = SampleParams.write(directory.resolve("a.conf"), "\nbtl_uct_posix_eager_limit = -4k\n");
        assertThatThrownBy(() -> SampleParams.tuned(file))
                .hasMessage("bad value for btl_uct_posix_eager_limit = \"-4k\" (tune file " + file
                        + ":2): it must not be negative");
        assertThatThrownBy(() -> with("mpi_team_cache", "1\n\033[2J")).hasMessageContaining("1\\x0a\\x1b[2J");
    }

    @Test
    void askingForAllThereIsIsNotAWarning() {
        Params params = with("btl_uct_flags", "^put");
        params.get(SampleParams.FLAGS.in("tcp").clamp(_ -> Set.of(SampleParams.Flag.SEND), "tcp only sends"));
        assertThat(params.warnings()).isEmpty();
    }

    @Test
    void autoUndoesAGlobalValueForOneScope() {
        Params params = Params.builder()
                .isolated()
                .set("btl_uct_rings", false)
                .set("btl_uct_posix_rings", "AUTO")
                .build();
        assertThat(params.get(SampleParams.RINGS.in("posix"))).isTrue();
        assertThat(params.get(SampleParams.RINGS.in("sysv"))).isFalse();
        assertThat(params.get(SampleParams.RINGS.apartIn("self"))).isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "btl_uct_posix_eagerlimit,btl_uct_posix_eager_limit",
        "btl_uct_posix_rdnv_eager_limit,btl_uct_posix_rndv_eager_limit",
        "btl_uct_irdma0_eager_limt,btl_uct_irdma0_eager_limit",
        "btl_uct_memory_domain,btl_uct_memory_domains",
        "blt_uct_rings,btl_uct_rings",
        "btl_utc_rings,btl_uct_rings",
        "btl_uct_posx_eager_limit,btl_uct_posix_eager_limit",
        "JBTL_MCA_btl_uct_memory_domains,btl_uct_memory_domains",
        "mpi_team_cash,mpi_team_cache"
    })
    void anUnknownNameWarnsAndSuggestsTheNearest(String typed, String meant) {
        Params params = with(typed, 1);
        params.get(SampleParams.EAGER.in("posix"));
        params.get(SampleParams.RNDV.in("posix"));
        assertThat(params.warnings()).singleElement().asString().endsWith("did you mean " + meant + "?");
    }

    @Test
    void anyUnknownNameOfNioWarns() {
        assertThat(with("btl_nio_tls", 1).warnings())
                .singleElement()
                .asString()
                .startsWith("unknown parameter btl_nio_tls");
    }

    @Test
    void aValueForAnAbsentScopeIsUnusedAndNoWarning() {
        Params params = with("btl_uct_mlx5_10_rndv_eager_limit", 0);
        assertThat(params.get(SampleParams.RNDV.in("mlx5_1"))).isEqualTo(2);
        assertThat(params.warnings()).isEmpty();
        assertThat(params.unused()).extracting(Assignment::name).containsExactly("btl_uct_mlx5_10_rndv_eager_limit");
    }
}
