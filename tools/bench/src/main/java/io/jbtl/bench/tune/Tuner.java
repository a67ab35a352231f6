package io.jbtl.bench.tune;

import io.jbtl.bench.harness.BadBenchmarkException;
import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.Threading;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * The program of each rank of {@code jbtl tune}. Its arguments are the file, a {@link Mode}, and the milliseconds that it has. It tunes
 * each domain over which rank 0 reaches another rank, and then the collectives.
 */
public final class Tuner {
    /** What a job does with a file that exists. */
    public enum Mode {
        /** It fails. */
        CREATE,
        REPLACE,
        /** It adds the domain {@code jvm} to what an earlier job has written, and leaves alone the parameters that all domains share. */
        EXTEND
    }

    /** The closing of the ranks and the launcher's own end take less than this. */
    private static final long END_MILLIS = 1000;

    /** A logger keeps its level only while something refers to it. */
    private static final Logger LAYERS_LOG = Logger.getLogger("io.jbtl");

    private Tuner() {}

    public static void main(String[] args) {
        long millis =
                Long.parseLong(args[2]) - ManagementFactory.getRuntimeMXBean().getUptime() - END_MILLIS;
        long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        Mode mode = Mode.valueOf(args[1]);
        try (Mpi mpi = Mpi.open(Threading.SINGLE)) {
            Team world = mpi.world();
            if (world.size() < 2) {
                throw new BadBenchmarkException("tuning needs two ranks or more.");
            }
            TuningFile file = world.rank() == 0 ? new TuningFile(Path.of(args[0]), mode) : null;
            if (file != null && mode != Mode.EXTEND) {
                System.err.println("jbtl: writing " + args[0]);
            }
            List<Subject> subjects = subjectsOf(world, mode != Mode.EXTEND);
            // The first layer has warned of the user's values. Later ones would warn of each clamped candidate.
            LAYERS_LOG.setLevel(Level.SEVERE);
            Map<String, String> chosen = new HashMap<>();
            for (int i = 0; i < subjects.size(); i++) {
                long now = System.nanoTime();
                new Search(world, subjects.get(i), chosen, file, now + (end - now) / (subjects.size() - i)).run();
            }
            mpi.closeTogether();
        }
    }

    private static List<Subject> subjectsOf(Team world, boolean withShared) {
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
        if (!withShared) {
            firstPeers.keySet().retainAll(List.of("jvm"));
        }
        List<Subject> subjects = new ArrayList<>();
        boolean habitsTaken = !withShared;
        for (var domain :
                new TreeMap<>(world.objects().<Map<String, Integer>>bcast(Map.class, firstPeers, 0)).entrySet()) {
            boolean withHabits =
                    !habitsTaken && List.of("jvm", "nio_sm", "posix", "sysv").contains(domain.getKey());
            subjects.add(Subject.ofDomain(domain.getKey(), domain.getValue(), withHabits));
            habitsTaken |= withHabits;
        }
        if (withShared) {
            subjects.add(Subject.ofCollectives(world.size()));
        }
        return subjects;
    }
}
