package io.jbtl.cli.info;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.jr.ob.JSON;
import io.jbtl.params.Params;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InfoTest {
    @TempDir
    Path directory;

    @Test
    void parsableHasSizesInBytesAndFlagsAsAList() {
        assertThat(InfoRun.ofExample("--parsable", "--tune", InfoRun.TUNING).values())
                .containsEntry("btl_uct_irdma0_eager_limit", "4096")
                .containsEntry("btl_uct_irdma0_max_send_size", "8231")
                .containsEntry("btl_uct_irdma0_flags", "send,put,get,put-am,get-am,atomic-am")
                .containsEntry("btl_uct_posix_eager_limit", "8232")
                .doesNotContainKeys("btl_uct_eager_limit", "btl_uct_tcp_eager_limit", "btl_uct_mlx5_0_eager_limit");
    }

    @Test
    void theGuidesWorkedExampleIsWhatInfoPrints() throws IOException {
        InfoRun info = InfoRun.ofExample("--tune", InfoRun.TUNING, "--level", 1);
        String guide = Files.readString(InfoRun.ROOT.resolve("docs/tuning.md"));
        List<String> shown = guide.split("```text\n", -1)[1]
                .split("```", -1)[0]
                .lines()
                .filter(line -> !line.equals("..."))
                .toList();
        assertThat((info.out() + info.err())
                        .replace(InfoRun.TUNING.getParent() + "/", ".../")
                        .lines())
                .containsSubsequence(shown);
        assertThat(shown).anyMatch(line -> line.contains("clamped"));
        assertThat(guide).contains(Files.readString(InfoRun.TUNING));
    }

    @Test
    void theReferenceIsInStepWithTheCode() throws IOException {
        assertThat(Files.readString(InfoRun.ROOT.resolve("docs/parameters.md")))
                .as("run: scripts/jbtl info --reference > docs/parameters.md")
                .isEqualTo(InfoRun.run("--reference").out());
        assertThat(Params.builder().isolated().build().settings())
                .allSatisfy(setting -> assertThat(setting.param().description())
                        .as(setting.name())
                        .isNotBlank());
    }

    @Test
    void jsonExplainsAValueAndIsItselfAnInventory() throws IOException {
        String json = InfoRun.ofExample("--json", "--tune", InfoRun.TUNING).out();
        JsonNode clamped = new JsonNode("", JSON.std.anyFrom(json))
                .get("parameters").list(1000, node -> node).stream()
                        .filter(node -> node.get("name").text().equals("btl_uct_irdma0_max_send_size"))
                        .findFirst()
                        .orElseThrow();
        assertThat(clamped.get("asked_for").text()).isEqualTo("64k");
        assertThat(clamped.get("clamped_by").text()).contains("am.max_bcopy on rc_verbs is 8255");
        assertThat(clamped.get("source").value())
                .isEqualTo(Map.of("kind", "tune-file", "name", InfoRun.TUNING.toString(), "line", 6));
        assertThat(InventoryReader.read(Files.writeString(directory.resolve("saved.json"), json)))
                .isEqualTo(InventoryReader.read(InfoRun.INVENTORY));
    }

    @Test
    void theTemplateChangesNothingWhetherOrNotItsLinesAreUncommented() throws IOException {
        Map<String, String> defaults = InfoRun.ofExample("--parsable").values();
        String template = InfoRun.ofExample("--template").out();
        assertThat(template.lines()).allMatch(line -> line.isEmpty() || line.startsWith("#"));
        // The domain tcp is unused unless it is named.
        assertThat(defaults.keySet())
                .allMatch(name -> name.startsWith("btl_uct_tcp_") || template.contains("\n#" + name + " = "));

        Path file = Files.writeString(directory.resolve("all.properties"), template.replaceAll("(?m)^#(?=\\w)", ""));
        InfoRun uncommented = InfoRun.ofExample("--parsable", "--tune", file);
        assertThat(uncommented.values()).isEqualTo(defaults);
        assertThat(uncommented.err()).isEmpty();
    }

    @Test
    void theTemplateKeepsWhatTheUserSet() throws IOException {
        Path file = Files.writeString(
                directory.resolve("kept.properties"),
                InfoRun.ofExample("--template", "--tune", InfoRun.TUNING, "--mca", "btl_uct_devices", "irdma\\d:1")
                        .out());
        assertThat(InfoRun.ofExample("--parsable", "--tune", file).values())
                .containsEntry("btl_uct_irdma0_eager_limit", "4096")
                .containsEntry("btl_uct_devices", "irdma\\d:1");
        assertThat(file).content().contains("\nbtl_uct_mlx5_0_eager_limit = 8k");
    }

    @Test
    void saysWhereAPriorityLevelReachesTheWire() {
        assertThat(InfoRun.ofExample("--mca", "btl_uct_traffic_class", "0:184").out())
                .containsOnlyOnce("Priority levels reach the wire as traffic class 0:184")
                .contains("Priority levels do not reach the wire");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--mca btl_uct_posix_eager_limit 4kx|2|btl_uct_posix_eager_limit = \"4kx\" (--mca)",
                "--mca btl_uct_flags send,putt|2|unknown flag \"putt\"",
                "--mca btl_uct_memory_domains mlx5_0|2|no memory domain is left",
                "--tune absent.conf|2|absent.conf: there is no such file",
                "--json --parsable|2|choose one",
                "--level 0|2|--level takes 1 to 9",
                "--mca btl_uct_posix_eager_limt 1|0|did you mean btl_uct_posix_eager_limit?",
                "--mca btl ^uct|0|leaves out uct"
            })
    void badInputIsNamedOnStandardError(String args, int status, String message) {
        InfoRun info = InfoRun.ofExample((Object[]) args.split(" ", -1));
        assertThat(info.status()).isEqualTo(status);
        assertThat(info.err()).contains(message).doesNotContain("\tat ");
    }
}
