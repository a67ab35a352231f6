package io.jbtl.cli.api;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipEntry;
import org.jspecify.annotations.Nullable;

/**
 * Reads files from a class path as the JVM would find them, following each manifest's {@code Class-Path}. A jar is
 * opened only when a search reaches it. Like the JVM, it passes over entries that cannot be read.
 */
public final class ClassPath implements AutoCloseable {
    private static final int MAX_FILE_BYTES = 16 << 20;

    /** A folder, or a jar. */
    record Entry(File file, @Nullable JarFile jar) {
        boolean has(String name) {
            return jar == null ? new File(file, name).isFile() : jar.getEntry(name) != null;
        }

        /** Returns no bytes if the file cannot be read. */
        byte[] read(String name) {
            try (InputStream in =
                    jar == null ? new FileInputStream(new File(file, name)) : jar.getInputStream(new ZipEntry(name))) {
                return in == null ? new byte[0] : in.readNBytes(MAX_FILE_BYTES);
            } catch (IOException _) {
                return new byte[0];
            }
        }
    }

    private final Deque<File> unopened = new ArrayDeque<>();
    private final Set<File> seen = new HashSet<>();
    private final List<Entry> opened = new ArrayList<>();

    public ClassPath(List<String> entries) {
        for (String entry : expand(entries)) {
            unopened.add(new File(entry).getAbsoluteFile());
        }
    }

    public static List<String> split(String path) {
        return List.of(path.split(File.pathSeparator, -1));
    }

    public static String join(List<String> entries) {
        return String.join(File.pathSeparator, entries);
    }

    /** Replaces each {@code folder/*} with the folder's jars, as the {@code java} command does. */
    public static List<String> expand(List<String> entries) {
        List<String> expanded = new ArrayList<>();
        for (String entry : entries) {
            if (entry.equals("*") || entry.endsWith("/*")) {
                expanded.addAll(jarsIn(new File(entry.substring(0, entry.length() - 1)).getAbsoluteFile()));
            } else {
                expanded.add(entry);
            }
        }
        return expanded;
    }

    /** Sorted, because an ahead-of-time cache fits only the order that it was made with. */
    static List<String> jarsIn(File folder) {
        List<String> jars = new ArrayList<>();
        String[] names = folder.list();
        if (names != null) {
            Arrays.sort(names);
            for (String name : names) {
                if (name.endsWith(".jar") || name.endsWith(".JAR")) {
                    jars.add(new File(folder, name).getPath());
                }
            }
        }
        return jars;
    }

    /** The first entry that holds the file {@code name}. */
    @Nullable
    Entry find(String name) {
        for (int index = 0; index < opened.size() || openNext(); index++) {
            if (opened.get(index).has(name)) {
                return opened.get(index);
            }
        }
        return null;
    }

    private boolean openNext() {
        for (File file = unopened.poll(); file != null; file = unopened.poll()) {
            if (!seen.add(file)) {
                continue;
            }
            if (file.isDirectory()) {
                return opened.add(new Entry(file, null));
            }
            if (file.isFile() && openJar(file)) {
                return true;
            }
        }
        return false;
    }

    private boolean openJar(File file) {
        int before = opened.size();
        try {
            var jar = new JarFile(file, /* verify= */ false);
            opened.add(new Entry(file, jar));
            Manifest manifest = jar.getManifest();
            String more = manifest == null ? null : manifest.getMainAttributes().getValue(Attributes.Name.CLASS_PATH);
            if (more != null) {
                queueManifestEntries(file.getCanonicalFile().toURI(), more);
            }
        } catch (IOException _) {
            // The rank's JVM passes over it too, or reports it.
        }
        return opened.size() > before;
    }

    private void queueManifestEntries(URI jar, String urls) {
        for (String url : List.of(urls.strip().split(" ", -1)).reversed()) {
            try {
                if (!url.isEmpty()) {
                    unopened.push(new File(jar.resolve(url)));
                }
            } catch (IllegalArgumentException _) {
                // It is not the URL of a local file.
            }
        }
    }

    @Override
    public void close() throws IOException {
        for (Entry entry : opened) {
            if (entry.jar() != null) {
                entry.jar().close();
            }
        }
    }
}
