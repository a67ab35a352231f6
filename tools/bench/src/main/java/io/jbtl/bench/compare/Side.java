package io.jbtl.bench.compare;

import java.util.List;

/**
 * A program to measure.
 *
 * @param library its name; of several sides with one name, the best counts
 * @param path which of the library's paths it takes, or empty
 * @param words the arguments of scripts/peers/start
 */
record Side(String library, String path, Kind kind, int ranks, List<String> words) {
    enum Kind {
        /** Needs warming. */
        JVM,
        NATIVE,
        /** Takes its orders and answers in a form of its own. */
        PERFTEST
    }

    String label() {
        return path.isEmpty() ? library : library + " " + path;
    }
}
