package io.jbtl.params;

import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Properties;

/** The file in which a launcher hands assignments, with their sources, to its ranks. */
final class SavedParams {
    private static final String VERSION = "1";

    private SavedParams() {}

    static void write(Collection<Assignment> assignments, Path file) {
        Properties saved = new Properties();
        saved.setProperty("version", VERSION);
        saved.setProperty("count", Integer.toString(assignments.size()));
        int index = 0;
        for (Assignment assignment : assignments) {
            Source source = assignment.source();
            saved.setProperty(index + ".name", assignment.name());
            saved.setProperty(index + ".value", assignment.value());
            saved.setProperty(index + ".kind", source.kind().name());
            saved.setProperty(index + ".source", source.name());
            saved.setProperty(index + ".line", Integer.toString(source.line()));
            index++;
        }
        try (Writer out = Files.newBufferedWriter(file)) {
            saved.store(out, null);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot save the parameters in " + file, e);
        }
    }

    static List<Assignment> read(Path file) {
        try (Reader in = Files.newBufferedReader(file)) {
            Properties saved = new Properties();
            saved.load(in);
            if (!VERSION.equals(saved.getProperty("version"))) {
                throw new IllegalArgumentException("it is not of version " + VERSION);
            }
            List<Assignment> assignments = new ArrayList<>();
            int count = Integer.parseInt(field(saved, "count"));
            for (int i = 0; i < count; i++) {
                Source source = new Source(
                        Source.Kind.valueOf(field(saved, i + ".kind")),
                        field(saved, i + ".source"),
                        Integer.parseInt(field(saved, i + ".line")));
                assignments.add(new Assignment(field(saved, i + ".name"), field(saved, i + ".value"), source));
            }
            return assignments;
        } catch (IOException | IllegalArgumentException e) {
            throw new ParamException(
                    "cannot read the launcher's parameters in %s, which -D%s names: %s"
                            .formatted(file, Params.SAVED_PROPERTY, e),
                    e);
        }
    }

    private static String field(Properties saved, String key) {
        String value = saved.getProperty(key);
        if (value == null) {
            throw new IllegalArgumentException(key + " is missing");
        }
        return value;
    }
}
