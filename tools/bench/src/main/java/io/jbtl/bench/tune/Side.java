package io.jbtl.bench.tune;

import io.jbtl.bench.harness.Figures;
import io.jbtl.bench.harness.Trial;
import io.jbtl.bench.mpi.MpiBenchmarks;
import io.jbtl.bench.mpi.MpiSession;
import io.jbtl.mpi.Team;
import io.jbtl.params.Params;
import io.jbtl.params.Setting;
import io.jbtl.spi.Btl;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A layer of its own, opened with some values, and the times of a subject's tests on it. All ranks open and close it together. */
final class Side implements AutoCloseable {
    private static final long TURN_NANOS = 1_500_000;

    /** For each test, the microseconds of one message in each turn. Every rank that measures has the same. */
    final List<Figures> times = new ArrayList<>();

    private final MpiSession session;
    private final List<Trial> trials = new ArrayList<>();
    private final int[] counts;

    Side(Subject subject, Map<String, String> values) {
        Params.Builder params = Params.builder();
        values.forEach(params::set);
        session = new MpiSession(Btl.builder().params(params.build()).open(), mpi -> {
            Team world = mpi.world();
            boolean measures =
                    subject.peer() == Subject.ALL_RANKS || world.rank() == 0 || world.rank() == subject.peer();
            return Objects.requireNonNull(world.split(measures ? 0 : 1 + world.rank(), 0));
        });
        for (Subject.Test test : subject.tests()) {
            trials.add(MpiBenchmarks.trial(test.name(), session, test.size()));
            times.add(new Figures());
        }
        counts = new int[trials.size()];
    }

    /** Returns false on a rank that only waits. */
    boolean measures() {
        return session.size() > 1;
    }

    /** Returns the parameters as they have come out, within what the transport allows. */
    Map<String, Setting> settings() {
        Map<String, Setting> settings = new HashMap<>();
        session.btl.params().settings().forEach(setting -> settings.put(setting.name(), setting));
        return settings;
    }

    /** Returns whether the condition holds on any rank that measures. */
    boolean onAny(boolean condition) {
        return session.max(condition ? 1 : 0) != 0;
    }

    /** Runs a test for about the time of a turn, and notes its time unless this is a warm-up. */
    void takeTurn(int test, boolean counted) {
        Trial trial = trials.get(test);
        int count = Math.max(1, counts[test]);
        var _ = session.max(0);
        long start = System.nanoTime();
        trial.run(count);
        long nanos = Math.max(1, session.max(System.nanoTime() - start));
        trial.verify();
        counts[test] = Math.clamp(count * TURN_NANOS / nanos, 1, 64 * count);
        if (counted) {
            times.get(test).add(nanos / 1e3 / count / trial.messagesPerOperation());
        }
    }

    @Override
    public void close() {
        var _ = session.max(0);
        session.close();
    }
}
