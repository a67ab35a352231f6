package io.jbtl.params;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Variables that other programs' users set, and input that would take long to read. */
class SiteAndLimitsTest {
    private static Sources read(Map<String, String> environment) {
        Sources sources = new Sources(List.of(
                Param.integer("mpj_eager_limit", 0, 0, 9),
                Param.integer("mpi_eager_credit", 0, 0, 9),
                Param.integer("proxy_threads", 0, 0, 9)));
        Map<String, String> isolated = new HashMap<>(environment);
        isolated.putAll(Map.of("HOME", "/nonexistent", "JBTL_SYSCONFDIR", "/nonexistent"));
        sources.read(new Surroundings(isolated, Map.of()), false);
        return sources;
    }

    @Test
    void mpirunDeliversEveryParameterOfOursAndNoneOfItsOwn() {
        Map<String, String> environment = new HashMap<>();
        for (String name : List.of(
                "mpj_eager_limit",
                "mpi_eager_credit",
                "proxy_threads",
                "btl_tcp_if_include",
                "btl_tcp_port_min_v4",
                "mpi_yield_when_idle",
                "pml",
                "btl_tcp_links")) {
            environment.put("OMPI_MCA_" + name, "1");
        }
        environment.put("UCX_NET_DEVICES", "eth0");
        assertThat(read(environment).all())
                .extracting(Assignment::name)
                .containsOnly(
                        "mpj_eager_limit",
                        "mpi_eager_credit",
                        "proxy_threads",
                        "btl_tcp_if_include",
                        "btl_tcp_port_min_v4",
                        "ucx_net_devices");
    }

    @ParameterizedTest
    @ValueSource(strings = {"^uct", "^openib,uct", "^ UCT , ofi"})
    void onlyJbtlsOwnSourcesCanExcludeItsComponent(String value) {
        Sources site = read(Map.of("OMPI_MCA_btl", value));
        assertThat(site.find("btl")).isNull();
        assertThat(site.warnings()).singleElement().asString().contains("passed over");
        assertThat(read(Map.of("JBTL_MCA_btl", value)).find("btl")).isNotNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"a ", "true", "\"#\""})
    void aHoconValueOfTooManyWordsIsRefused(String word, @TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("long.hocon"), "btl_uct_devices = " + word.repeat(250_000));
        assertThatThrownBy(() -> Params.builder().isolated().tune(file).build()).hasMessageContaining("50000 words");
    }

    @ParameterizedTest
    @ValueSource(strings = {"(.*)*", "(|)", "(){999}", "a?"})
    void aPatternThatCouldBacktrackForLongIsRefused(String piece) {
        assertThatThrownBy(() -> NameList.parse(piece.repeat(60) + "x")).hasMessageContaining("simplify it");
        assertThat(NameList.parse("mlx5_(0|1|2|3|4|5|6|7|8|9|1[0-5])(:\\d{1,2})?")
                        .includes("mlx5_12:1"))
                .isTrue();
    }
}
