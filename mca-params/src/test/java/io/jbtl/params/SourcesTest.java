package io.jbtl.params;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.typesafe.config.ConfigFactory;
import io.jbtl.params.Source.Kind;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourcesTest {
    /** Highest first. The environment is JBTL_MCA_ and then OMPI_MCA_; the tune files are the later and the earlier. */
    private static final List<Kind> RANKS = List.of(
            Kind.CODE,
            Kind.COMMAND_LINE,
            Kind.SYSTEM_PROPERTY,
            Kind.ENVIRONMENT,
            Kind.ENVIRONMENT,
            Kind.TUNE_FILE,
            Kind.TUNE_FILE,
            Kind.USER_FILE,
            Kind.APPLICATION_CONFIG,
            Kind.SITE_FILE);

    private static final Param<Long> OWN = SampleParams.EAGER.in("mlx5_1");

    @TempDir
    Path directory;

    @Test
    void theHighestSourceWinsAndAnyOwnValueBeatsEveryGlobalOne() {
        Random random = new Random(5);
        for (int round = 0; round < 120; round++) {
            // Bit i says whether source i sets it. The shift makes the low sources win often enough.
            int own = (random.nextInt(1024) << random.nextInt(11)) & 1023;
            int global = (random.nextInt(1024) << random.nextInt(11)) & 1023;
            Params params = withSources(own, global);
            int ownWinner = Integer.numberOfTrailingZeros(own);
            int globalWinner = Integer.numberOfTrailingZeros(global);
            long inherited = global == 0 ? 1 : 200 + globalWinner;

            assertThat(params.get(OWN)).isEqualTo(own == 0 ? inherited : 100 + ownWinner);
            assertThat(params.get(SampleParams.EAGER.in("mlx5_10"))).isEqualTo(inherited);
            assertThat(params.explain(OWN).source().kind())
                    .isEqualTo((own | global) == 0 ? Kind.DEFAULT : RANKS.get(own == 0 ? globalWinner : ownWinner));

            Path saved = directory.resolve("saved");
            params.save(saved);
            Params rank =
                    Params.builder().build(new Surroundings(Map.of(), Map.of(Params.SAVED_PROPERTY, saved.toString())));
            assertThat(rank.explain(OWN)).isEqualTo(params.explain(OWN));
        }
    }

    private Params withSources(int own, int global) {
        Params.Builder builder = Params.builder();
        Map<String, String> environment = new HashMap<>(homes());
        Map<String, String> properties = new HashMap<>();
        String[] texts = new String[RANKS.size()];
        for (int i = 0; i < texts.length; i++) {
            Map<String, String> values = new HashMap<>();
            if ((own >> i & 1) != 0) {
                values.put(OWN.name(), "" + (100 + i));
            }
            if ((global >> i & 1) != 0) {
                values.put(SampleParams.EAGER.name(), "" + (200 + i));
            }
            StringBuilder text = new StringBuilder();
            values.forEach((name, value) -> text.append(name + " = " + value + "\n"));
            texts[i] = text.toString();
            switch (i) {
                case 0 -> values.forEach(builder::set);
                case 1 -> values.forEach(builder::mca);
                case 2 -> properties.putAll(values);
                case 3 -> values.forEach((name, value) -> environment.put("JBTL_MCA_" + name, value));
                case 4 -> values.forEach((name, value) -> environment.put("OMPI_MCA_" + name, value));
                default -> {}
            }
        }
        SampleParams.write(directory.resolve("home/.jbtl/mca-params.properties"), texts[7]);
        SampleParams.write(directory.resolve("etc/mca-params.conf"), texts[9]);
        return builder.tune(SampleParams.write(directory.resolve("earlier.hocon"), texts[6]))
                .tune(SampleParams.write(directory.resolve("later.conf"), texts[5]))
                .config(ConfigFactory.parseString(texts[8]))
                .build(new Surroundings(environment, properties));
    }

    private Map<String, String> homes() {
        return Map.of("HOME", directory + "/home", "JBTL_SYSCONFDIR", directory + "/etc");
    }

    @Test
    void openMpisEnvironmentCountsAndJbtlsOwnBeatsIt() {
        Map<String, String> environment = new HashMap<>(homes());
        environment.put("OMPI_MCA_mpi_team_cache", "9");
        assertThat(Params.builder()
                        .build(new Surroundings(environment, Map.of()))
                        .get(SampleParams.CACHE))
                .isEqualTo(9);
        environment.put("JBTL_MCA_MPI_TEAM_CACHE", "7");
        assertThat(Params.builder()
                        .build(new Surroundings(environment, Map.of()))
                        .get(SampleParams.CACHE))
                .isEqualTo(7);
    }

    @Test
    void applicationConfGivesOnlyOurKeysAndItsUrlsStayClosed() throws IOException {
        Path remote = SampleParams.write(directory.resolve("remote.conf"), "btl_uct_rings = false");
        SampleParams.write(directory.resolve("cp/application.conf"), """
                db { password = secret, url = ${set.elsewhere} }
                btl.uct.mlx5_1.eager_limit = 4k
                include url("%1$s")
                include "%1$s"
                """.formatted(remote.toUri()));
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {directory.resolve("cp").toUri().toURL()}, before)) {
            thread.setContextClassLoader(loader);
            Params params = Params.builder().build(new Surroundings(homes(), Map.of("db.token", "secret")));

            assertThat(params.get(OWN)).isEqualTo(4096);
            assertThat(params.explain(OWN).source())
                    .hasToString("application config " + directory + "/cp/application.conf:2");
            assertThat(params.explain(SampleParams.RINGS).source().kind()).isEqualTo(Kind.DEFAULT);
            assertThat(params.warnings()).hasSize(2).allMatch(warning -> warning.contains("does not open"));
            params.save(directory.resolve("saved"));
            assertThat(Files.readString(directory.resolve("saved"))).doesNotContain("secret");
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    @Test
    void aDamagedHandOverIsNamed() {
        Path saved = SampleParams.write(directory.resolve("saved"), "version=1\ncount=1\n");
        Surroundings surroundings = new Surroundings(Map.of(), Map.of(Params.SAVED_PROPERTY, saved.toString()));
        assertThatThrownBy(() -> Params.builder().build(surroundings))
                .isInstanceOf(ParamException.class)
                .hasMessageContaining(saved.toString());
    }
}
