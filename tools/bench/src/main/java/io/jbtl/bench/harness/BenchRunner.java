package io.jbtl.bench.harness;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.IntFunction;

/** Runs one rank's part of a benchmark, at each of its sizes. Only rank 0 prints. */
public final class BenchRunner {
    /** The JIT has done most of its work once the first size has run. */
    private static final int LATER_WARM_UP_FRACTION = 5;

    private BenchRunner() {}

    /** {@code trials} sets the test up at a size, or throws {@link BadBenchmarkException} on every rank. */
    public static void run(Benchmark benchmark, BenchRequest request, BenchSession session, IntFunction<Trial> trials)
            throws IOException {
        if (request.turns().isEmpty()) {
            measure(benchmark, request, session, trials);
        } else {
            TurnServer.serve(Path.of(request.turns()), session, trials);
        }
        // No rank may close while another still sends to it.
        var _ = session.max(0);
    }

    private static void measure(
            Benchmark benchmark, BenchRequest request, BenchSession session, IntFunction<Trial> trials)
            throws IOException {
        List<Integer> sizes = request.size() == BenchRequest.TABLE ? benchmark.sizes() : List.of(request.size());
        BenchReport report = new BenchReport(request, benchmark.metric(), session.size());
        for (int size : sizes) {
            boolean first = size == sizes.getFirst();
            Duration warmUp = first ? request.warmUp() : request.warmUp().dividedBy(LATER_WARM_UP_FRACTION);
            try (Trial trial = trials.apply(size)) {
                Stopwatch stopwatch = new Stopwatch(session, trial);
                if (first && !warmUp.isZero()) {
                    say(session, "warming up " + request.test() + " at level " + request.level());
                }
                stopwatch.warmUp(warmUp);
                if (first) {
                    say(session, "measuring " + (sizes.size() == 1 ? size + " bytes" : sizes.size() + " sizes"));
                }
                Measurement measurement = trial instanceof SelfTimedTrial timed
                        ? timed.measure(request.time())
                        : stopwatch.measure(request.time(), benchmark.metric() == Metric.TIME);
                if (session.rank() == 0) {
                    report.print(size, trial, measurement);
                }
            } catch (BadBenchmarkException beyondLimit) {
                if (first) {
                    throw beyondLimit;
                }
                say(session, "the table ends here: " + beyondLimit.getMessage());
                return;
            }
        }
    }

    private static void say(BenchSession session, String progress) {
        if (session.rank() == 0) {
            System.err.println("jbtl: " + progress);
        }
    }
}
