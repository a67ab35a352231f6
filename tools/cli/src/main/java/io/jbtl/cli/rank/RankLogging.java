package io.jbtl.cli.rank;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;

/**
 * Has jbtl's logger print each record as one line, and a job's warning once. {@code java.util.logging} makes one of these
 * when something first logs, so a quiet rank pays nothing. The program's own loggers keep the JDK's configuration.
 */
public final class RankLogging {
    private static final String CLASS_PROPERTY = "java.util.logging.config.class";
    private static final String FILE_PROPERTY = "java.util.logging.config.file";

    /** It gives way to a configuration of the user's. */
    static void installLater() {
        if (System.getProperty(CLASS_PROPERTY) == null) {
            System.setProperty(CLASS_PROPERTY, "io.jbtl.cli.rank.RankLogging");
        }
    }

    public RankLogging() throws IOException {
        String users = System.getProperty(FILE_PROPERTY);
        Path file =
                users != null ? Path.of(users) : Path.of(System.getProperty("java.home"), "conf", "logging.properties");
        String ours = users != null
                ? ""
                : "\nio.jbtl.useParentHandlers=false\nio.jbtl.handlers=" + LineHandler.class.getName();
        try (var text = new SequenceInputStream(
                Files.newInputStream(file), new ByteArrayInputStream(ours.getBytes(StandardCharsets.ISO_8859_1)))) {
            LogManager.getLogManager().readConfiguration(text);
        }
    }

    /** Prints to standard error. */
    public static final class LineHandler extends Handler {
        @Override
        public void publish(LogRecord record) {
            String line = (record.getMessage() + (record.getThrown() == null ? "" : ": " + record.getThrown()))
                    .replaceAll("\\s*\\R\\s*", " ");
            if (record.getLevel().intValue() < Level.WARNING.intValue()) {
                System.err.println("jbtl: " + line);
            } else if (isFirstInJob(line)) {
                System.err.println("jbtl: warning: " + line);
            }
        }

        /** The first rank to create the warning's file prints it. Ranks under another launcher have no folder in common. */
        private static boolean isFirstInJob(String warning) {
            String folder = System.getProperty(RankMain.SESSION_DIRECTORY, System.getProperty(RankMain.OWN_FOLDER));
            UUID name = UUID.nameUUIDFromBytes(
                    warning.replaceFirst("^rank \\d+: ", "").getBytes(StandardCharsets.UTF_8));
            try {
                File marker = new File(folder, "warned-" + name);
                boolean first = marker.createNewFile();
                if (System.getProperty(RankMain.SESSION_DIRECTORY) == null) {
                    marker.deleteOnExit();
                }
                return first;
            } catch (IOException | IllegalStateException _) {
                return true;
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }
}
