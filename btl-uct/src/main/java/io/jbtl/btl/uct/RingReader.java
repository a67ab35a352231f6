package io.jbtl.btl.uct;

import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.Port;
import io.jbtl.uct.RawMemory;
import org.jspecify.annotations.Nullable;

/** The reading end of a {@link Ring}. */
final class RingReader {
    /** What a reader needs of its link. */
    interface Sink {
        /** Returns how many active messages have been delivered. */
        long delivered();

        /** Returns a number that changes whenever this end sends to the writer. */
        long answers();

        /** The context has begun to wait. */
        void idle();

        /** Takes a record that is the provider's own. */
        void control(int tag, long header, long address, int length);

        /** Gives up on a writer that broke the format. */
        void damaged(String why);
    }

    /** The most bytes of one turn. Small, because a higher level waits for the turn of a lower one to end. */
    private static final int TURN = 8192;

    /** Less than this is not worth a sweep. */
    private static final int SWEEP = 4 * Ring.LINE;

    private static final int WATCH_POLLS = 16;

    /** This many messages with no answer are a stream. */
    private static final int STREAM = 256;

    /** Several times the time in which a message is written, so that rests grow while a stream lasts. */
    private static final int REST_NANOS_PER_MESSAGE = 160;

    private static final int LONGEST_REST_NANOS = 10_000;

    private final long base;
    private final long records;
    private final int size;
    private final int sweepBytes;
    private final Port port;
    private final Sink sink;
    private @Nullable RingReader next;
    private long head;
    private long swept;
    private long published;
    private long answers;
    private long unanswered;
    private long restUntil;
    private boolean resting;
    private boolean damaged;

    RingReader(long base, int size, Port port, Sink sink) {
        this.base = base;
        this.records = base + Ring.RECORDS;
        this.size = size;
        this.sweepBytes = Math.min(SWEEP, size / 4);
        this.port = port;
        this.sink = sink;
    }

    void chainTo(@Nullable RingReader next) {
        this.next = next;
    }

    /** Polls this ring and those chained to it: a chain compiles to far less than a loop over an array. */
    int pollChain() {
        int count = 0;
        RingReader ring = this;
        do {
            count += ring.poll();
            ring = ring.next;
        } while (ring != null);
        return count;
    }

    /** Polls the chain until it has something, for about half a microsecond at most. */
    int watchChain() {
        int count = pollChain();
        for (int left = WATCH_POLLS; count == 0 && left > 0; left--) {
            Thread.onSpinWait();
            count = pollChain();
        }
        return count;
    }

    /** Tells the links of this ring and those chained to it that the context has begun to wait. */
    void idleChain() {
        RingReader ring = this;
        do {
            ring.sink.idle();
            ring = ring.next;
        } while (ring != null);
    }

    /** Delivers one turn's records, and returns their number. */
    int poll() {
        if (head - swept >= sweepBytes) {
            sweep();
        }
        if (resting) {
            resting = System.nanoTime() - restUntil < 0;
            if (resting) {
                return 0;
            }
        }
        long word = Ring.getAcquire(addressOf(head));
        return (int) word == Ring.stamp(head) ? read(word) : 0;
    }

    private long addressOf(long position) {
        return Ring.slot(records + (position & (size - 1)));
    }

    private int read(long first) {
        long position = head;
        long end = position + TURN;
        long word = first;
        int count = 0;
        do {
            long address = addressOf(position);
            int length = Ring.lengthOf(word);
            int tag = Records.tagOf(word);
            int bytes = Ring.SLOT;
            // With a branch here, the processor need not wait for one record's length to look for the next.
            if (tag < Link.TAGS
                    && (length <= Ring.SLOT_PAYLOAD || (bytes = Ring.bytesFor(position, length)) <= roomAt(position))) {
                port.deliver(tag, Records.get(address + Long.BYTES), RawMemory.ALL, address + Records.HEAD, length);
            } else if ((bytes = readSpecial(tag, position, length)) == 0) {
                break;
            }
            position += bytes;
            count++;
            word = Ring.getAcquire(addressOf(position));
        } while ((int) word == Ring.stamp(position) && position < end);
        head = position;
        if (count > 1) {
            noteBurst(count, position < end);
        }
        return count;
    }

    private int roomAt(long position) {
        return size - ((int) position & (size - 1));
    }

    /**
     * A reader on the heels of a stream takes each cache line while the writer is still filling it, which slows both to
     * a third. So one that has caught up with a stream leaves the ring alone for a moment.
     */
    private void noteBurst(int count, boolean caughtUp) {
        unanswered += count;
        if (caughtUp && unanswered >= STREAM) {
            long now = sink.answers();
            resting = now == answers;
            if (resting) {
                restUntil = System.nanoTime() + Math.min(count * REST_NANOS_PER_MESSAGE, LONGEST_REST_NANOS);
            } else {
                answers = now;
                unanswered = 0;
            }
        }
    }

    /**
     * Writes to each cache line that has been read, and gives the room back. The writer can take a line that the reader
     * has written several times as fast as one that both still share. This waits for the next poll, so that an answer
     * to the last message leaves first.
     */
    private void sweep() {
        long end = head & -Ring.LINE;
        Ring.touchLines(records, size, swept, end);
        swept = end;
        // Rarely, since the writer's next look at this word is a cache miss.
        if (end - published >= size >> 3) {
            published = end;
            Ring.setRelease(base + Ring.READ, end);
        }
    }

    /** Returns the bytes to pass over, or 0 to stay at this record. */
    private int readSpecial(int tag, long position, int length) {
        long address = addressOf(position);
        int room = roomAt(position);
        int bytes = Ring.bytesFor(position, length);
        long header = Records.get(address + Long.BYTES);
        if (bytes > room) {
            if (!damaged) {
                damaged = true;
                sink.damaged("a record of " + length + " bytes runs past the end of its ring");
            }
            return 0;
        }
        if (tag == Records.WRAP) {
            return room;
        }
        if (tag == Records.MARK) {
            return sink.delivered() >= header ? Ring.SLOT : 0;
        }
        sink.control(tag, header, address + Records.HEAD, length);
        return bytes;
    }

    /** Delivers all that was written before this call, as far as the next active message. */
    void drain() {
        long end = head + size;
        while (head < end) {
            resting = false;
            if (poll() == 0) {
                return;
            }
        }
    }

    /** Returns the bytes read so far. */
    long position() {
        return head;
    }

    /**
     * Asks the writer for a wake-up, and returns whether the ring is still empty.
     *
     * <p>The writer has no fence between its record and its look at this word, so a record written in the same instant
     * may be missed. The word stays set, and the first sleep of a wait is short, so only that one can miss it.
     */
    boolean prepareToSleep() {
        Ring.setVolatile(base + Ring.SLEEPING, 1);
        long address = addressOf(head);
        long word = Ring.getAcquire(address);
        return (int) word != Ring.stamp(head)
                || (Records.tagOf(word) == Records.MARK && sink.delivered() < Records.get(address + Long.BYTES))
                || damaged;
    }
}
