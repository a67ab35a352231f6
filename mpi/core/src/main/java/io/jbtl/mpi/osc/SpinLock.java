package io.jbtl.mpi.osc;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/** A lock in shared memory, for short work. It is two words: whether it is held, and how many threads wait. */
final class SpinLock {
    /** Each has a cache line to itself. */
    static final long BYTES = 64;

    private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();
    private static final long HELD = 0;
    private static final long WAITERS = Long.BYTES;
    private static final int SPINS = 64;

    private final MemorySegment words;
    private final Target target;

    SpinLock(MemorySegment words, Target target) {
        this.words = words;
        this.target = target;
    }

    /** It lets those go first that wait already, or a rank that locks in a loop would starve them. */
    void lock() {
        if ((long) WORD.get(words, WAITERS) != 0 || !tryLock()) {
            lockBehindOthers();
        }
    }

    private boolean tryLock() {
        return WORD.compareAndSet(words, HELD, 0L, 1L);
    }

    private void lockBehindOthers() {
        var _ = (long) WORD.getAndAdd(words, WAITERS, 1L);
        try {
            int spins = 0;
            do {
                if (++spins < SPINS) {
                    Thread.onSpinWait();
                } else {
                    target.pause();
                }
            } while ((long) WORD.getVolatile(words, HELD) != 0 || !tryLock());
        } finally {
            var _ = (long) WORD.getAndAdd(words, WAITERS, -1L);
        }
    }

    void unlock() {
        WORD.setRelease(words, HELD, 0L);
    }
}
