package io.jbtl.integration.failure;

import io.jbtl.spi.Claim;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fragment;
import io.jbtl.spi.ReceiveHandler;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** Numbered messages to one peer and from it, with every byte and the order checked. It allocates nothing. */
final class NumberedStream implements ReceiveHandler {
    static final int TAG = 1;

    private static final int MOST_WORDS = 1000;
    private static final long MIXER = 0x9E3779B97F4A7C15L;

    private final MemorySegment buffer = MemorySegment.ofArray(new long[MOST_WORDS]);
    private long sent;
    private long received;

    /** One message in 1,024 is long. */
    private static int words(long number) {
        int mixed = (int) ((number * MIXER) >>> 40);
        return mixed % 1024 == 0 ? mixed % MOST_WORDS : 1 + mixed % 4;
    }

    private static long word(long number, int index) {
        return (number + 1) * MIXER + index;
    }

    /** Sends up to {@code most} messages, in alternating forms, and returns whether all were accepted. */
    boolean send(Endpoint endpoint, long most) {
        for (long end = sent + most; sent < end; sent++) {
            if (!(sent % 2 == 0 ? claim(endpoint, words(sent)) : copy(endpoint, words(sent)))) {
                return false;
            }
        }
        return true;
    }

    private boolean claim(Endpoint endpoint, int words) {
        Claim claim = endpoint.tryClaim(TAG, sent, words * Long.BYTES);
        if (claim == null) {
            return false;
        }
        for (int i = 0; i < words; i++) {
            claim.putLong(i * Long.BYTES, word(sent, i));
        }
        claim.commit();
        return true;
    }

    private boolean copy(Endpoint endpoint, int words) {
        for (int i = 0; i < words; i++) {
            buffer.setAtIndex(ValueLayout.JAVA_LONG, i, word(sent, i));
        }
        return !endpoint.trySend(TAG, sent, buffer, 0, words * Long.BYTES).shouldRetry();
    }

    @Override
    public void onReceive(Fragment fragment) {
        long number = received++;
        int words = words(number);
        boolean sound = fragment.header() == number && fragment.length() == words * Long.BYTES;
        for (int i = 0; sound && i < words; i++) {
            sound = fragment.getLong(i * Long.BYTES) == word(number, i);
        }
        if (!sound) {
            throw new AssertionError("message " + number + " of rank " + fragment.source() + " came as "
                    + fragment.header() + " with " + fragment.length() + " bytes, or with wrong bytes");
        }
    }

    long sent() {
        return sent;
    }

    long received() {
        return received;
    }
}
