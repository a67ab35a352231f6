package io.jbtl.bench.tune;

import io.jbtl.bench.harness.BadBenchmarkException;
import io.jbtl.params.Assignment;
import io.jbtl.params.Params;
import io.jbtl.params.Source;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The file that rank 0 writes. It is replaced, whole, after every step, so it holds what is known however the run ends. */
final class TuningFile {
    private static final String HEAD =
            "# Written by jbtl tune. Pass it to --tune, or put it into ~/.jbtl as mca-params.properties.\n";
    private static final String GIVEN = "\n# As it was given\n";

    private static final Set<Source.Kind> KEPT =
            Set.of(Source.Kind.COMMAND_LINE, Source.Kind.TUNE_FILE, Source.Kind.USER_FILE, Source.Kind.SITE_FILE);

    private final Path path;
    private final Map<String, String> sections = new LinkedHashMap<>();

    /** What the user's files and options set. It stays unless a section has the name, since this file may replace one of those. */
    private final Map<String, String> given = new TreeMap<>();

    TuningFile(Path path, Tuner.Mode mode) {
        this.path = path;
        Params params = Params.load();
        List<Assignment> passedOver = params.passedOver();
        Stream.of(
                        params.settings().stream().flatMap(setting -> Stream.ofNullable(setting.asked())),
                        params.unused().stream(),
                        passedOver.stream())
                .flatMap(assignments -> assignments)
                .filter(assignment -> isKept(assignment, passedOver))
                .forEach(assignment -> given.put(assignment.name(), assignment.value()));
        try {
            if (mode == Tuner.Mode.CREATE || !Files.isRegularFile(path)) {
                Files.writeString(Files.createFile(path), HEAD);
            }
            sections.put("", mode == Tuner.Mode.EXTEND ? Files.readString(path).split(GIVEN, -1)[0] : HEAD);
        } catch (IOException e) {
            throw new BadBenchmarkException("cannot write " + path + " (" + e + "). Give another --output.");
        }
    }

    /** The environment also has a site's choice of Open MPI's components, and their values. Those are not meant for jbtl. */
    private static boolean isKept(Assignment assignment, List<Assignment> passedOver) {
        return assignment.source().kind() == Source.Kind.ENVIRONMENT
                ? !assignment.name().equals("btl") && !passedOver.contains(assignment)
                : KEPT.contains(assignment.source().kind());
    }

    /** Adds a section, or replaces the one of that title. */
    void set(String title, List<String> comments, Map<String, String> values) {
        sections.put(title, "\n# " + title + "\n# " + String.join("\n# ", comments) + "\n" + lines(values));
        String measured = String.join("", sections.values());
        given.keySet().removeIf(name -> measured.contains("\n" + name + " = "));
        try {
            Path real = path.toRealPath();
            // The copy brings the file's permissions along.
            Path draft = Files.copy(
                    real,
                    real.resolveSibling(
                            real.getFileName() + "." + ProcessHandle.current().pid()));
            Files.writeString(draft, measured + (given.isEmpty() ? "" : GIVEN + lines(given)));
            Files.move(draft, real, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write " + path, e);
        }
    }

    /** A file whose name has another ending is read in Open MPI's format, which differs only in having no escapes. */
    private String lines(Map<String, String> values) {
        String lines = values.entrySet().stream()
                .map(value -> value.getKey() + " = " + value.getValue() + "\n")
                .collect(Collectors.joining());
        return path.toString().toLowerCase(Locale.ROOT).endsWith(".properties") ? lines.replace("\\", "\\\\") : lines;
    }
}
