package io.jbtl.mpi.comm;

import io.jbtl.mpi.Team;
import io.jbtl.mpi.coll.CollectiveTuning;
import io.jbtl.mpi.coll.NodeMap;
import io.jbtl.mpi.coll.ScheduleCache;
import io.jbtl.mpi.internal.CollectiveParams;
import io.jbtl.mpi.internal.Counter;
import io.jbtl.mpi.internal.MpiParams;
import io.jbtl.mpi.io.FileLocking;
import io.jbtl.mpi.pml.CommContext;
import io.jbtl.mpi.pml.ContextIdTable;
import io.jbtl.mpi.pml.MatchQueues;
import io.jbtl.mpi.pml.ProgressEngine;
import io.jbtl.mpi.pml.RankMap;
import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Endpoint;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A rank's teams through their lives: built, live, dormant, reserved, adopted and torn down. */
public final class CommunicatorRegistry {
    private final ProgressEngine engine;
    private final Btl btl;

    /** Whether collectives take each JVM for a node, because ranks share JVMs. */
    private final boolean byJvm;

    private final RankMap all;
    private final ScheduleCache worldPlanner;
    private final Communicator world;
    private final Map<Integer, Communicator> numbered = new ConcurrentHashMap<>();
    private final @Nullable CommunicatorCache cache;
    private final Map<CommunicatorIdentity, CommunicatorState> pinned = new HashMap<>();
    private final boolean agrees;
    private final CollectiveTuning tuning;
    private long builds;

