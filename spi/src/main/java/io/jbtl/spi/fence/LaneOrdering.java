package io.jbtl.spi.fence;

/**
 * Which lanes of an endpoint carry operations that may not have taken effect, and which of those a fence or a flush
 * waits for. It is pure bookkeeping. A set of lanes is a mask; direct access has no bit, since it is over on return.
 */
public final class LaneOrdering {
    /** Messages of the user's. */
    public static final int SENDS = 1;

    /** Emulated puts and atomics, which the target does as they arrive. */
    public static final int WRITES = 1 << 1;

    /** Emulated gets, which the target does when it has room to answer, perhaps after later messages. */
    public static final int READS = 1 << 2;

    public static final int LINK = SENDS | WRITES | READS;

    /** The operations that were issued before some moment, by lane. */
    public static final class Barrier {
        /** Lanes with such operations that no flush covers yet. */
        private int unstarted;

        /** Lanes whose flush in flight covers such operations. */
        private int unfinished;

        public int pending() {
            return unstarted | unfinished;
        }

        public int unstarted() {
            return unstarted;
        }

        private void started(int lanes) {
            unfinished |= unstarted & lanes;
            unstarted &= ~lanes;
        }
    }

    public final Barrier fence = new Barrier();
    public final Barrier flush = new Barrier();

    private int used;
    private int flushing;
    private long epoch;

    public void use(int lane) {
        used |= lane;
    }

    /** Returns the lanes with operations that may not have taken effect. */
    public int unconfirmed() {
        return used | flushing;
    }

    public long epoch() {
        return epoch;
    }

    /** Ends an epoch. Nothing is flushed until an operation has to wait for it. */
    void raiseFence() {
        epoch++;
        fence.unstarted = used;
        fence.unfinished = flushing;
    }

    void raiseFlush() {
        flush.unstarted = used & ~SENDS;
        flush.unfinished = flushing & ~SENDS;
    }

    /** Returns whether {@code group}, the lanes that one flush covers, has one of {@code wanted} and none in flight. */
    public boolean shouldFlush(int group, int wanted) {
        return (group & wanted) != 0 && (group & flushing) == 0;
    }

    public void flushStarted(int group) {
        flushing |= used & group;
        used &= ~group;
        fence.started(group);
        flush.started(group);
    }

    public void flushFinished(int group) {
        flushing &= ~group;
        fence.unfinished &= ~group;
        flush.unfinished &= ~group;
    }

    /** Notes that every operation on {@code lane} has been seen to end, so that it needs no flush. */
    public void settle(int lane) {
        used &= ~lane;
        fence.unstarted &= ~lane;
        flush.unstarted &= ~lane;
    }
}
