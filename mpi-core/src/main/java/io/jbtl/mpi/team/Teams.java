package io.jbtl.mpi.team;

import io.jbtl.mpi.Team;
import io.jbtl.mpi.message.Engine;
import io.jbtl.mpi.message.Group;
import io.jbtl.mpi.message.Mailbox;
import io.jbtl.mpi.message.RankMap;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Endpoint;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** A rank's teams. */
public final class Teams {
    private final Engine engine;
    private final LiveTeam world;
    private final RankMap all;
    private final Map<Integer, Team> numbered = new ConcurrentHashMap<>();

    public Teams(Engine engine, Btl btl) {
        this.engine = engine;
        all = new RankMap(IntStream.range(0, btl.size()).toArray());
        Mailbox mailbox = engine.mailboxes.open(engine.mailboxes.takeId());
        world = new LiveTeam(new Group(engine, all, btl.rank(), Endpoint.NO_LEVEL, mailbox, null));
    }

    public Team world() {
        return world;
    }

    public Team world(int number) {
        if (number < 0) {
            throw new IllegalArgumentException("the number of a world is 0 or more, not " + number);
        }
        engine.enter();
        try {
            return numbered.computeIfAbsent(
                    number,
                    _ -> new LiveTeam(new Group(
                            engine, all, world.rank(), Endpoint.NO_LEVEL, engine.mailboxes.numbered(number), null)));
        } finally {
            engine.gate.exit();
        }
    }
}
