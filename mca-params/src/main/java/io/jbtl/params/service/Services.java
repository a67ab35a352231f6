package io.jbtl.params.service;

import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;

/** Finds services, also in a jar that was merged from many and has kept only one service file of each name. */
public final class Services {
    private Services() {}

    /** Returns the thread's class loader, unless that sees no jbtl or another copy, as where a framework has loaded jbtl in a child loader. */
    public static ClassLoader loaderFor(Class<?> service) {
        ClassLoader ofThread = Thread.currentThread().getContextClassLoader();
        try {
            if (ofThread != null
                    && Class.forName(service.getName(), false, ofThread).equals(service)) {
                return ofThread;
            }
        } catch (ClassNotFoundException absent) {
            // The service's own loader is left.
        }
        return service.getClassLoader();
    }

    /**
     * Returns what the loader finds, and then those of jbtl's own implementations that are on the class path and that it has missed.
     *
     * @param ours their class names. Each has a public constructor with no arguments
     */
    public static <S> List<S> load(Class<S> service, ServiceLoader<S> loader, String... ours) {
        List<S> found = new ArrayList<>();
        List<String> missing = new ArrayList<>(List.of(ours));
        for (S each : loader) {
            found.add(each);
            missing.remove(each.getClass().getName());
        }
        // Modules cannot be merged, and keep their implementations to themselves.
        for (String name : service.getModule().isNamed() ? List.<String>of() : missing) {
            try {
                found.add(service.cast(Class.forName(name, true, service.getClassLoader())
                        .getConstructor()
                        .newInstance()));
            } catch (ClassNotFoundException absent) {
                // The program does without that part of jbtl.
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("cannot make a " + name, e);
            }
        }
        return found;
    }
}
