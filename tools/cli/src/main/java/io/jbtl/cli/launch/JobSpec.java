package io.jbtl.cli.launch;

import io.jbtl.cli.UsageException;
import io.jbtl.cli.options.RanksPerJvm;
import io.jbtl.cli.program.Program;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * Ranks to start on this machine.
 *
 * @param programs that of each rank
 * @param ranksPerJvm a value of {@link RanksPerJvm}
 * @param bind whether each rank gets its own share of the cores, where they fit
 * @param keepGoing whether the others run on when a rank fails
 * @param grace how long a rank may take to end after SIGTERM
 */
public record JobSpec(
        List<Program> programs,
        int ranksPerJvm,
        boolean bind,
        boolean keepGoing,
        boolean reportBindings,
        JobStreams streams,
        Duration grace) {
    public static final Duration GRACE = Duration.ofSeconds(2);

    private static final int MAX_RANKS = 1024;

    public JobSpec {
        if (programs.isEmpty() || programs.size() > MAX_RANKS) {
            throw new UsageException(
                    "the number of ranks must be from 1 to " + MAX_RANKS + ", not " + programs.size() + ".");
        }
    }

    /** A job of one program, with no further options. */
    public JobSpec(Program program, int ranks, int ranksPerJvm, boolean bind) {
        this(
                Collections.nCopies(Math.max(0, ranks), program),
                ranksPerJvm,
                bind,
                false,
                false,
                JobStreams.PLAIN,
                GRACE);
    }

    int ranks() {
        return programs.size();
    }

    /** Returns the first program, which has the options of the whole job as each does. */
    Program program() {
        return programs.getFirst();
    }
}
