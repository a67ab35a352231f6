package io.jbtl.cli.bench;

import io.jbtl.cli.UsageException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.IntFunction;

/** The program of each rank of {@code jbtl bench}. Only rank 0 prints. */
public final class BenchRank {
    /** The JIT has done most of its work once the first size has run. */
    private static final int LATER_WARM_UP_FRACTION = 5;

    private BenchRank() {}

    public static void main(String[] args) throws IOException {
        Request request = Request.of(List.of(args));
        run(Benchmarks.find(request.test(), request.level(), request.virtualThreads() > 0), request);
    }

    private static <S extends Session> void run(Benchmark<S> benchmark, Request request) throws IOException {
        try (S session = benchmark.open().apply(request)) {
            IntFunction<Trial> trials = size -> benchmark.trial().apply(session, size);
            if (request.turns().isEmpty()) {
                measure(benchmark, request, session, trials);
            } else {
                Turns.serve(Path.of(request.turns()), session, trials);
            }
            // No rank may close while another still sends to it.
            var _ = session.max(0);
        }
    }

    private static void measure(Benchmark<?> benchmark, Request request, Session session, IntFunction<Trial> trials)
            throws IOException {
        List<Integer> sizes = request.size() == Request.TABLE ? benchmark.sizes() : List.of(request.size());
        Report report = new Report(request, benchmark.metric(), session.size());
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
                Measurement measurement = trial instanceof SelfTimed timed
                        ? timed.measure(request.time())
                        : stopwatch.measure(request.time(), benchmark.metric() == Metric.TIME);
                if (session.rank() == 0) {
                    report.print(size, trial, measurement);
                }
            } catch (UsageException beyondLimit) {
                if (first) {
                    throw beyondLimit;
                }
                say(session, "the table ends here: " + beyondLimit.getMessage());
                return;
            }
        }
    }

    private static void say(Session session, String progress) {
        if (session.rank() == 0) {
            System.err.println("jbtl: " + progress);
        }
    }
}
