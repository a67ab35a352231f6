package io.jbtl.mpi.communicator;

import io.jbtl.mpi.Team;
import io.jbtl.mpi.collective.NodeMap;
import io.jbtl.mpi.collective.ScheduleCache;
import io.jbtl.mpi.internal.Counter;
import io.jbtl.mpi.internal.MpiParams;
import io.jbtl.mpi.p2p.CommContext;
import io.jbtl.mpi.p2p.RankMap;
import io.jbtl.mpi.p2p.matching.MatchQueues;
import io.jbtl.mpi.progress.ProgressEngine;
import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Endpoint;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A rank's teams through their lives: built, live, dormant, reserved, adopted and torn down. */
public final class CommunicatorRegistry {
    private final ProgressEngine engine;
    private final Btl btl;
    private final RankMap all;
    private final ScheduleCache worldPlanner;
    private final Team world;
    private final Map<Integer, Team> numbered = new ConcurrentHashMap<>();
    private final @Nullable CommunicatorCache cache;
    private long builds;

    public CommunicatorRegistry(ProgressEngine engine, Btl btl) {
        this.engine = engine;
        this.btl = btl;
        Params params = btl.params();
        cache = params.get(MpiParams.TEAM_CACHE)
                ? new CommunicatorCache(
                        params.get(MpiParams.TEAM_CACHE_SIZE), params.get(MpiParams.TEAM_CACHE_EVICTION))
                : null;
        all = new RankMap(IntStream.range(0, btl.size()).toArray());
        worldPlanner = plannerOf(all);
        world = worldOn(engine.contextIds.open(engine.contextIds.takeId()));
    }

    public Team world() {
        return world;
    }

    public Team world(int number) {
        if (number < 0) {
            throw new IllegalArgumentException("the number of a world is 0 or more, not " + number);
        }
        Team known = numbered.get(number);
        if (known != null) {
            return known;
        }
        engine.enter();
        try {
            return numbered.computeIfAbsent(number, _ -> worldOn(engine.contextIds.numbered(number)));
        } finally {
            engine.lock.exit();
        }
    }

    private Team worldOn(MatchQueues mailbox) {
        return new Communicator(
                this, new CommContext(engine, all, btl.rank(), Endpoint.NO_LEVEL, mailbox, null), worldPlanner, null);
    }

    ScheduleCache plannerOf(RankMap ranks) {
        engine.counters.add(Counter.TOPOLOGY_BUILDS, 1);
        NodeMap topology = new NodeMap(ranks.size(), member -> btl.node(ranks.worldRank(member)));
        return new ScheduleCache(topology, ranks.rankOf(btl.rank()));
    }

    boolean votes() {
        return cache != null;
    }

    @Nullable
    CommunicatorState reserve(CommunicatorIdentity identity) {
        return cache == null ? null : cache.reserve(identity).orElse(null);
    }

    void restore(CommunicatorState reserved) {
        engine.contextIds.close(reserved.id, false);
        Objects.requireNonNull(cache).restore(reserved).ifPresent(this::evict);
    }

    Team adopt(CommunicatorState reserved, MatchQueues mailbox) {
        engine.counters.add(Counter.TEAM_CACHE_HITS, 1);
        reserved.lives++;
        return begin(reserved, mailbox);
    }

    /** Returns a serial number, which the team takes if this rank is its first member. */
    long beginBuild() {
        engine.counters.add(Counter.TEAM_BUILDS, 1);
        engine.counters.add(Counter.TEAM_CACHE_MISSES, votes() ? 1 : 0);
        return ++builds;
    }

    /** Gives up the id of a build that every member knows to have failed. */
    void abandon(int id) {
        engine.contextIds.close(id, true);
        engine.contextIds.returnId(id, true);
    }

    Team begin(CommunicatorState body, MatchQueues mailbox) {
        RankMap ranks = body.identity.ranks();
        CommContext group = new CommContext(
                engine, ranks, ranks.rankOf(btl.rank()), body.identity.level(), mailbox, body.firstKeys);
        return new Communicator(this, group, body.planner, body);
    }

    /** Ends a life, whose operations are all done. */
    void end(CommunicatorState body) {
        engine.contextIds.close(body.id, true);
        if (cache != null && engine.contextIds.hasLivesLeft(body.id) && isSound(body)) {
            cache.admit(body).ifPresent(this::evict);
        } else {
            tearDown(body);
        }
    }

    private void evict(CommunicatorState body) {
        engine.counters.add(Counter.TEAM_CACHE_EVICTIONS, 1);
        tearDown(body);
    }

    private void tearDown(CommunicatorState body) {
        engine.defer(() -> engine.contextIds.returnId(body.id, isSound(body)));
    }

    /** A member that has failed may only be cut off, and go on using the team. */
    private boolean isSound(CommunicatorState body) {
        return engine.failureAmong(body.identity.ranks()) == null;
    }
}
