package io.jbtl.mpi.osc;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/**
 * MPI's lock on one member's memory, which members get in the order in which they ask. Its state is words of a segment, so that
 * it can lie in shared memory. One thread at a time may change it.
 *
 * <pre>
 * | holders | waiters | tickets given out | a place for each member |
 * </pre>
 *
 * The holders are a count, or {@link #EXCLUSIVE}. A place is 0 unless its member waits. It then has twice the member's ticket, and one
 * more if that wants the lock for itself.
 */
final class LockQueue {
    private static final VarHandle WORD = ValueLayout.JAVA_LONG.arrayElementVarHandle();
    private static final long HOLDERS = 0;
    private static final long WAITERS = 1;
    private static final long TICKETS = 2;
    private static final long PLACES = 3;
    private static final long EXCLUSIVE = -1;

    private final MemorySegment words;
    private final int members;

    /** The segment has {@link #words} longs, which start as zeros. */
    LockQueue(MemorySegment words, int members) {
        this.words = words;
        this.members = members;
    }

    static int words(int members) {
        return (int) PLACES + members;
    }

    private long get(long word) {
        return (long) WORD.getAcquire(words, 0L, word);
    }

    private void set(long word, long value) {
        WORD.setRelease(words, 0L, word, value);
    }

    /** Any thread may call it. */
    boolean isWaiting(int member) {
        return get(PLACES + member) != 0;
    }

    /** Gives the member the lock, and returns true, or else puts it in line. */
    boolean request(int member, boolean exclusive) {
        if (get(WAITERS) == 0 && tryHold(exclusive)) {
            return true;
        }
        set(TICKETS, get(TICKETS) + 1);
        set(WAITERS, get(WAITERS) + 1);
        set(PLACES + member, 2 * get(TICKETS) + (exclusive ? 1 : 0));
        return false;
    }

    void release() {
        set(HOLDERS, Math.max(0, get(HOLDERS) - 1));
    }

    /** Gives the lock to the first member in line if it can have it now, and returns that member, or else -1. Call it after a release, until then. */
    int grantNext() {
        int first = -1;
        for (int member = 0; member < members && get(WAITERS) != 0; member++) {
            if (isWaiting(member) && (first < 0 || get(PLACES + member) < get(PLACES + first))) {
                first = member;
            }
        }
        return first >= 0 && insist(first) ? first : -1;
    }

    /** Gives the lock to a waiting member out of turn, if its present holders allow that, and returns whether it did. */
    boolean insist(int member) {
        if (!isWaiting(member) || !tryHold(get(PLACES + member) % 2 == 1)) {
            return false;
        }
        set(WAITERS, get(WAITERS) - 1);
        set(PLACES + member, 0);
        return true;
    }

    private boolean tryHold(boolean exclusive) {
        long holders = get(HOLDERS);
        if (exclusive ? holders != 0 : holders == EXCLUSIVE) {
            return false;
        }
        set(HOLDERS, exclusive ? EXCLUSIVE : holders + 1);
        return true;
    }
}
