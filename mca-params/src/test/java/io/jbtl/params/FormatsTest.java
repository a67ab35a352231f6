package io.jbtl.params;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FormatsTest {
    private static final Param<Long> EAGER = SampleParams.EAGER.in("irdma0");

    @TempDir
    Path directory;

    private Params read(String name, String text) {
        return SampleParams.tuned(SampleParams.write(directory.resolve(name), text));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.properties", "a.hocon", "a.conf", "A.PROPERTIES", "tune"})
    void aFileAsPeopleSaveItGivesTheCleanResult(String name) {
        Random random = new Random(3);
        for (int round = 0; round < 60; round++) {
            int kib = 1 + random.nextInt(64);
            String end = pick(random, "\n", "\r\n", "\r");
            String key =
                    pick(random, EAGER.name(), EAGER.name().toUpperCase(Locale.ROOT), "btl.uct.irdma0.eager_limit");
            String value =
                    pick(random, kib + "k", kib + " KB", "" + kib * 1024, "0x" + Integer.toHexString(kib * 1024));
            String quote = pick(random, "", "\"", "'");
            int blanks = random.nextInt(3);
            String text = pick(random, "", "\ufeff") + "# réglé à Zürich" + end
                    + EAGER.name() + " = 77" + end.repeat(1 + blanks)
                    + pick(random, "", "  ", "\t") + key + pick(random, "=", " = ", ": ", "\t:\t", "\u00a0=\u00a0")
                    + quote + value + quote + pick(random, "", "  ", " # why") + pick(random, "", end);
            Setting setting = read(name, text).explain(EAGER);
            assertThat(setting.value()).as(text).isEqualTo(Integer.toString(kib * 1024));
            assertThat(setting.source())
                    .as(text)
                    .isEqualTo(new Source(
                            Source.Kind.TUNE_FILE, directory.resolve(name).toString(), 3 + blanks));
        }
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.properties", "a.hocon", "a.conf"})
    void damageYieldsOnlyOurOwnErrorWhichNamesTheFile(String name) {
        Random random = new Random(4);
        String alphabet = "\\\"'${}[]=:#,.-^/*\n u0é";
        int refused = 0;
        for (int round = 0; round < 200; round++) {
            StringBuilder text = new StringBuilder("btl_uct_flags = \"send,put\"\nbtl.uct.tcp.eager_limit: 8k\n");
            for (int edit = random.nextInt(4); edit >= 0; edit--) {
                text.insert(random.nextInt(text.length()), alphabet.charAt(random.nextInt(alphabet.length())));
            }
            try {
                read(name, text.toString()).warnings();
            } catch (ParamException e) {
                assertThat(e).hasMessageContaining(name);
                refused++;
            }
        }
        assertThat(refused).isBetween(1, 199);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.properties", "a.hocon", "a.conf"})
    void latin1CommentsPassAndUtf16IsNamed(String name) throws IOException {
        String text = "# réglé\n" + EAGER.name() + " = 4k\n";
        Path file = directory.resolve(name);
        assertThat(SampleParams.tuned(Files.writeString(file, text, ISO_8859_1)).get(EAGER))
                .isEqualTo(4096);
        Files.writeString(file, text, UTF_16);
        assertThatThrownBy(() -> SampleParams.tuned(file)).hasMessageContaining("save it as UTF-8");
    }

    @Test
    void anOpenMpiFileWorksUnchanged() {
        Params params = read("mca-params.conf", """
                /* Two
                   lines. */
                // One line.
                pml = ob1
                btl_tcp_if_exclude = lo,docker0,127.0.0.1/8
                plm_rsh_agent = ssh : rsh
                mca_base_env_list = A=1;B=${HOME}
                btl_uct_memory_domains = ^tcp,sysv
                -x FOO=bar --mca coll_tuned_priority -1 -mca btl_uct_irdma0_eager_limit "4 KB" --mca btl_uct_flags send,put
                """);
        assertThat(params.get(SampleParams.DOMAINS)).hasToString("^tcp,sysv");
        assertThat(params.get(EAGER)).isEqualTo(4096);
        assertThat(params.explain(SampleParams.FLAGS).value()).isEqualTo("send,put");
        assertThat(params.explain(SampleParams.FLAGS).source().line()).isEqualTo(9);
        assertThat(params.warnings()).isEmpty();
        assertThat(params.passedOver()).extracting(Assignment::name).contains("pml", "coll_tuned_priority");
    }

    @Test
    void propertiesKeepJavasContinuationsAndEscapes() {
        Params params = read("a.properties", """
                ! a comment that ends in \\
                btl_uct_memory_domains = posix,\\
                    \\u0074cp
                btl_uct_irdma0_eager_limit 4k
                """);
        assertThat(params.get(SampleParams.DOMAINS)).hasToString("posix,tcp");
        assertThat(params.explain(EAGER).explanation()).contains("a.properties:4");
    }

    @Test
    void hoconNestsListsSubstitutesAndIncludesFiles() {
        SampleParams.write(directory.resolve("sub/base.hocon"), "\nbtl_uct_rings = off\n");
        Params params = read("a.hocon", """
                include "sub/base.hocon"
                small = 4k
                btl.uct {
                  memory_domains = [posix, tcp]
                  irdma0 { eager_limit = ${small} }
                }
                """);
        assertThat(params.get(SampleParams.DOMAINS)).hasToString("posix,tcp");
        assertThat(params.get(EAGER)).isEqualTo(4096);
        assertThat(params.explain(SampleParams.RINGS).source().toString()).endsWith("base.hocon:2");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "a.conf|btl {~ uct.rings = false~}|a.conf:1: this looks like HOCON; rename",
                "a.conf|btl.uct.memory_domains = [posix]|rename the file so that it ends in .hocon",
                "a.conf|#~btl_uct_rings|a.conf:2: expected name = value",
                "a.conf|--mca btl_uct_rings|a.conf:1: expected --mca name value",
                "a.conf|/* btl_uct_rings = false|no closing */",
                "a.conf|btl_uct_absent0_eager_limit = lots|btl_uct_absent0_eager_limit = \"lots\"",
                "a.properties|btl.uct {~rings = false~}|looks like HOCON",
                "a.properties|--mca btl_uct_rings false|ends in .conf",
                "a.properties|[btl_uct]~rings = false|no sections",
                "a.properties|~x = \\u12|a.properties:2",
                "a.properties|btl_uct_eager_limit =|expected a size",
                "a.hocon|btl_uct_eager_limit = 8.192|ambiguous",
                "a.hocon|btl_uct_eager_limit = 010|octal",
                "a.hocon|btl_uct_memory_domains = posix,tcp|as HOCON",
                "a.hocon|btl_uct_rings = ${nowhere}|nowhere",
                "a.hocon|btl.uct.rings = false~btl = uct|HOCON would drop one",
                "a.hocon|include \"a.hocon\"|include itself",
                "a.hocon|include \"absent.hocon\"|absent.hocon: there is no such file",
                "a.hocon|include classpath(\"a.conf\")|only files"
            })
    void aMistakeIsNamed(String name, String text, String message) {
        assertThatThrownBy(() -> read(name, text.replace('~', '\n')))
                .isInstanceOf(ParamException.class)
                .hasMessageContaining(message);
    }

    /** A file: URL would be read if URLs were followed, and needs no server. */
    @ParameterizedTest
    @ValueSource(strings = {"include url(\"%s\")", "include \"%s\"", "a { include required(url(\"%s\")) }"})
    void aTuningFileNeverOpensAUrl(String include) {
        Path target = SampleParams.write(directory.resolve("target.conf"), "btl_uct_rings = false");
        assertThatThrownBy(() -> read("a.hocon", include.formatted(target.toUri())))
                .hasMessageContaining("never opens a URL");
    }

    @Test
    void whatIsTooLargeIsRefused() {
        assertThat(read("a.conf", "#".repeat(ParamFile.MAX_BYTES)).passedOver()).isEmpty();
        assertThatThrownBy(() -> read("a.conf", "#".repeat(ParamFile.MAX_BYTES + 1)))
                .hasMessageContaining("at most 1 MiB");
        assertThatThrownBy(() -> SampleParams.tuned(Path.of("/dev/zero"))).hasMessageContaining("at most 1 MiB");
        assertThatThrownBy(() -> read("a.hocon", "a = x\n" + "a = ${a}${a}\n".repeat(40)))
                .hasMessageContaining("substitutions");
        assertThatThrownBy(() -> read("a.hocon", "a.b = 1\n".repeat(4097))).hasMessageContaining("4096 keys");
        assertThatThrownBy(() -> read("a.hocon", "a = " + "[".repeat(100_000))).hasMessageContaining("too deeply");
    }

    @Test
    void anUnreadableFileIsNamed() {
        assertThatThrownBy(() -> SampleParams.tuned(directory.resolve("no.conf")))
                .hasMessageContaining("no.conf: there is no such file");
        assertThatThrownBy(() -> SampleParams.tuned(directory))
                .isInstanceOf(ParamException.class)
                .hasMessageContaining(directory.toString());
    }
}
