package io.jbtl.discovery.inventory;

/**
 * How much of the folder of posix shared memory the ranks of this machine need, and how much is free. A container's has
 * 64 MiB by default. Immutable.
 *
 * @param queueBytes what one rank's UCT queues take
 */
public record SharedMemoryRoom(String folder, long freeBytes, int localRanks, long queueBytes) {
    /** For planning with no job in mind. */
    public static final SharedMemoryRoom AMPLE = new SharedMemoryRoom("/dev/shm", Long.MAX_VALUE, 1, 0);

    /** A ring has a header, and takes whole pages. */
    private static final int RING_OVERHEAD = 4096;

    /** Returns how many rings of a size each rank can have, or -1 if not even the queues fit. */
    public long ringsThatFit(long ringSize) {
        long left = freeBytes / localRanks - queueBytes;
        return left < 0 ? -1 : left / (ringSize + RING_OVERHEAD);
    }

    /** Says what is lacking for the ranks to have this many rings each. It is the same on every rank. */
    public String shortage(long rings, long ringSize) {
        long needed = localRanks * (queueBytes + rings * (ringSize + RING_OVERHEAD));
        return localRanks + " ranks need " + Math.ceilDiv(needed, 1 << 20) + " MiB of " + folder
                + ", which has less free. Enlarge it, as docker run --shm-size does";
    }
}
