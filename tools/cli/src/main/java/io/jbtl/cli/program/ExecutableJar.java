package io.jbtl.cli.program;

import io.jbtl.cli.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/**
 * What {@code java -jar} takes from a manifest. The JVM follows its {@code Class-Path} by itself.
 *
 * @param jvmOptions stand for {@code Add-Exports} and {@code Add-Opens}
 */
record ExecutableJar(Path path, String mainClass, List<String> jvmOptions) {
    static ExecutableJar read(Path path) {
        if (!Files.isRegularFile(path)) {
            throw new UsageException("cannot find the jar " + path.toAbsolutePath() + ".");
        }
        Attributes attributes;
        try (var jar = new JarFile(path.toFile(), /* verify= */ false)) {
            Manifest manifest = jar.getManifest();
            attributes = manifest == null ? new Attributes() : manifest.getMainAttributes();
        } catch (IOException e) {
            throw new UsageException("cannot read " + path + " as a jar: " + e.getMessage() + ".");
        }
        String mainClass = attributes.getValue(Attributes.Name.MAIN_CLASS);
        if (mainClass == null || mainClass.isBlank()) {
            throw new UsageException("the manifest of " + path + " has no Main-Class. Name the main class, as in -cp "
                    + path + " org.example.Main.");
        }
        List<String> options = new ArrayList<>();
        for (String attribute : List.of("Add-Exports", "Add-Opens")) {
            String packages = attributes.getValue(attribute);
            for (String each : packages == null ? new String[0] : packages.split(" ", -1)) {
                if (each.contains("/")) {
                    options.add("--" + attribute.toLowerCase(Locale.ROOT) + "=" + each + "=ALL-UNNAMED");
                }
            }
        }
        return new ExecutableJar(path, mainClass.strip(), options);
    }
}
