package io.jbtl.cli.info;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.cli.UsageException;
import io.jbtl.discovery.inventory.Inventory;
import io.jbtl.params.Params;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The example's inventory is of version 1, which every later release must read: do not bring it up to date. */
class InventoryReaderTest {
    private static final List<String> REPLACEMENTS = List.of(
            "null",
            "0",
            "-1",
            "23",
            "56",
            "1e999",
            "0.5",
            "9223372036854775807",
            "99999999999999999999999",
            "true",
            "[]",
            "{}",
            "\"\"",
            "\"self\"",
            "\"tcp\"",
            "\"rndv\"",
            "\"lo\"",
            "\"a\\nb\"",
            "\"accelerator\"",
            "[[[[");

    @TempDir
    Path directory;

    private Inventory read(String json) throws IOException {
        return InventoryReader.read(Files.writeString(directory.resolve("node.json"), json));
    }

    @Test
    void aDamagedInventoryIsRefusedOrPlannedAndPrinted() throws IOException {
        String clean = Files.readString(InfoRun.INVENTORY);
        List<MatchResult> values = Pattern.compile("(?<=: )(\"[^\"]*\"|\\d+|\\[[^\\[\\]{}]*])")
                .matcher(clean)
                .results()
                .toList();
        Random random = new Random(9);
        int planned = 0;
        for (int round = 0; round < 240; round++) {
            MatchResult value = values.get(random.nextInt(values.size()));
            StringBuilder damaged = new StringBuilder(clean);
            switch (round % 8) {
                case 0 -> damaged.setLength(random.nextInt(clean.length()));
                case 1 -> damaged.setCharAt(random.nextInt(clean.length()), (char) random.nextInt(256));
                default ->
                    damaged.replace(value.start(), value.end(), REPLACEMENTS.get(random.nextInt(REPLACEMENTS.size())));
            }
            try {
                Inventory inventory = read(damaged.toString());
                InfoReport report =
                        InfoReport.of(inventory, Params.builder().isolated().build(), false, 1, false);
                assertThat(TextReport.of(report)).contains("Global parameters");
                assertThat(read(JsonReport.of(report))).isEqualTo(inventory);
                planned++;
            } catch (UsageException e) {
                assertThat(e).hasMessageContaining("node.json");
            }
        }
        assertThat(planned).isBetween(20, 220);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "\"version\": 1|\"version\": 2|it has version 2, and this jbtl reads 1",
                "jbtl-inventory|other|its format is not",
                "\"max_bcopy\": 8255|\"max_bcopy\": -1|domains[3].transports[0].iface.am.max_bcopy must be",
                "\"name\": \"irdma0\"|\"name\": \"TCP\"|tcp is listed twice",
                "\"failures\"|failures|line 6"
            })
    void saysWhatIsWrongAndWhere(String from, String to, String message) {
        assertThatThrownBy(() -> read(Files.readString(InfoRun.INVENTORY).replace(from, to)))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining(message);
    }

    @Test
    void refusesWhatIsEmptyHugeDeepOrTwoInOne() throws IOException {
        for (String json : List.of(
                "", "[".repeat(100_000), Files.readString(InfoRun.INVENTORY).repeat(2))) {
            assertThatThrownBy(() -> read(json)).isInstanceOf(UsageException.class);
        }
        assertThatThrownBy(() -> InventoryReader.read(Path.of("/dev/zero"))).hasMessageContaining("8 MiB");
    }

    @Test
    void survivesAByteOrderMarkAndToolsThatRoundLargeNumbers() throws IOException {
        String clean = Files.readString(InfoRun.INVENTORY);
        assertThat(read("\ufeff" + clean.replace("9223372036854775807", "9223372036854776000")))
                .isEqualTo(read(clean));
    }
}
