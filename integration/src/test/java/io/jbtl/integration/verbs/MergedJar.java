package io.jbtl.integration.verbs;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Merges a class path into one jar, uncompressed because the guest inflates slowly. */
final class MergedJar {
    private MergedJar() {}

    static Path write(Path jar, List<Path> classPath) throws IOException {
        try (FileSystem target =
                FileSystems.newFileSystem(jar, Map.of("create", true, "compressionMethod", "STORED"))) {
            for (Path entry : classPath) {
                if (Files.isDirectory(entry)) {
                    copy(entry, target);
                } else {
                    try (FileSystem source = FileSystems.newFileSystem(entry)) {
                        copy(source.getPath("/"), target);
                    }
                }
            }
        }
        return jar;
    }

    private static void copy(Path root, FileSystem target) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path copy = target.getPath("/", root.relativize(file).toString());
                Files.createDirectories(copy.getParent());
                if (copy.startsWith("/META-INF/services")) {
                    Files.writeString(
                            copy, Files.readString(file) + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
                } else if (!copy.startsWith("/META-INF") && Files.notExists(copy)) {
                    Files.copy(file, copy);
                }
            }
        }
    }
}
