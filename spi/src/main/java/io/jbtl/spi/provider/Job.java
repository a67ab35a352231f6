package io.jbtl.spi.provider;

import java.lang.System.Logger.Level;
import java.util.function.Supplier;

/**
 * This process's place in the job, and its log. Any thread may use it.
 *
 * @param id a name that all ranks share
 * @param rank this process
 * @param size the number of ranks
 * @param localRanks the number of ranks on this machine
 * @param oneMachine whether loopback reaches every rank
 * @param verbosity the value of {@code btl_base_verbose}
 */
public record Job(String id, int rank, int size, int localRanks, boolean oneMachine, int verbosity) {
    /** Logs a warning that names this rank. */
    public void warn(String message) {
        log(Level.WARNING, message);
    }

    /** Logs a message that names this rank, if {@code btl_base_verbose} is at least {@code least}. */
    public void trace(int least, Supplier<String> message) {
        if (verbosity >= least) {
            log(Level.INFO, message.get());
        }
    }

    private void log(Level level, String message) {
        // Looked up late: starting the logging backend costs more than the rest of a quiet open.
        System.getLogger("io.jbtl").log(level, "rank " + rank + ": " + message);
    }
}
