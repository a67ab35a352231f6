package io.jbtl.integration.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.Checkout;
import io.jbtl.integration.launch.Command.Result;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The verdict of {@code scripts/test}. */
@Tag("slow")
class TestSummaryTest {
    private static final String PASSED = "<testcase classname='A' name='a'/>";
    private static final String SKIPPED = "<testcase classname='B' name='b'><skipped message='no card'/></testcase>";

    @TempDir
    static Path folder;

    @BeforeAll
    static void compile() {
        String source = Checkout.ROOT.resolve("scripts/lib/TestSummary.java").toString();
        ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
        assertThat(javac.run(System.out, System.err, "-d", folder.toString(), source))
                .isZero();
    }

    private static Result summarise(boolean ci, int mavenStatus, String tests) throws Exception {
        Files.writeString(folder.resolve("TEST-x.xml"), "<testsuite>" + tests + "</testsuite>");
        return new Command(folder, Command.JAVA, "-cp", folder, "TestSummary", mavenStatus, folder)
                .env("CI", ci)
                .run();
    }

    @Test
    void aSkipIsListedAndFailsOnlyUnderCi() throws Exception {
        assertThat(summarise(false, 0, PASSED + SKIPPED).succeeded())
                .isEqualTo("SKIPPED B b: no card\n1 passed, 0 failed, 1 skipped\n");
        summarise(true, 0, PASSED + SKIPPED).failed(1);
    }

    @Test
    void aBrokenBuildOrAnEmptyRunFails() throws Exception {
        summarise(false, 0, "").failed(1);
        Result broken = summarise(false, 1, PASSED);
        broken.failed(1);
        assertThat(broken.out()).endsWith("1 passed, 1 failed, 0 skipped\n");
    }
}
