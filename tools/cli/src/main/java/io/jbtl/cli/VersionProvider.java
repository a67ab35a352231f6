package io.jbtl.cli;

import io.jbtl.uct.UctException;
import io.jbtl.uct.Ucx;
import java.io.IOException;
import java.io.InputStream;
import java.util.Properties;
import picocli.CommandLine.IVersionProvider;

/** What {@code --version} prints: the versions that a report of a fault needs. */
final class VersionProvider implements IVersionProvider {
    @Override
    public String[] getVersion() throws IOException {
        var build = new Properties();
        try (InputStream in = VersionProvider.class.getResourceAsStream("version.properties")) {
            build.load(in);
        }
        return new String[] {"jbtl " + build.getProperty("version"), ucx(), "Java " + Runtime.version()};
    }

    private static String ucx() {
        String home = System.getenv().getOrDefault("JBTL_UCX_HOME", "");
        try {
            return "UCX " + Ucx.version().orElse("of unknown version") + " (" + (home.isBlank() ? "the system's" : home)
                    + ")";
        } catch (UctException e) {
            return "no UCX: " + e.getMessage();
        }
    }
}
