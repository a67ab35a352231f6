package io.jbtl.junit;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.util.regex.Pattern;

/** Gives a rank that is a thread its own copy of the test's classes, the program's and package {@code mpi}, and so its own static fields. */
final class RankClassLoader extends ClassLoader {
    /** The ranks talk through jbtl's own classes, and report through JUnit's. */
    private static final Pattern SHARED = Pattern.compile(
            "io\\.jbtl\\.(bootstrap|btl|conn|discovery|gpu|memory|mpi|params|proxy|ring|spi|uct)\\..*|(com\\.typesafe\\.config|org\\.(assertj|jacoco|junit|opentest4j))\\..*");

    static {
        var _ = registerAsParallelCapable();
    }

    RankClassLoader(ClassLoader parent) {
        super(parent);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            URL file =
                    SHARED.matcher(name).matches() ? null : getParent().getResource(name.replace('.', '/') + ".class");
            Class<?> original = getParent().loadClass(name);
            if (file == null || file.getProtocol().equals("jrt") || original.getClassLoader() == null) {
                return original;
            }
            try (InputStream in = file.openStream()) {
                byte[] bytes = in.readAllBytes();
                // With the same source, a coverage tool counts the copy as the original.
                return defineClass(name, bytes, 0, bytes.length, original.getProtectionDomain());
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
