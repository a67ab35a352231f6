package io.jbtl.uct;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What must be closed before its owner, since UCT would otherwise use freed memory. Any thread may call. */
final class OwnedResources {
    interface Resource extends AutoCloseable {
        @Override
        void close();
    }

    private final Set<Resource> open = new LinkedHashSet<>();

    synchronized <T extends Resource> T add(T resource) {
        open.add(resource);
        return resource;
    }

    /** Returns whether the resource was still open, so that only one caller releases it. */
    synchronized boolean remove(Resource resource) {
        return open.remove(resource);
    }

    /** Closes them in the reverse order of their opening. */
    void close() {
        List<Resource> left;
        synchronized (this) {
            left = new ArrayList<>(open);
        }
        for (Resource resource : left.reversed()) {
            resource.close();
        }
    }
}
