package io.jbtl.mpi.object;

import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInputStream;
import java.io.ObjectStreamClass;
import org.jspecify.annotations.Nullable;

/** Finds classes where the program would, which may be in a loader that does not see jbtl's. The JVM's filter applies. */
public final class ProgramObjectInput extends ObjectInputStream {
    private final Class<?> expected;

    /** The loader of {@code expected} is asked first, and then the thread's. */
    public ProgramObjectInput(InputStream in, Class<?> expected) throws IOException {
        super(in);
        this.expected = expected;
    }

    static Class<?> find(String name, Class<?> expected) throws ClassNotFoundException {
        for (ClassLoader loader : new @Nullable ClassLoader[] {
            expected.getClassLoader(), Thread.currentThread().getContextClassLoader()
        }) {
            try {
                if (loader != null) {
                    return Class.forName(name, false, loader);
                }
            } catch (ClassNotFoundException notThere) {
                // The next may have it.
            }
        }
        return Class.forName(name, false, ProgramObjectInput.class.getClassLoader());
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass description) throws IOException, ClassNotFoundException {
        try {
            return find(description.getName(), expected);
        } catch (ClassNotFoundException e) {
            // That knows the primitive types too.
            return super.resolveClass(description);
        }
    }
}
