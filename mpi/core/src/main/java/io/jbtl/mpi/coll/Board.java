package io.jbtl.mpi.coll;

import io.jbtl.memory.RawSegment;
import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.mpi.pml.CollectiveTags;
import io.jbtl.mpi.pml.CommContext;
import io.jbtl.mpi.pml.ProgressEngine;
import io.jbtl.mpi.pml.SharedMemoryUses;
import io.jbtl.mpi.pml.Wait;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.PeerException;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The shared memory in which the members of one node post their parts of a team's collectives. All members count the same rounds. In a
 * round, some of them post a description of their call and some data, and those that need a post wait for its round number to appear.
 * So with more ranks than cores a collective takes one turn of the scheduler, and not one for each step of a tree.
 *
 * <p>Each member has an area, and but for one word and a {@link #sweep} it writes only to its own:
 *
 * <pre>
 * +------+-----------+------+   +-------+------+----------+   +------------+
 * | done | waits for | poke |   | round | call | 112 data |   | slot bytes |
 * +------+-----------+------+   +-------+------+----------+   +------------+
 *  one line of 128 bytes         64 lines, used in turn        4 slots, used in turn for longer data
 * </pre>
 *
 * <p>{@code done} is the last round that the member has finished reading, which tells the others when a line or a slot is free again.
 * A member that is about to sleep says whom it {@code waits for}, and sets that member's {@code poke}, to get a message that wakes it.
 *
 * <p>The memory is a region of the node's first member, which progress unmaps when that rank is gone. Accesses are not checked, so each
 * collective, and each return from a wait, first makes sure that it is still there. Callers hold the progress lock.
 */
public final class Board implements Wait, SharedMemoryUses.Use {
    /** Two cache lines, since processors fetch them in pairs. */
    static final int LINE_BYTES = 128;

    private static final int CACHE_LINE_BYTES = 64;

    /** Fewer bytes than this are not worth a {@link #sweep}. */
    private static final int SWEEP_BYTES = 512;

    private static final int LINES = 64;
    static final int SLOTS = 4;
    private static final int DONE = 0;
    private static final int WAITS_FOR = 8;
    private static final int POKE = 16;
    private static final int CALL = 8;
    private static final int DATA = 16;

    /** How often a wait looks at its word before it makes progress. That takes a microsecond or two. */
    private static final int SPINS = 64;

    /** Spinning stops after this many waits in which it did not help, as when ranks share a core, and is tried again now and then. */
    private static final int MAX_SPIN_SCORE = 4;

    private static final int WAITS_PER_SPIN_TRIAL = 64;
    private static final int POLLS_PER_CLOCK = 16;

    /** Half of the default {@code btl_base_idle_time}, after which a wait sleeps. */
    private static final long SLEEPY_NANOS = 1_000_000;

    final int size;
    final int me;
    final int slotBytes;

    /** Null unless all members are in this JVM. */
    final @Nullable LentSpans lent;

    private final CommContext comm;
    private final ProgressEngine engine;

    /** The team's rank of each member. */
    private final int[] members;

    private final RawSegment memory;
    private final TypedBuffer asSpan;
    private final MemorySegment.Scope scope;
    private final Runnable release;
    private final long base;
    private final long stride;
    private final long own;

    private long round;

    /** A round that every member is known to have finished. */
    private long allDone;

    private boolean closed;
    private boolean released;

    // The present wait.
    private int awaited;
    private long word;
    private long target;
    private int polls;
    private long since;
    private boolean sleepy;
    private int spinScore = MAX_SPIN_SCORE;
    private int waits;

    /** {@code release} gives the memory up. */
    Board(
            CommContext comm,
            int[] members,
            int me,
            int slotBytes,
            MemorySegment segment,
            @Nullable LentSpans lent,
            Runnable release) {
        this.lent = lent;
        this.comm = comm;
        this.engine = comm.engine;
        this.members = members;
        this.size = members.length;
        this.me = me;
        this.slotBytes = slotBytes;
        this.memory = RawSegment.ofOwned(segment);
        this.asSpan = TypedBuffer.of(segment);
        this.scope = segment.scope();
        this.release = release;
        base = -segment.address() & (LINE_BYTES - 1); // Every process maps it at the same place within a page.
        stride = areaBytes(slotBytes);
        own = base + me * stride;
    }

    private static long areaBytes(int slotBytes) {
        return (1L + LINES) * LINE_BYTES + (long) SLOTS * slotBytes;
    }

    static long bytesFor(int members, int slotBytes) {
        return LINE_BYTES + members * areaBytes(slotBytes);
    }

    /** Called as each collective starts. A member that always arrives last never waits, so this also moves its other operations on. */
    void open() {
        if (engine.hasPendingWork()) {
            try {
                engine.progress(false);
            } catch (RuntimeException | Error fault) {
                engine.deferThrow(fault); // The other members count on this one.
            }
        }
        BtlException refusal = comm.whyNoCollective(CollectiveTags.BLOCKING);
        if (refusal != null || !isMapped()) {
            throw fail(refusal != null ? refusal : whyBroken());
        }
    }

    /** Begins a round in which this member posts. It waits until there is room for the data, and returns {@link #dataOffset}. */
    long beginPost(long bytes) {
        round++;
        long needed = round - (bytes <= LINE_BYTES - DATA ? LINES : SLOTS);
        if (allDone < needed) {
            awaitDone(needed);
        }
        return dataOffset(bytes);
    }

    /** Begins a round in which this member only reads. */
    void beginRead() {
        round++;
    }

    /** Returns where in a member's area the data of this round lies, given its size. */
    long dataOffset(long bytes) {
        return bytes <= LINE_BYTES - DATA
                ? lineOffset() + DATA
                : (1L + LINES) * LINE_BYTES + (round & (SLOTS - 1)) * slotBytes;
    }

    private long lineOffset() {
        return (1 + (round & (LINES - 1))) * LINE_BYTES;
    }

    /** Copies from a span into this member's area. */
    void write(long offset, TypedBuffer from, long at, long bytes) {
        Object array = from.runArray();
        if (array != null) {
            memory.putBytes(own + offset, array, from.position(at), bytes);
        } else if (!from.needsClaims()) {
            memory.put(own + offset, from.backingSegment(), from.position(at), bytes);
        } else {
            asSpan.take(own + offset, from, at, bytes);
        }
    }

    /** Copies from a member's area into a span. A member may read each byte of a post only once. */
    void read(int member, long offset, TypedBuffer to, long at, long bytes) {
        long from = base + member * stride + offset;
        Object array = to.runArray();
        if (array != null) {
            memory.getBytes(from, array, to.position(at), bytes);
        } else if (!to.needsClaims()) {
            memory.get(from, to.backingSegment(), to.position(at), bytes);
        } else {
            to.take(at, asSpan, from, bytes);
        }
        if (size == 2 && bytes >= SWEEP_BYTES) {
            sweep(from, (int) bytes);
        }
    }

    /**
     * Writes to each cache line of data that has been read, as a ring's reader does. The writer can take such a line back several times as fast
     * as one that both still share. It spoils the data, so it is only for a sole reader.
     */
    private void sweep(long from, int bytes) {
        for (int at = 0; at < bytes; at += CACHE_LINE_BYTES) {
            memory.putByte(from + at, (byte) 0);
        }
    }

    /** Publishes this round's data, with the word that describes the call. */
    void post(long call) {
        long line = own + lineOffset();
        memory.putLong(line + CALL, call);
        memory.putLongRelease(line, round);
        wakeSleepers();
    }

    /** Waits for a member's post of this round, and returns the word that describes its call. */
    long awaitPost(int member) {
        long line = base + member * stride + lineOffset();
        if (memory.getLongAcquire(line) < round) {
            await(member, line, round);
        }
        return memory.getLong(line + CALL);
    }

    /** Ends this member's reading of all rounds so far. If it has seen {@code everyPost} of this one, all have finished the one before. */
    void endRound(boolean everyPost) {
        if (everyPost) {
            allDone = round - 1;
        }
        memory.putLongRelease(own + DONE, round);
        wakeSleepers();
    }

    /** Waits until every member has finished the round that this one has just ended. */
    void awaitReaders() {
        awaitDone(round);
    }

    private void awaitDone(long needed) {
        long least = Long.MAX_VALUE;
        for (int member = 0; member < size; member++) {
            long done = base + member * stride + DONE;
            if (member != me && memory.getLongAcquire(done) < needed) {
                await(member, done, needed);
            }
            least = Math.min(least, member == me ? round - 1 : memory.getLongAcquire(done));
        }
        allDone = least;
    }

    private void await(int member, long address, long value) {
        if (spinScore > 0 || ++waits % WAITS_PER_SPIN_TRIAL == 0) {
            for (int i = 0; i < SPINS; i++) {
                Thread.onSpinWait();
                if (memory.getLongAcquire(address) >= value) {
                    spinScore = MAX_SPIN_SCORE;
                    return;
                }
            }
            spinScore = Math.max(0, spinScore - 1);
        }
        awaited = member;
        word = address;
        target = value;
        polls = 0;
        sleepy = false;
        try {
            engine.await(this);
        } catch (RuntimeException | Error fault) {
            engine.awaitDespite(fault, this);
            engine.deferThrow(fault);
        }
        engine.context.endWait();
        if (!isMapped() || memory.getLongAcquire(address) < value) {
            throw fail(whyBroken());
        } else if (sleepy) {
            memory.putLong(own + WAITS_FOR, 0);
        }
    }

    @Override
    public boolean getAsBoolean() {
        if (closed
                || !isMapped()
                || memory.getLongAcquire(word) >= target
                || comm.queues.refusal(CollectiveTags.BLOCKING) != null) {
            return true;
        }
        if (sleepy) {
            askToBeWoken();
        } else if (++polls % POLLS_PER_CLOCK == 0) {
            long now = System.nanoTime();
            since = polls == POLLS_PER_CLOCK ? now : since;
            sleepy = now - since > SLEEPY_NANOS;
        }
        return false;
    }

    /** The wait still spins when it first asks, so it sees a post that was made without knowing of that. */
    private void askToBeWoken() {
        long poke = base + awaited * stride + POKE;
        memory.putLongVolatile(own + WAITS_FOR, awaited + 1L);
        if (memory.getLongAcquire(poke) == 0) {
            memory.putLongVolatile(poke, 1);
        }
    }

    private void wakeSleepers() {
        if (memory.getLong(own + POKE) == 0) {
            return;
        }
        memory.putLongVolatile(own + POKE, 0);
        for (int member = 0; member < size; member++) {
            if (memory.getLongAcquire(base + member * stride + WAITS_FOR) == me + 1L) {
                comm.channel(members[member]).wake();
            }
        }
    }

    /** Returns the rank in the world that the latest wait was for. */
    public int awaitedRank() {
        return comm.ranks.worldRank(members[awaited]);
    }

    int teamRank(int member) {
        return members[member];
    }

    @Override
    public boolean isHopeless() {
        return comm.channel(members[awaited]).whyProgramHasEnded() != null;
    }

    @Override
    public void giveUp() {
        comm.revoke(
                CollectiveTags.BLOCKING,
                Objects.requireNonNull(comm.channel(members[awaited]).whyProgramHasEnded()));
    }

    private boolean isMapped() {
        return !released && scope.isAlive();
    }

    private BtlException whyBroken() {
        BtlException cause =
                engine.isOpen() ? comm.queues.refusal(CollectiveTags.BLOCKING) : ProgressEngine.closedWhilePending();
        if (cause == null) {
            cause = comm.channel(members[0]).ending();
        }
        return cause != null ? cause : PeerException.closed(comm.ranks.worldRank(members[0]), "has left the team");
    }

    /** Ends the team's collectives, since the members may no longer agree on the round. Returns the cause, for the caller to throw. */
    BtlException fail(BtlException cause) {
        if (lent != null) {
            lent.stopWriters();
        }
        if (engine.isOpen()) {
            comm.revoke(CollectiveTags.BLOCKING, cause);
        }
        if (isMapped()) {
            memory.putLongRelease(own + DONE, Long.MAX_VALUE); // The owner need not keep the memory for this member.
        }
        return cause;
    }

    @Override
    public void close() {
        closed = true;
    }

    /** The owner keeps the memory until every member has finished its last round, or never will. */
    @Override
    public boolean tryRelease() {
        if (!closed) {
            return false;
        }
        for (int member = 1; member < size && me == 0 && isMapped(); member++) {
            if (memory.getLongAcquire(base + member * stride + DONE) < round
                    && comm.queues.refusal(CollectiveTags.BLOCKING) == null
                    && comm.channel(members[member]).ending() == null) {
                return false;
            }
        }
        released = true;
        release.run();
        return true;
    }
}
