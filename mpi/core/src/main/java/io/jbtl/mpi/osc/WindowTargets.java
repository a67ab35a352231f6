package io.jbtl.mpi.osc;

import io.jbtl.mpi.Op;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.pml.Channel;
import io.jbtl.mpi.pml.CommContext;
import io.jbtl.mpi.pml.ProgressEngine;
import io.jbtl.mpi.pml.WindowHandler;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Fragment;
import io.jbtl.spi.Region;
import io.jbtl.spi.RemoteRegion;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Sets a window up: tells every member how to reach this rank's memory, and makes a {@link Target} of each member. */
final class WindowTargets implements WindowHandler {
    /** How a window comes by its memory. */
    enum Flavor {
        ALLOCATED,
        CREATED,
        DYNAMIC
    }

    /** A member's entry has these words: its size, which is -1 if it failed, its unit, and whether it has a key for its memory. Then come the keys. */
    private static final int SIZE = 0;

    private static final int UNIT = Long.BYTES;
    private static final int HAS_DATA_KEY = 2 * Long.BYTES;
    private static final int DATA_KEY = 3 * Long.BYTES;
    private static final int LOCKS_KEY = DATA_KEY + Region.KEY_BYTES;
    private static final int ENTRY_BYTES = LOCKS_KEY + Region.KEY_BYTES;

    final ExposedMemory exposed = new ExposedMemory();

    /** Whether every member has mapped all the memory. */
    final boolean mapped;

    MemorySegment memory = MemorySegment.NULL;

    private final CommContext comm;
    private final ProgressEngine engine;
    private final Flavor flavor;
    private final WindowServer server;
    private final ByteBuffer entries;
    private final AtomicReferenceArray<@Nullable Target> targets;
    private final List<Region> own = new ArrayList<>();
    private final List<RemoteRegion> unpacked = new ArrayList<>();

