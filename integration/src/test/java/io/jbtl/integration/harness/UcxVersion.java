package io.jbtl.integration.harness;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The two installations of UCX that the tests run on. */
public enum UcxVersion {
    /** Whichever the system has. */
    SYSTEM,
    /** The one under {@code JBTL_TEST_UCX_HOME}. */
    RECENT;

    /** Makes a process with this environment load this version, or skips the test if it is absent. */
    public void select(Map<String, String> environment) {
        environment.remove("JBTL_UCX_HOME");
        if (this == RECENT) {
            String home = System.getenv("JBTL_TEST_UCX_HOME");
            assumeTrue(
                    home != null && Files.isDirectory(Path.of(home)),
                    "JBTL_TEST_UCX_HOME names no UCX prefix; scripts/test sets it");
            environment.put("JBTL_UCX_HOME", home);
        }
    }
}
