package io.jbtl.bench.tune;

import io.jbtl.bench.harness.BadBenchmarkException;
import io.jbtl.params.Params;
import io.jbtl.params.Source;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;

/** The file that rank 0 writes. It is replaced, whole, after every step, so it holds what is known however the run ends. */
final class TuningFile {
    private static final String HEAD =
            "# Written by jbtl tune. Pass it to --tune, or save it as ~/.jbtl/mca-params.properties.\n";

    private static final Set<Source.Kind> KEPT =
            Set.of(Source.Kind.COMMAND_LINE, Source.Kind.TUNE_FILE, Source.Kind.USER_FILE, Source.Kind.SITE_FILE);

    private final Path path;
    private final Map<String, String> sections = new LinkedHashMap<>();

    /** What the user's files and options set, and no section has taken up. It stays, since this file may replace one of those. */
    private final Properties given = new Properties();

    TuningFile(Path path, boolean overwrites) {
        this.path = path;
        Params params = Params.load();
        Stream.of(
                        params.settings().stream().flatMap(setting -> Stream.ofNullable(setting.asked())),
                        params.unused().stream(),
                        params.passedOver().stream())
                .flatMap(assignments -> assignments)
                .filter(assignment -> KEPT.contains(assignment.source().kind()))
                .forEach(assignment -> given.setProperty(assignment.name(), assignment.value()));
        try {
            if (!overwrites || !Files.isRegularFile(path)) {
                Files.writeString(Files.createFile(path), HEAD);
            }
        } catch (FileAlreadyExistsException e) {
            throw new BadBenchmarkException(
                    path + " exists. Give another --output" + (overwrites ? "." : ", or --force to replace it."));
        } catch (IOException e) {
            throw new BadBenchmarkException("cannot write " + path + " (" + e + "). Give another --output.");
        }
    }

    /** {@code names} are those that the sections now set. */
    void set(String title, String text, Set<String> names) {
        given.keySet().removeAll(names);
        sections.put(title, "\n# " + title + "\n" + text);
        try {
            var rest = new StringWriter();
            if (!given.isEmpty()) {
                given.store(rest.append('\n'), " As it was given");
            }
            Path real = path.toRealPath();
            Path draft = real.resolveSibling(
                    real.getFileName() + "." + ProcessHandle.current().pid());
            Files.move(
                    Files.writeString(draft, HEAD + String.join("", sections.values()) + rest),
                    real,
                    StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write " + path, e);
        }
    }
}
