package io.jbtl.integration.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.Checkout;
import io.jbtl.integration.launch.Command.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How the scripts get their tools on machines unlike this one. The installers are fakes, and the PATH is bare. */
class ScriptTest {
    @TempDir
    Path folder;

    private Path bin;

    @BeforeEach
    void makeBarePath() throws Exception {
        bin = Files.createDirectory(folder.resolve("bin"));
        String link = "for t in readlink mkdir flock env tail rm touch; do ln -s \"$(command -v $t)\" bin; done";
        new Command(folder, "sh", "-c", link).run().succeeded();
    }

    private void fake(Path file, String body) throws IOException {
        Files.createDirectories(file.getParent());
        assertThat(Files.writeString(file, "#!/bin/bash\n" + body).toFile().setExecutable(true))
                .isTrue();
    }

    private Command shell(String script) throws IOException {
        Path tools = Checkout.ROOT.resolve("scripts/lib/tools.sh");
        return new Command(folder, "/bin/bash", "-euo", "pipefail", "-c", ". \"$0\"; " + script, tools)
                .env("PATH", bin)
                .env("JBTL_NO_INSTALL", "")
                .env("JBTL_CACHE", folder.resolve("my cache"));
    }

    @Test
    void anOlderDefaultJavaIsPassedOver() throws Exception {
        Path old = folder.resolve("jdk 17");
        for (String tool : List.of("java", "javac")) {
            fake(old.resolve("bin").resolve(tool), "");
        }
        Files.writeString(old.resolve("release"), "JAVA_VERSION=\"17.0.2\"\n");
        Files.createSymbolicLink(bin.resolve("java"), old.resolve("bin/java"));
        Files.createSymbolicLink(
                Files.createDirectory(folder.resolve(".jdks")).resolve("new"),
                Path.of(System.getProperty("java.home")));
        String home = shell("need_jdk; printf %s \"$JAVA_HOME\"")
                .env("JAVA_HOME", old)
                .env("HOME", folder)
                .run()
                .succeeded();
        assertThat(Path.of(home, "release")).content().containsPattern("JAVA_VERSION=\"(2[5-9]|[3-9]\\d)");
    }

    @Test
    void withNoInstallerThePackagesAreNamed() throws Exception {
        assertThat(shell("need_maven").run().failed(1)).contains("no Maven", "install maven");
        assertThat(shell("need_debian one two").run().failed(1)).contains("Debian packages: one two");
    }

    @Test
    void aptGetIsUsedAndSaidButPrintsNothing() throws Exception {
        fake(bin.resolve("sudo"), "shift; exec \"$@\"");
        fake(bin.resolve("apt-get"), "echo noise; echo \"$*\" >>calls");
        assertThat(shell("need_maven").run()).isEqualTo(new Result(0, "", "jbtl: installing maven with apt-get\n"));
        assertThat(folder.resolve("calls")).content().contains("update", "install --no-install-recommends maven");
    }

    @Test
    void micromambaServesWhereAptGetDoesNotAndOnlyOnce() throws Exception {
        fake(bin.resolve("micromamba"), "mkdir -p \"$5\"/{bin,conda-meta}; touch \"$5/conda-meta/maven-3.9.json\"");
        Result first = shell("need_maven; echo \"$PATH\"").run();
        assertThat(first.succeeded()).endsWith("/my cache/maven/bin\n");
        assertThat(first.err()).contains("installing maven=3 from conda-forge");
        assertThat(shell("need_maven; echo \"$PATH\"").run()).isEqualTo(new Result(0, first.out(), ""));
    }
}
