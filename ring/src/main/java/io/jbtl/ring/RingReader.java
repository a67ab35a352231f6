package io.jbtl.ring;

import static io.jbtl.ring.RingLayout.HEADER;
import static io.jbtl.ring.RingLayout.LENGTH_MASK;
import static io.jbtl.ring.RingLayout.LENGTH_SHIFT;
import static io.jbtl.ring.RingLayout.LINE;
import static io.jbtl.ring.RingLayout.PAYLOAD;
import static io.jbtl.ring.RingLayout.RECORDS;
import static io.jbtl.ring.RingLayout.SLOT;
import static io.jbtl.ring.RingLayout.SLOT_PAYLOAD;
import static io.jbtl.ring.RingLayout.TAG_SHIFT;

import io.jbtl.memory.NativeWords;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The reading end of a ring, for one thread at a time. The caller owns the memory, and must not call once it is gone.
 * Whatever the writer stores, the reader stays inside that memory.
 */
public final class RingReader {
    /** What a reader calls. No method may throw or poll the reader. */
    public interface Listener {
        /** Takes a record, whose payload lies at {@code offset} in the ring's memory until this returns. With false, the poll ends. */
        boolean onRecord(int tag, long header, long offset, int length);

        /** Returns how many messages have been delivered by the path that {@link RingWriter#tryMark} counts. */
        long deliveredElsewhere();

        /** Returns a number that changes whenever this end sends to the writer. */
        long answers();

        /** The reader's thread has begun to wait, and has time for {@link RingWriter#prepareForBurst}. */
        void onIdle();

        /** The writer broke the format, and nothing more will be read. It is called once. */
        void onDamage(String why);
    }

    /** The most bytes of one poll. Small, because a higher priority level waits for the poll of a lower one to end. */
    private static final int POLL_BYTES = 8192;

    /** Fewer bytes than this are not worth a sweep. */
    private static final int SWEEP_BYTES = 4 * LINE;

    /** Looks at the rings of a chain that take about half a microsecond. */
    private static final int WATCH_ROUNDS = 16;

    /** This many messages with no answer are a stream. */
    private static final int STREAM = 256;

    /** Several times the time in which a message is written, so that rests grow while a stream lasts. */
    private static final int REST_NANOS_PER_MESSAGE = 160;

    private static final int LONGEST_REST_NANOS = 10_000;

    /** The next ring that this thread polls, which the caller sets. A chain compiles to less than an array's loop. */
    public @Nullable RingReader next;

    private final NativeWords memory;

    /** The address of the first record. */
    private final long records;

    private final int size;
    private final int sweepBytes;
    private final Listener listener;
    private long head;

    /** From this position on, a poll first sweeps or rests. */
    private long choresAt;

    private long swept;
    private long published;
    private long answers;
    private long unanswered;
    private long restUntil;
    private boolean resting;
    private boolean damaged;

    /** The memory is of {@link RingLayout#memoryBytes}. */
    public RingReader(MemorySegment memory, Listener listener) {
        this.size = RingLayout.sizeOf(memory);
        this.memory = new NativeWords(memory);
        this.records = this.memory.base + RECORDS;
        this.sweepBytes = Math.min(SWEEP_BYTES, size / 4);
        this.listener = listener;
    }

    /** Returns the bytes read so far. */
    public long position() {
        return head;
    }

    /** Delivers a bounded number of records, and returns that number. */
    public int poll() {
        long position = head;
        if (position >= choresAt && !doChores()) {
            return 0;
        }
        long word = memory.getAcquire(records + (position & (size - 1)));
        return (int) word == ((int) position | 1) ? read(word) : 0;
    }

    private int read(long first) {
        NativeWords ring = memory;
        long position = head;
        long end = position + POLL_BYTES;
        long record = records + (position & (size - 1));
        long word = first;
        int count = 0;
        do {
            int length = (int) (word >>> LENGTH_SHIFT) & LENGTH_MASK;
            int tag = (int) (word >>> TAG_SHIFT);
            int bytes = SLOT;
            // With a branch here, the processor need not wait for one record's length to look for the next.
            if (tag <= RingLayout.MAX_TAG
                    && (length <= SLOT_PAYLOAD
                            || record + (bytes = RingLayout.recordBytes(position, length)) <= records + size)) {
                if (!listener.onRecord(tag, ring.get(record + HEADER), record - records + RECORDS + PAYLOAD, length)) {
                    head = position + bytes;
                    return count + 1;
                }
            } else if ((bytes = skip(tag, record, length)) == 0) {
                break;
            }
            position += bytes;
            count++;
            record = records + (position & (size - 1));
            word = ring.getAcquire(record);
        } while ((int) word == ((int) position | 1) && position < end);
        head = position;
        if (count > 1) {
            noteBurst(count, position < end);
        }
        return count;
    }

