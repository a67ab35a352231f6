package io.jbtl.params;

/**
 * Where a value came from. Immutable, so any thread may use it.
 *
 * @param name the file, variable or property; empty where the kind says it all
 * @param line counted from 1, or 0 where there is none
 */
public record Source(Kind kind, String name, int line) {
    /** In order of precedence, highest first. */
    public enum Kind {
        CODE("code"),
        COMMAND_LINE("--mca"),
        SYSTEM_PROPERTY("system property"),
        ENVIRONMENT("environment variable"),
        TUNE_FILE("tune file"),
        USER_FILE("user file"),
        APPLICATION_CONFIG("application config"),
        SITE_FILE("site file"),
        DEFAULT("default");

        private final String label;

        Kind(String label) {
            this.label = label;
        }
    }

    Source atLine(int number) {
        return new Source(kind, name, number);
    }

    @Override
    public String toString() {
        return kind.label + (name.isEmpty() ? "" : " " + name) + (line > 0 ? ":" + line : "");
    }
}
