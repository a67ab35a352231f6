package io.jbtl.tck.rules;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fragment;
import java.util.Arrays;
import java.util.Objects;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Numbered messages on one endpoint, whose receiver checks every byte and the order. One thread may send while another
 * receives.
 */
final class CheckedStream {
    /** The header holds the number, the length and this, so that all 64 bits are in use. */
    private static final long TOP_BIT = Long.MIN_VALUE;

    private static final int LENGTH_SHIFT = 32;
    private static final int LARGEST_MIXED = 1 << 17;
    private static final SendForm[] FORMS = SendForm.values();

    private final int source;
    private final int tag;
    private final int level;
    private final SplittableRandom random;
    private @Nullable Endpoint endpoint;
    private boolean sending;
    private long sent;
    private long received;
    private long owed;
    private long completed;
    private long failed;

    CheckedStream(int source, int tag, int level) {
        this.source = source;
        this.tag = tag;
        this.level = level;
        this.random = new SplittableRandom(31L * source + tag);
    }

    CheckedStream sendOn(Endpoint endpoint) {
        this.endpoint = endpoint;
        return this;
    }

    CheckedStream receiveIn(Context context) {
        context.onReceive(tag, this::check);
        return this;
    }

    Endpoint endpoint() {
        return Objects.requireNonNull(endpoint);
    }

    /** Sends until {@code target} messages are accepted in all, and returns false if back-pressure came first. */
    boolean sendUpTo(long target) {
        while (sent < target) {
            SendForm form = FORMS[random.nextInt(FORMS.length)];
            int limit = Math.min(form.limit(endpoint()), random.nextInt(8) == 0 ? LARGEST_MIXED : 128);
            if (!trySend(form, form == SendForm.WORD ? Long.BYTES : random.nextInt(limit + 1))) {
                return false;
            }
        }
        return true;
    }

    boolean trySend(SendForm form, int length) {
        byte[] bytes = new byte[length + 1];
        System.arraycopy(payload(sent, length), 0, bytes, 1, length);
        long header = TOP_BIT | (long) length << LENGTH_SHIFT | sent;
        boolean accepted;
        sending = true;
        try {
            accepted = form.trySend(endpoint(), tag, header, bytes, this::complete);
        } finally {
            sending = false;
        }
        if (accepted && form == SendForm.COMPLETION) {
            owed++;
        } else {
            Arrays.fill(bytes, (byte) -1); // The bytes are ours again.
        }
        sent += accepted ? 1 : 0;
        return accepted;
    }

    private void complete(@Nullable BtlException error) {
        assertFalse(sending, "a completion fired inside a send");
        if (error == null) {
            completed++;
        } else {
            failed++;
        }
    }

    void check(Fragment fragment) {
        long expected = received++;
        int number = (int) fragment.header();
        assertEquals(expected, number, "a message was lost, doubled or out of order; the next number");
        assertEquals(TOP_BIT | (long) fragment.length() << LENGTH_SHIFT | number, fragment.header(), "the header");
        assertEquals(source, fragment.source(), "the source");
        assertEquals(level, fragment.endpoint().level(), "the level");
        assertArrayEquals(payload(number, fragment.length()), fragment.toByteArray(), "the bytes");
    }

    private byte[] payload(long number, int length) {
        byte[] bytes = new byte[length];
        new SplittableRandom(number << 8 | tag).nextBytes(bytes);
        return bytes;
    }

    long sent() {
        return sent;
    }

    long received() {
        return received;
    }

    /** Returns how many accepted sends still lack their completion; it is negative if one fired twice. */
    long uncompleted() {
        return owed - completed - failed;
    }

    boolean isDrained() {
        return received == sent && completed == owed;
    }

    @Override
    public String toString() {
        return "the messages of rank %d (%d accepted, %d arrived; of %d completions %d succeeded and %d failed) on the %s"
                .formatted(source, sent, received, owed, completed, failed, endpoint);
    }
}
