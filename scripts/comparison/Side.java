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
        /** Stays alive between its turns, and needs warming. */
        JVM,
        /** Stays alive between its turns. */
        NATIVE,
        /** Is started for each turn. */
        PERFTEST
    }

    String label() {
        return path.isEmpty() ? library : library + " " + path;
    }
}