    /**
     * Is collective. If any member fails, all throw.
     *
     * @param given the memory of a created window
     * @param bytes the size of an allocated one
     * @param mayMap whether it is worth trying to map the members' memory, which is the same on all
     */
    WindowTargets(
            Team team, CommContext comm, Flavor flavor, MemorySegment given, long bytes, int unit, boolean mayMap) {
        this.comm = comm;
        this.flavor = flavor;
        engine = comm.engine;
        server = new WindowServer(comm, exposed);
        targets = new AtomicReferenceArray<>(team.size());
        entries = ByteBuffer.allocate(ENTRY_BYTES * team.size());
        ByteBuffer mine = ByteBuffer.allocate(ENTRY_BYTES).putLong(SIZE, -1);
        RuntimeException failure = null;
        try {
            describe(mine, given, bytes, unit, mayMap);
        } catch (RuntimeException e) {
            failure = e;
        }
        try {
            team.allgather(Span.of(mine.array()), Span.of(entries.array()));
            for (int rank = 0; rank < team.size(); rank++) {
                if (word(rank, SIZE) < 0) {
                    throw failure != null
                            ? failure
                            : new BtlException("rank " + rank + " could not make its part of the window");
                }
            }
            mapped = mayMap && mapAll(team);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private void describe(ByteBuffer entry, MemorySegment given, long bytes, int unit, boolean mayMap) {
        if (unit < 1) {
            throw new IllegalArgumentException("the unit of displacements is 1 or more bytes, not " + unit);
        }
        engine.enter();
        try {
            comm.queues.window = this;
            Region data = null;
            if (flavor == Flavor.ALLOCATED && bytes != 0) {
                data = engine.context.allocate(bytes);
                memory = data.segment();
            } else if (given.byteSize() != 0) {
                memory = check(given);
                // The layer registers only memory that starts at a multiple of 8. Requests reach any other.
                data = given.address() % Long.BYTES == 0
                        ? engine.context.register(given, new Borrowed(given.scope()))
                        : null;
            }
            if (data != null) {
                own.add(data);
                entry.putLong(HAS_DATA_KEY, 1).put(DATA_KEY, data.key());
            }
            if (mayMap) {
                own.add(engine.context.allocate(MappedTarget.lockBytes(comm.ranks.size())));
                entry.put(LOCKS_KEY, own.getLast().key());
            }
            if (memory.byteSize() != 0) {
                var _ = exposed.attach(memory);
            }
            entry.putLong(UNIT, unit).putLong(SIZE, memory.byteSize());
        } finally {
            engine.lock.exit();
        }
    }

    /** Returns memory that can be part of a window, or throws. */
    MemorySegment check(MemorySegment given) {
        if (!given.isNative()) {
            throw new IllegalArgumentException("a window takes native memory, not " + given);
        }
        TypedBuffer.of(given).check(true, true);
        return given;
    }

    /** Lends the layer memory that stays its owner's. */
    private record Borrowed(MemorySegment.Scope scope) implements Arena {
        @Override
        public MemorySegment allocate(long bytes, long alignment) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void close() {}
    }

    private long word(int rank, int field) {
        return entries.getLong(rank * ENTRY_BYTES + field);
    }

    private RemoteRegion unpack(int rank, int field) {
        int at = rank * ENTRY_BYTES + field;
        unpacked.add(
                comm.channel(rank).endpoint.unpack(Arrays.copyOfRange(entries.array(), at, at + Region.KEY_BYTES)));
        return unpacked.getLast();
    }

    private boolean mapAll(Team team) {
        Target[] all = new Target[team.size()];
        boolean[] hasAll = {true};
        for (int rank = 0; rank < all.length && hasAll[0]; rank++) {
            MemorySegment data = word(rank, HAS_DATA_KEY) != 0
                    ? map(rank, DATA_KEY)
                    : word(rank, SIZE) == 0 ? MemorySegment.NULL : null;
            MemorySegment locks = data == null ? null : map(rank, LOCKS_KEY);
            if (data == null || locks == null) {
                hasAll[0] = false;
            } else {
                all[rank] = new MappedTarget(comm, data, locks, (int) word(rank, UNIT));
            }
        }
        team.allreduce(Span.of(hasAll), Span.of(hasAll), Op.AND);
        for (int rank = 0; rank < all.length && hasAll[0]; rank++) {
            targets.set(rank, all[rank]);
        }
        return hasAll[0];
    }

    /** Waits for the owner's grant, and returns the region if this process can map it. */
    private @Nullable MemorySegment map(int rank, int field) {
        engine.enter();
        try {
            RemoteRegion region = unpack(rank, field);
            var backoff = new Backoff(engine);
            while (!region.isReady()) {
                backoff.progressOnce();
            }
            return region.mapping().orElse(null);
        } finally {
            engine.lock.exit();
        }
    }

    /** Returns a member. One that is not mapped is connected when it is first needed. */
    Target get(int rank) {
        Target target = targets.get(rank);
        return target != null ? target : connect(rank);
    }

    private Target connect(int rank) {
        engine.enter();
        try {
            Target target = targets.get(rank);
            if (target == null) {
                RemoteRegion region = word(rank, HAS_DATA_KEY) == 0 ? null : unpack(rank, DATA_KEY);
                target = new MessageTarget(
                        comm, rank, word(rank, SIZE), (int) word(rank, UNIT), region, flavor == Flavor.DYNAMIC);
                targets.set(rank, target);
            }
            return target;
        } finally {
            engine.lock.exit();
        }
    }

    @Override
    public void onFragment(Channel from, Fragment fragment) {
        int member = comm.ranks.rankOf(from.rank);
        int kind = WindowMessages.kind(fragment.header());
        boolean understood = false;
        if (member >= 0 && kind < WindowMessages.REPLY) {
            understood = server.onRequest(member, kind, fragment);
        } else if (member >= 0 && targets.get(member) instanceof MessageTarget target) {
            if (kind == WindowMessages.GRANT) {
                target.onGrant();
            }
            understood = kind == WindowMessages.GRANT || target.stream.onReply(kind, fragment);
        }
        if (!understood) {
            engine.context.declareFailed(from.rank, "it sent a window a message that breaks the protocol");
        }
    }

    void flush(int rank, boolean remotely) {
        Target target = targets.get(rank);
        if (target != null) {
            target.flush(remotely);
        }
    }

    void flushAll() {
        for (int rank = 0; rank < targets.length(); rank++) {
            flush(rank, true);
        }
    }

    void close() {
        engine.lock.enter();
        try {
            comm.queues.window = null;
            if (engine.isOpen()) {
                unpacked.forEach(RemoteRegion::close);
            }
            own.forEach(Region::closeLater);
        } finally {
            engine.lock.exit();
        }
    }
}
