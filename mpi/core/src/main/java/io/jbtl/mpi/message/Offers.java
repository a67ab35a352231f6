package io.jbtl.mpi.message;

import io.jbtl.mpi.datatype.TypedBuffer;
import io.jbtl.spi.BtlException;
import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The sends whose offers await an answer, by the id that the answer names. */
final class Offers {
    private @Nullable Send[] sends = new Send[16];
    private int[] free = new int[16];
    private int freeCount;
    private int used;

    /** Returns the id that the next {@link #add} gives. */
    int nextId() {
        return freeCount > 0 ? free[freeCount - 1] : used;
    }

    void add(Send send) {
        int id = freeCount > 0 ? free[--freeCount] : used++;
        if (id == sends.length) {
            sends = Arrays.copyOf(sends, id * 2);
            free = Arrays.copyOf(free, id * 2);
        }
        sends[id] = send;
    }

    /** Removes a send that was offered through {@code channel}, or returns null if the id names none. */
    @Nullable
    Send take(long id, Channel channel) {
        Send send = id >= 0 && id < used ? sends[(int) id] : null;
        if (send == null || !send.uses(channel)) {
            return null;
        }
        sends[(int) id] = null;
        free[freeCount++] = (int) id;
        return send;
    }

    /** Returns whether the data of any offer passes a test. */
    boolean anyMatch(Predicate<TypedBuffer> test) {
        return Arrays.stream(sends, 0, used).anyMatch(send -> send != null && test.test(send.data()));
    }

    void failAll(Channel channel, BtlException cause) {
        for (int id = 0; id < used; id++) {
            Send send = take(id, channel);
            if (send != null) {
                send.fail(cause);
            }
        }
    }
}