    /** Handles a record that is not for the listener. Returns the bytes to pass over, or 0 to stay at it. */
    private int skip(int tag, long record, int length) {
        if (tag == RingLayout.WRAP) {
            return (int) (records + size - record);
        }
        if (tag == RingLayout.MARK) {
            return isMarkPending(record) ? 0 : SLOT;
        }
        if (!damaged) {
            damaged = true;
            listener.onDamage("a record of " + length + " bytes runs past the end of its ring");
        }
        return 0;
    }

    private boolean isMarkPending(long record) {
        return listener.deliveredElsewhere() < memory.get(record + HEADER);
    }

    /**
     * A reader close behind a stream takes each cache line while the writer is still filling it, which slows both to a
     * third. So one that has caught up with a stream leaves the ring alone for a moment.
     */
    private void noteBurst(int count, boolean caughtUp) {
        unanswered += count;
        if (caughtUp && unanswered >= STREAM) {
            long now = listener.answers();
            resting = now == answers;
            if (resting) {
                restUntil = System.nanoTime() + Math.min(count * REST_NANOS_PER_MESSAGE, LONGEST_REST_NANOS);
                choresAt = 0;
            } else {
                answers = now;
                unanswered = 0;
            }
        }
    }

    /** Sweeps if that is due, and returns false while the reader rests. */
    private boolean doChores() {
        if (head - swept >= sweepBytes) {
            sweep();
        }
        if (resting && System.nanoTime() - restUntil < 0) {
            return false;
        }
        resting = false;
        choresAt = swept + sweepBytes;
        return true;
    }

    /**
     * Writes to each cache line that has been read, and gives the room back. The writer can take a line that the reader
     * has written several times as fast as one that both still share. This waits for the next poll, so that an answer
     * to the last message leaves first.
     */
    private void sweep() {
        long end = head & -LINE;
        RingLayout.touchLines(memory, size, swept, end);
        swept = end;
        // Rarely, since the writer's next look at this word is a cache miss.
        if (end - published >= size >> 3) {
            published = end;
            memory.putRelease(records - RECORDS + RingLayout.READ, end);
        }
    }

    /** Delivers all that was written before this call, as far as the first mark that is still pending. */
    public void drain() {
        long end = head + size;
        do {
            resting = false;
        } while (poll() != 0 && head < end);
    }

    /** Waits until a ring of the chain from here has a record, for about half a microsecond at most. */
    public void watchChain() {
        for (int left = WATCH_ROUNDS; left > 0; left--) {
            for (RingReader ring = this; ring != null; ring = ring.next) {
                long position = ring.head;
                if (ring.resting
                        || (int) ring.memory.getAcquire(ring.records + (position & (ring.size - 1)))
                                == ((int) position | 1)) {
                    return;
                }
            }
            Thread.onSpinWait();
        }
    }

    /** Calls {@link Listener#onIdle} for each ring of the chain from here. */
    public void idleChain() {
        for (RingReader ring = this; ring != null; ring = ring.next) {
            ring.listener.onIdle();
        }
    }

    /**
     * Asks the writer for a wake-up, and returns whether there is still nothing to deliver.
     *
     * <p>The writer has no fence between its record and its look at the request, so it may miss one that is made in the
     * same instant. The request stays set, so only the first sleep of a wait can miss a record: keep that one short.
     */
    public boolean prepareToSleep() {
        memory.putVolatile(records - RECORDS + RingLayout.SLEEPING, 1);
        long record = records + (head & (size - 1));
        long word = memory.getAcquire(record);
        return (int) word != ((int) head | 1)
                || (word >>> TAG_SHIFT == RingLayout.MARK && isMarkPending(record))
                || damaged;
    }
}
