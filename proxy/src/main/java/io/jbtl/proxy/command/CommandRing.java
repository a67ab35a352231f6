package io.jbtl.proxy.command;

import io.jbtl.proxy.internal.Timeouts;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * A bounded ring with any number of writers and one reader, who looks at it only between a writer's {@link #signal} and
 * its own {@link #tryDeactivate}. So idle rings cost the reader nothing.
 */
final class CommandRing<E> {
    private static final long SEALED = Long.MIN_VALUE;

    private final AtomicReferenceArray<@Nullable E> slots;
    private final int mask;
    private final Semaphore room;
    private final AtomicLong tail = new AtomicLong();
    private final AtomicBoolean active = new AtomicBoolean();
    private long head;
    private int freed;

    CommandRing(int capacity) {
        slots = new AtomicReferenceArray<>(Integer.highestOneBit(2 * capacity - 1));
        mask = slots.length() - 1;
        room = new Semaphore(capacity);
    }

    /** Waits for the right to {@link #put} once, and returns whether it came in time. */
    boolean reserve(long nanos) throws InterruptedException {
        if (nanos == Timeouts.NEVER) {
            room.acquire();
            return true;
        }
        return room.tryAcquire(nanos, TimeUnit.NANOSECONDS);
    }

    /** RegionCommands up a reservation. Returns false if the ring is sealed. */
    boolean put(E element) {
        long index = tail.getAndIncrement();
        if (index < 0) {
            room.release();
            return false;
        }
        // A volatile store: the read of the active flag that follows must not pass it.
        slots.set((int) index & mask, element);
        return true;
    }

    /** Marks the ring active. Returns whether it was not, in which case the caller must schedule the reader. */
    boolean signal() {
        return !active.get() && active.compareAndSet(false, true);
    }

    /** Refuses every later put, and returns how many there have been. Call it once. */
    long seal() {
        return tail.getAndUpdate(count -> count | SEALED);
    }

    /** For the reader: returns the oldest element, if it is there yet. */
    @Nullable
    E peek() {
        return slots.get((int) head & mask);
    }

    /** For the reader: drops the oldest element. Writers get its room at {@link #giveRoom}. */
    void remove() {
        slots.setPlain((int) head++ & mask, null);
        freed++;
    }

    /** For the reader: lets writers in again, many at a time, since waking one costs more than a command. */
    void giveRoom() {
        if (freed > 0) {
            room.release(freed);
            freed = 0;
        }
    }

    /** For the reader: marks the ring inactive and returns true, unless an element has come that no writer will signal. */
    boolean tryDeactivate() {
        int next = (int) head & mask; // Once it is inactive, the ring may have another reader.
        active.set(false);
        return slots.get(next) == null || !signal();
    }
}
