package io.jbtl.uct;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Sleeps in the kernel until a descriptor is readable or another thread calls {@link #wake()}. That method is for any
 * thread, at any time; the others are for one thread at a time. It needs no UCX, and sleeping allocates nothing.
 */
public final class Sleeper implements AutoCloseable {
    private static final MemorySegment PPOLL = Native.libc("ppoll");
    private static final MemorySegment EVENTFD_READ = Native.libc("eventfd_read");
    private static final MemorySegment EVENTFD_WRITE = Native.libc("eventfd_write");
    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final int CLOSED = Integer.MIN_VALUE;

    private final Arena arena = Arena.ofAuto();
    private final MemorySegment timeout = arena.allocate(UctAbi.TIMESPEC_SIZE, Long.BYTES);
    private final MemorySegment drained = arena.allocate(JAVA_LONG);
    private final int eventFd;

    /** The wakers at work, plus {@link #CLOSED}. The descriptor's number must not be reused under one of them. */
    private final AtomicInteger users = new AtomicInteger();

    private MemorySegment pollFds = arena.allocate(8L * UctAbi.POLLFD_SIZE, Long.BYTES);
    private long count;

    public Sleeper() {
        eventFd = (int) Native.call(Native.libc("eventfd"), 0, UctAbi.EVENTFD_FLAGS, 0);
        if (eventFd < 0) {
            throw new UctException(
                    "Cannot create an eventfd: raise the limit on open files (ulimit -n)", Ucs.ERR_IO_ERROR, null);
        }
        add(eventFd);
    }

    /** Also wakes when {@code fd} is readable. The caller keeps it, and removes it before closing it. */
    public void add(int fd) {
        long offset = count * UctAbi.POLLFD_SIZE;
        if (offset == pollFds.byteSize()) {
            pollFds = arena.allocate(2 * offset, Long.BYTES).copyFrom(pollFds);
        }
        RawMemory.putInt(pollFds.address() + offset + UctAbi.POLLFD_FD, fd);
        // The two shorts, events and revents, as one little-endian int.
        RawMemory.putInt(pollFds.address() + offset + UctAbi.POLLFD_EVENTS, UctAbi.POLLIN);
        count++;
    }

    public void remove(int fd) {
        for (long i = count - 1; i > 0; i--) {
            if (RawMemory.getInt(pollFds.address() + i * UctAbi.POLLFD_SIZE + UctAbi.POLLFD_FD) == fd) {
                count--;
                MemorySegment.copy(
                        pollFds, count * UctAbi.POLLFD_SIZE, pollFds, i * UctAbi.POLLFD_SIZE, UctAbi.POLLFD_SIZE);
            }
        }
    }

    /**
     * Sleeps for at most {@code nanos}, holding a virtual thread's carrier and deaf to interrupts. A wake-up that came
     * since the last sleep ends this one at once.
     *
     * @return whether a descriptor or a wake-up ended it, rather than the time or a signal
     */
    public boolean sleep(long nanos) {
        if (users.get() < 0) {
            throw new IllegalStateException("The sleeper is closed");
        }
        long wait = Math.max(0, nanos);
        RawMemory.putLong(timeout.address() + UctAbi.TIMESPEC_SEC, wait / NANOS_PER_SECOND);
        RawMemory.putLong(timeout.address() + UctAbi.TIMESPEC_NSEC, wait % NANOS_PER_SECOND);
        int ready = (int) Native.call(PPOLL, pollFds.address(), count, timeout.address());
        if (ready > 0 && RawMemory.getInt(pollFds.address() + UctAbi.POLLFD_EVENTS) >>> Short.SIZE != 0) {
            Native.call(EVENTFD_READ, eventFd, drained.address(), 0);
        }
        return ready > 0;
    }

    /** Ends the current sleep, or else the next. After {@link #close()} it does nothing. */
    public void wake() {
        int seen;
        do {
            seen = users.get();
            if (seen < 0) {
                return;
            }
        } while (!users.compareAndSet(seen, seen + 1));
        Native.call(EVENTFD_WRITE, eventFd, 1, 0);
        if (users.decrementAndGet() == CLOSED) {
            closeDescriptor();
        }
    }

    @Override
    public void close() {
        if (users.getAndUpdate(seen -> seen | CLOSED) == 0) {
            closeDescriptor();
        }
    }

    private void closeDescriptor() {
        Native.call(Native.libc("close"), eventFd, 0, 0);
    }
}
