package io.jbtl.proxy.receive;

import io.jbtl.proxy.internal.Timeouts;
import io.jbtl.proxy.progress.PriorityOrder;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A channel's unread messages, in one queue for each level. Any thread may use it, and adding never blocks: the
 * senders' credit is what bounds it.
 */
public final class ReceiveQueue<E> {
    /** One take in this many goes to the levels in turn, so that none starves. */
    public static final int FAIR_SHARE = 8;

    private final AtomicReferenceArray<@Nullable Queue<E>> levels = new AtomicReferenceArray<>(PriorityOrder.COUNT);
    private final AtomicLong levelsUsed = new AtomicLong();
    private final AtomicInteger unclaimed = new AtomicInteger();
    private final AtomicInteger takes = new AtomicInteger();

    /** One permit for each message, and one for each alarm. */
    private final Semaphore signals = new Semaphore(0);

    private final Supplier<@Nullable RuntimeException> readerError;
    private volatile int lastInTurn;

    /** {@code readerError} returns what a reader who finds no message must throw, for as long as there is something. */
    public ReceiveQueue(Supplier<@Nullable RuntimeException> readerError) {
        this.readerError = readerError;
    }

    public void add(E element, int urgency) {
        Queue<E> queue;
        while ((queue = levels.get(urgency)) == null) {
            levelsUsed.getAndUpdate(used -> used | 1L << urgency);
            levels.compareAndSet(urgency, null, new ConcurrentLinkedQueue<>());
        }
        queue.add(element);
        unclaimed.incrementAndGet();
        signals.release();
    }

    /** Makes every waiting reader check for an error. Each that finds one wakes the next. */
    public void alarm() {
        signals.release();
    }

    /** Returns the next element, or null if none came in time. */
    public @Nullable E take(long timeout) throws InterruptedException {
        long start = Timeouts.start(timeout);
        while (awaitSignal(Timeouts.left(timeout, start))) {
            if (unclaimed.getAndUpdate(count -> Math.max(count - 1, 0)) > 0) {
                return takeClaimed();
            }
            RuntimeException error = readerError.get();
            if (error != null) {
                signals.release();
                throw error;
            }
        }
        return null;
    }

    private boolean awaitSignal(long nanos) throws InterruptedException {
        if (nanos == Timeouts.NEVER) {
            signals.acquire();
            return true;
        }
        return signals.tryAcquire(nanos, TimeUnit.NANOSECONDS);
    }

    /** Takes an element that the caller has claimed. It loops, since other readers may take those that it sees first. */
    private E takeClaimed() {
        long used = levelsUsed.get();
        boolean inTurn = Long.bitCount(used) > 1 && takes.incrementAndGet() % FAIR_SHARE == 0;
        long candidates = inTurn ? used & -2L << lastInTurn : used;
        while (true) {
            for (; candidates != 0; candidates &= candidates - 1) {
                int urgency = Long.numberOfTrailingZeros(candidates);
                Queue<E> queue = levels.get(urgency);
                E element = queue == null ? null : queue.poll();
                if (element != null) {
                    if (inTurn) {
                        lastInTurn = urgency;
                    }
                    return element;
                }
            }
            candidates = levelsUsed.get();
        }
    }
}
