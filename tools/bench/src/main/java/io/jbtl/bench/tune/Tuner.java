package io.jbtl.bench.tune;

import io.jbtl.bench.harness.BadBenchmarkException;
import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Threading;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The program of each rank of {@code jbtl tune}. Its arguments are the file, whether that may be replaced, and the milliseconds that it
 * has. It tunes each domain over which rank 0 reaches another rank, and then the collectives.
 */
public final class Tuner {
    /** The start of a rank, its closing and the launcher's own end take about this long. */
    private static final long END_MILLIS = 1500;

    private Tuner() {}

    public static void main(String[] args) {
        long end = System.currentTimeMillis() + Long.parseLong(args[2]) - END_MILLIS;
        try (Mpi mpi = Mpi.open(Threading.SINGLE)) {
            Team world = mpi.world();
            if (world.size() < 2) {
                throw new BadBenchmarkException("tuning needs two ranks or more.");
            }
            TuningFile file;
            try {
                file = world.rank() == 0 ? new TuningFile(Path.of(args[0]), Boolean.parseBoolean(args[1])) : null;
            } catch (BadBenchmarkException refusal) {
                // The others leave in order, so that only this is reported.
                var _ = world.objects().bcast(Boolean.class, false, 0);
                mpi.closeTogether();
                throw refusal;
            }
            if (!world.objects().bcast(Boolean.class, true, 0)) {
                mpi.closeTogether();
                return;
            }
            List<Subject> subjects = subjectsOf(world);
            Map<String, String> chosen = new LinkedHashMap<>();
            for (int i = 0; i < subjects.size(); i++) {
                long now = System.currentTimeMillis();
                new Search(world, subjects.get(i), chosen, file, now + (end - now) / (subjects.size() - i)).run();
            }
            if (file != null) {
                System.err.println("jbtl: wrote " + args[0] + ", with " + chosen.size()
                        + (chosen.size() == 1 ? " value" : " values"));
            }
            mpi.closeTogether();
        }
    }

    private static List<Subject> subjectsOf(Team world) {
        Map<String, Integer> firstPeers = new HashMap<>();
        for (int peer = 1; peer < world.size(); peer++) {
            // The route is certain only once the two have met.
            if (world.rank() == 0) {
                world.ssend(Span.empty(), peer, 0);
                firstPeers.putIfAbsent(world.route(peer).domain(), peer);
            } else if (world.rank() == peer) {
                var _ = world.recv(Span.empty(), 0, 0);
            }
        }
        List<Subject> subjects = new ArrayList<>();
        boolean habitsTaken = false;
        for (var domain :
                new TreeMap<>(world.objects().<Map<String, Integer>>bcast(Map.class, firstPeers, 0)).entrySet()) {
            boolean withHabits =
                    !habitsTaken && List.of("jvm", "nio_sm", "posix", "sysv").contains(domain.getKey());
            subjects.add(Subject.ofDomain(domain.getKey(), domain.getValue(), withHabits));
            habitsTaken |= withHabits;
        }
        subjects.add(Subject.ofCollectives(world.size()));
        return subjects;
    }
}
