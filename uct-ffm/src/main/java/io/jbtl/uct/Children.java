package io.jbtl.uct;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** What must be closed before its owner, since UCT would otherwise use freed memory. Any thread may call. */
final class Children {
    interface Child extends AutoCloseable {
        @Override
        void close();
    }

    private final Set<Child> open = new LinkedHashSet<>();

    synchronized <T extends Child> T add(T child) {
        open.add(child);
        return child;
    }

    /** Returns whether the child was still open, so that only one caller releases it. */
    synchronized boolean remove(Child child) {
        return open.remove(child);
    }

    /** Closes the youngest first. */
    void close() {
        List<Child> left;
        synchronized (this) {
            left = new ArrayList<>(open);
        }
        for (Child child : left.reversed()) {
            child.close();
        }
    }
}
