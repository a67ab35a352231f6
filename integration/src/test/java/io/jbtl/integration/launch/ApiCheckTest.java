package io.jbtl.integration.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.Checkout;
import io.jbtl.integration.launch.Command.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shows that {@code scripts/check-api} can fail, and does so only for what is exported. */
@Tag("slow")
class ApiCheckTest {
    private static final Path CHECK = Checkout.ROOT.resolve("scripts/check-api");
    private static final String SEND = "void send(int tag);";

    @TempDir
    Path folder;

    private String manual = "Call `Api.send`.";

    private Path release(String exports, String api, String internal) throws IOException {
        Path out = Files.createTempDirectory(folder, "release");
        Path classes = out.resolve("classes");
        tool(
                "javac",
                "-d",
                classes,
                Files.writeString(out.resolve("module-info.java"), "module m { " + exports + " }"),
                Files.writeString(out.resolve("Api.java"), "package p; public interface Api { " + api + " }"),
                Files.writeString(
                        out.resolve("Impl.java"), "package p.impl; public interface Impl { " + internal + " }"));
        tool("jar", "-cf", out.resolve("m.jar"), "-C", classes, ".");
        return out;
    }

    private static void tool(String name, Object... words) {
        String[] arguments = Arrays.stream(words).map(Object::toString).toArray(String[]::new);
        assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }

    private Result checkAgainst(Path next) throws Exception {
        Path baseline = release("exports p; exports p.impl to java.sql;", SEND, SEND);
        Files.writeString(Files.createDirectory(baseline.resolve("manual")).resolve("README.md"), manual);
        return new Command(folder, CHECK, baseline, next).mayBuild().run();
    }

    @Test
    void additionsAndHiddenChangesPass() throws Exception {
        assertThat(checkAgainst(release("exports p;", SEND + "static void open() {}", ""))
                        .succeeded())
                .contains("holds (packages compared: 1)");
    }

    @Test
    void aChangedMethodFails() throws Exception {
        Result result = checkAgainst(release("exports p;", "void send(long tag);", SEND));
        assertThat(result.failed(1)).contains("is broken");
        assertThat(result.out()).contains("REMOVED METHOD", "send(int)");
    }

    @Test
    void anIntendedChangePassesIfTheManualNeverShowedItOrTheChangelogDoes() throws Exception {
        Path next = release("exports p;", "", SEND);
        Files.writeString(next.resolve("api-changes"), "# A comment.\np.Api#send(int)\n");
        assertThat(checkAgainst(next).failed(1)).contains("shows send", "CHANGELOG.md");

        Path changelog = Files.writeString(next.resolve("CHANGELOG.md"), "`send` has gone.");
        checkAgainst(next).succeeded();

        Files.delete(changelog);
        manual = "Call `Api.sendAll`.";
        checkAgainst(next).succeeded();
    }

    @Test
    void aWithdrawnExportFails() throws Exception {
        assertThat(checkAgainst(release("", SEND, SEND)).failed(1)).contains("no longer exported: m/p");
    }

    @Test
    void aBaselineThatIsNoCommitFails() throws Exception {
        assertThat(new Command(folder, CHECK, "no-such-tag").run().failed(1)).contains("no-such-tag, is no commit");
    }
}
