package io.jbtl.cli.api;

import io.jbtl.cli.UsageException;
import java.util.Locale;

/** The values of {@code --api}: which package {@code mpi} a program gets. */
public enum MpiApi {
    AUTO,
    MPIJAVA,
    OPENMPI,
    MPJ_EXPRESS,
    NONE;

    public static final String CHOICES = "auto|mpijava|openmpi|mpj-express|none";

    public static MpiApi parse(String word) {
        for (MpiApi api : values()) {
            if (api.word().equalsIgnoreCase(word)) {
                return api;
            }
        }
        throw new UsageException("--api takes " + CHOICES + ", not '" + word + "'.");
    }

    /** The name on the command line. For a skin it also names its folder in {@code lib}, and its marker resource. */
    public String word() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Whether this is a package {@code mpi} of jbtl's own. */
    public boolean isSkin() {
        return this == MPIJAVA || this == OPENMPI;
    }
}
