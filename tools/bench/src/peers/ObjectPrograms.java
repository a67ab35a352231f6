import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.MpiExecutor;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.TeamObjects;
import io.jbtl.mpi.Threading;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.IntConsumer;

/** Objects and a pool on the core, as object_programs.py has them on mpi4py. Each prints the nanoseconds of one step in the last of ten rounds. */
public class ObjectPrograms {
    private static final int ROUNDS = 10;

    record Particle(int id, double mass, String kind) implements Serializable {}

    private ObjectPrograms() {}

    public static void main(String[] args) {
        try (Mpi mpi = Mpi.open(Threading.MULTIPLE)) {
            Team team = mpi.world();
            var particle = new Particle(team.rank(), 0.5, "electron");
            switch (args[0]) {
                case "record" -> pingPong(team, particle);
                case "map" -> pingPong(team, new HashMap<>(Map.of("id", team.rank(), "mass", 0.5, "kind", "electron")));
                case "nested" -> pingPong(team, new ArrayList<>(List.of(particle, new ArrayList<>(List.of(1, 2, 3)))));
                case "allgather" ->
                    time(team, 20_000, 1, steps -> {
                        for (int i = 0; i < steps; i++) {
                            check(team.objects().allgather(particle).getLast().id() == team.size() - 1);
                        }
                    });
                case "pool" -> pool(team);
                default -> throw new IllegalArgumentException("there is no program " + args[0]);
            }
        }
    }

    private static void check(boolean right) {
        if (!right) {
            throw new AssertionError("a wrong result");
        }
    }

    private static void time(Team team, int steps, int parts, IntConsumer round) {
        long nanos = 0;
        for (int i = 0; i < ROUNDS; i++) {
            long start = System.nanoTime();
            round.accept(steps);
            nanos = System.nanoTime() - start;
        }
        if (team.rank() == 0) {
            System.out.println("time " + nanos / (double) (steps * parts));
        }
    }

    private static void pingPong(Team team, Object ball) {
        TeamObjects objects = team.objects();
        time(team, 20_000, 2, steps -> {
            for (int i = 0; i < steps; i++) {
                if (team.rank() == 0) {
                    objects.send(ball, 1, 0);
                    check(ball.equals(objects.recv(Object.class, 1, 0)));
                } else {
                    objects.send(objects.recv(Object.class, 0, 0), 0, 0);
                }
            }
        });
    }

    private static void pool(Team team) {
        try (MpiExecutor pool = MpiExecutor.open(team)) {
            if (pool != null) {
                time(team, 2_000, 1, steps -> {
                    List<Future<Integer>> results = new ArrayList<>();
                    for (int i = 0; i < steps; i++) {
                        results.add(pool.submit(() -> 0));
                    }
                    results.forEach(ObjectPrograms::checkZero);
                });
            }
        }
    }

    private static void checkZero(Future<Integer> result) {
        try {
            check(result.get() == 0);
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }
}
