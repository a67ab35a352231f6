package io.jbtl.bench.tune;

import io.jbtl.bench.harness.BadBenchmarkException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashMap;
import java.util.Map;

/** The file that rank 0 writes. It is replaced, whole, after every step, so it holds what is known however the run ends. */
final class TuningFile {
    private static final String HEAD =
            "# Written by jbtl tune. Pass it to --tune, or save it as ~/.jbtl/mca-params.properties.\n";

    private final Path path;
    private final Map<String, String> sections = new LinkedHashMap<>();

    TuningFile(Path path, boolean overwrites) {
        this.path = path;
        try {
            if (!overwrites || !Files.isRegularFile(path)) {
                Files.writeString(Files.createFile(path), HEAD);
            }
        } catch (FileAlreadyExistsException e) {
            throw new BadBenchmarkException(
                    path + " exists. Give another --output" + (overwrites ? "." : ", or --force to replace it."));
        } catch (IOException e) {
            throw new BadBenchmarkException("cannot write " + path + ": " + e);
        }
    }

    void set(String title, String text) {
        sections.put(title, "\n# " + title + "\n" + text);
        try {
            Path real = path.toRealPath();
            Path draft = real.resolveSibling(
                    real.getFileName() + "." + ProcessHandle.current().pid());
            Files.move(
                    Files.writeString(draft, HEAD + String.join("", sections.values())),
                    real,
                    StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException("cannot write " + path, e);
        }
    }
}
