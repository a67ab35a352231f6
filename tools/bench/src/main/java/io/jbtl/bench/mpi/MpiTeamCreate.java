package io.jbtl.bench.mpi;

import io.jbtl.mpi.Team;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** {@code team-create}: creates the team of all ranks in reverse, and closes it. Try it with {@code mpi_team_cache}. */
final class MpiTeamCreate extends MpiTrial {
    private final int[] reversed;
    private boolean wrong;

    MpiTeamCreate(MpiSession session) {
        super(session);
        reversed =
                IntStream.range(0, world.size()).map(i -> world.size() - 1 - i).toArray();
    }

    @Override
    public void run(int count) {
        for (int i = 0; i < count; i++) {
            try (Team team = world.create(reversed)) {
                wrong |= team.rank() != reversed[world.rank()];
            }
        }
    }

    @Override
    public void verify() {
        if (wrong) {
            throw new IllegalStateException("rank " + world.rank() + " had the wrong place in a team");
        }
    }

    @Override
    public Map<String, Object> details() {
        Map<String, Object> details = new TreeMap<>(session.mpi.counters());
        details.keySet().removeIf(name -> !name.startsWith("team_") && !name.endsWith("_builds"));
        return details;
    }
}
