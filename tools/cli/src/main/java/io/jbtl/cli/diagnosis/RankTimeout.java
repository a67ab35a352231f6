package io.jbtl.cli.diagnosis;

import io.jbtl.bootstrap.JobAbort;
import io.jbtl.cli.CommandFailure;
import io.jbtl.mpi.diagnosis.JobStateReport;
import io.jbtl.spi.provider.Bootstrap;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/** {@code --timeout} under {@code jbtl rank}, where no launcher of ours can ask the ranks: each reports for itself. */
public record RankTimeout(Duration timeout, Optional<Bootstrap> job, LocalRanks ranks) implements Runnable {
    /** The property that holds the timeout in milliseconds. */
    public static final String PROPERTY = "jbtl.rank.timeout";

    /** The ranks did not start at the same instant, and an abort ends those that have yet to report. */
    private static final Duration WAIT_FOR_OTHERS = Duration.ofSeconds(1);

    @Override
    public void run() {
        try {
            Thread.sleep(timeout);
            var states = new TreeMap<Integer, List<String>>();
            ranks.numbers().forEach(rank -> states.put(rank, ranks.describe(rank)));
            JobAbort.withinPatience(
                    () -> System.err.println("jbtl: the job has reached its --timeout." + JobStateReport.of(states)));
            Thread.sleep(WAIT_FOR_OTHERS);
        } catch (InterruptedException _) {
            return;
        }
        job.ifPresent(running -> running.abort(CommandFailure.TIMED_OUT, "it has reached its --timeout"));
        Runtime.getRuntime().halt(CommandFailure.TIMED_OUT);
    }
}
