package io.jbtl.cli.threads;

import io.jbtl.cli.api.MpiApi;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.URLConnection;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.Manifest;
import org.jspecify.annotations.Nullable;

/** Says which classes each rank has its own copy of, and reads and rewrites each once for all ranks. Any thread may call it. */
final class ProgramClasses {
    /** Below {@code io.jbtl}, the packages that all ranks share. */
    private static final List<String> SHARED_PACKAGES = List.of(
            "bootstrap.",
            "btl.",
            "cli.threads.",
            "conn.",
            "discovery.",
            "gpu.",
            "memory.",
            "mpi.",
            "params.",
            "proxy.",
            "ring.",
            "spi.",
            "uct.");

    /** Each skin keeps a rank's state behind this one class, which reaches the skin's others through an interface called {@code Session}. */
    private static final String MPI_CLASS = "mpi.MPI";

    private static final String JBTL = "io.jbtl.";

    /** A class file, and where it came from. */
    static final class Definition {
        final byte[] bytes;
        final CodeSource source;
        final @Nullable Manifest manifest;

        private Definition(byte[] bytes, URL location, @Nullable Manifest manifest) {
            this.bytes = bytes;
            this.source = new CodeSource(location, (CodeSigner[]) null);
            this.manifest = manifest;
        }
    }

    private final Map<String, Optional<Definition>> byName = new ConcurrentHashMap<>();

    /** How the URL of each of the skin's classes begins, or null if the program has no skin. */
    private final @Nullable String skin;

    ProgramClasses(MpiApi api) {
        String file = MPI_CLASS.replace('.', '/') + ".class";
        URL url = api.isSkin() ? ClassLoader.getSystemResource(file) : null;
        skin = url == null ? null : url.toString().substring(0, url.toString().length() - file.length());
    }

    /** Returns null for a class that the ranks share, or that does not exist. */
    @Nullable
    Definition find(String name) throws ClassNotFoundException {
        try {
            return isShared(name)
                    ? null
                    : byName.computeIfAbsent(name, this::read).orElse(null);
        } catch (UncheckedIOException e) {
            throw new ClassNotFoundException(name, e.getCause());
        }
    }

    private static boolean isShared(String name) {
        if (name.startsWith(JBTL) && !name.equals(SystemCalls.RANK_SYSTEM)) {
            for (String shared : SHARED_PACKAGES) {
                if (name.startsWith(shared, JBTL.length())) {
                    return true;
                }
            }
        }
        // Typesafe Config is in jbtl's API.
        return name.startsWith("java.") || name.startsWith("com.typesafe.config.");
    }

    private boolean isSharedOfSkin(String name, URL url) {
        return skin != null
                && url.toString().startsWith(skin)
                && (name.startsWith(JBTL) ? name.endsWith(".Session") : !name.equals(MPI_CLASS));
    }

    private Optional<Definition> read(String name) {
        String file = name.replace('.', '/') + ".class";
        URL url = ClassLoader.getSystemResource(file);
        if (url == null || url.getProtocol().equals("jrt") || isSharedOfSkin(name, url)) {
            return Optional.empty();
        }
        try {
            URLConnection connection = url.openConnection();
            byte[] bytes;
            try (InputStream in = connection.getInputStream()) {
                bytes = name.equals(SystemCalls.RANK_SYSTEM)
                        ? in.readAllBytes()
                        : SystemCalls.redirect(in.readAllBytes());
            }
            if (connection instanceof JarURLConnection jar) {
                return Optional.of(new Definition(bytes, jar.getJarFileURL(), jar.getManifest()));
            }
            String up =
                    "./" + "../".repeat(name.length() - name.replace(".", "").length());
            return Optional.of(
                    new Definition(bytes, URI.create(url.toString()).resolve(up).toURL(), null));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