    public CommunicatorRegistry(ProgressEngine engine, Btl btl) {
        this.engine = engine;
        this.btl = btl;
        this.byJvm = btl.params().get(CollectiveParams.BY_JVM) && sharesJvms(btl);
        Params params = btl.params();
        cache = params.get(MpiParams.TEAM_CACHE)
                ? new CommunicatorCache(
                        params.get(MpiParams.TEAM_CACHE_SIZE), params.get(MpiParams.TEAM_CACHE_EVICTION))
                : null;
        agrees = params.get(MpiParams.TEAM_CACHE_AGREEMENT);
        tuning = CollectiveTuning.of(params);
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

    public void freeWorld(int number) {
        engine.enter();
        try {
            Communicator freed = numbered.remove(number);
            if (freed != null) {
                freed.free(() -> {
                    if (!numbered.containsKey(number)) {
                        engine.contextIds.forgetNumbered(freed.context().queues);
                    }
                });
            }
        } finally {
            engine.lock.exit();
        }
    }

    /** Builds a team of the survivors. Their keys travel in the agreement, since any other exchange could fail halfway. */
    Team shrink(CommContext parent) {
        int id = engine.contextIds.takeId();
        MatchQueues queues = id < 0 ? null : engine.contextIds.open(id);
        try {
            long[] words = Agreement.allgather(
                    parent, beginBuild() << 32 | Integer.toUnsignedLong(queues == null ? -1 : queues.key()));
            int[] survivors = IntStream.range(0, words.length)
                    .filter(member -> words[member] != Agreement.GONE)
                    .toArray();
            int[] keys =
                    Arrays.stream(survivors).map(member -> (int) words[member]).toArray();
            if (queues == null || Arrays.stream(keys).anyMatch(key -> key < 0)) {
                throw outOfIds();
            }
            RankMap ranks = new RankMap(
                    Arrays.stream(survivors).map(parent.ranks::worldRank).toArray());
            return begin(
                    new CommunicatorState(
                            new CommunicatorIdentity(ranks, parent.level, CommunicatorIdentity.NO_ID),
                            plannerOf(ranks),
                            id,
                            keys,
                            words[survivors[0]] >> 32),
                    queues);
        } catch (RuntimeException | Error e) {
            if (queues != null) {
                engine.contextIds.close(id, true);
                engine.contextIds.returnId(id, false);
            }
            throw e;
        }
    }

    static BtlException outOfIds() {
        return new BtlException("a member has used all its " + ContextIdTable.MAX_IDS + " team ids: close some teams");
    }

    private Communicator worldOn(MatchQueues queues) {
        return new Communicator(
                this, new CommContext(engine, all, btl.rank(), Endpoint.NO_LEVEL, queues, null), worldPlanner, null);
    }

    ScheduleCache plannerOf(RankMap ranks) {
        engine.counters.add(Counter.TOPOLOGY_BUILDS, 1);
        NodeMap topology = new NodeMap(ranks.size(), member -> nodeOf(ranks.worldRank(member)));
        return new ScheduleCache(topology, ranks.rankOf(btl.rank()), tuning);
    }

    /** Returns whether such a team is adopted with no vote, and so must stay in every member's cache for good. */
    boolean isPinned(CommunicatorIdentity identity) {
        return cache != null && !agrees && identity.id() != CommunicatorIdentity.NO_ID;
    }

    /** Returns whether the pinned team is closed but still has operations under way. If so, it runs {@code create} after them. */
    boolean awaitsEnd(CommunicatorIdentity identity, Runnable create) {
        CommunicatorState state = pinned.get(identity);
        if (state == null || state.dormant || !state.closed || state.whenEnded != null) {
            return false;
        }
        state.whenEnded = create;
        return true;
    }

    /** Returns the pinned team with this identity, in its next life, or null if it must be built. */
    @Nullable
    Communicator adoptPinned(CommunicatorIdentity identity) {
        CommunicatorState state = pinned.get(identity);
        if (state == null) {
            return null;
        } else if (!state.dormant) {
            throw new IllegalStateException(
                    "the team with the id " + identity.id() + " is still open: close it first, or give another id");
        }
        state.dormant = false;
        state.closed = false;
        return adopt(state, engine.contextIds.open(state.id));
    }

    /** Keeps a team that has just been built. */
    void pin(CommunicatorState state) {
        pinned.put(state.identity, state);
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

    Communicator adopt(CommunicatorState reserved, MatchQueues queues) {
        engine.counters.add(Counter.TEAM_CACHE_HITS, 1);
        reserved.lives++;
        return begin(reserved, queues);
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

    Communicator begin(CommunicatorState state, MatchQueues queues) {
        RankMap ranks = state.identity.ranks();
        CommContext comm = new CommContext(
                engine, ranks, ranks.rankOf(btl.rank()), state.identity.level(), queues, state.firstKeys);
        return new Communicator(this, comm, state.planner, state);
    }

    /** Ends a life, whose operations are all done. */
    void end(CommunicatorState state) {
        engine.contextIds.close(state.id, true);
        if (state.equals(pinned.get(state.identity))) {
            state.dormant = true;
            // Every member comes to the last of these lives at the same create, and builds the team anew.
            if (state.lives == state.mostLives()) {
                pinned.remove(state.identity);

                tearDown(state);
            }
            Runnable create = state.whenEnded;
            state.whenEnded = null;
            if (create != null) {
                create.run();
            }
        } else if (cache != null && engine.contextIds.hasLivesLeft(state.id) && isSound(state)) {
            cache.admit(state).ifPresent(this::evict);
        } else {
            tearDown(state);
        }
    }

    private void evict(CommunicatorState state) {
        engine.counters.add(Counter.TEAM_CACHE_EVICTIONS, 1);
        tearDown(state);
    }

    private void tearDown(CommunicatorState state) {
        engine.defer(() -> engine.contextIds.returnId(state.id, isSound(state)));
    }

    /** A member that has failed may only be cut off, and go on using the team. */
    private boolean isSound(CommunicatorState state) {
        return engine.failureAmong(state.identity.ranks()) == null;
    }

    boolean isOnThisMachine(int worldRank) {
        return btl.node(worldRank) == btl.node(btl.rank());
    }

    FileLocking fileLocking() {
        return new FileLocking(
                btl.params().get(MpiParams.FILE_LOCKS),
                !IntStream.range(0, btl.size()).allMatch(this::isOnThisMachine));
    }

    boolean isInThisJvm(int worldRank) {
        return btl.jvm(worldRank) == btl.jvm(btl.rank());
    }

    private int nodeOf(int worldRank) {
        return byJvm ? btl.jvm(worldRank) : btl.node(worldRank);
    }

    private static boolean sharesJvms(Btl btl) {
        Set<Integer> jvms = new HashSet<>();
        for (int rank = 0; rank < btl.size(); rank++) {
            jvms.add(btl.jvm(rank));
        }
        return jvms.size() < btl.size();
    }
}
