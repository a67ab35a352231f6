package io.jbtl.spi.onesided;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Memory;
import io.jbtl.spi.provider.Provider;
import java.lang.foreign.Arena;
import org.jspecify.annotations.Nullable;

/**
 * A ring of registered memory through which native operations reach buffers that the layer cannot keep alive. Each
 * endpoint has its own, made on first use, so that a busy peer holds up no other.
 */
final class BounceBuffer {
    public static final long FULL = -1;
    static final int MAX_PIECE = 64 * 1024;

    private static final int BYTES = 4 * MAX_PIECE;

    private final Provider provider;
    private @Nullable Memory memory;

    /** What is in use runs from {@code oldest} to {@code next}, perhaps around the end. */
    private long oldest;

    private long next;
    private int pieces;

    BounceBuffer(Provider provider) {
        this.provider = provider;
    }

    public Memory memory() {
        if (memory == null) {
            memory = provider.register(Arena.ofAuto().allocate(BYTES, Long.BYTES))
                    .orElseThrow(() -> new BtlException("the provider has native operations, but registers no memory"));
        }
        return memory;
    }

    /** Returns where {@code length} bytes would go, or {@link #FULL}. */
    public long peek(int length) {
        if (pieces > 0 && next <= oldest) {
            return next + length <= oldest ? next : FULL;
        }
        if (next + length <= BYTES) {
            return next;
        }
        return length <= oldest ? 0 : FULL;
    }

    public void take(long at, int length) {
        next = at + length;
        pieces++;
    }

    /** Gives back the oldest piece. */
    public void release(long at, int length) {
        oldest = at + length;
        if (--pieces == 0) {
            oldest = 0;
            next = 0;
        }
    }

    public void close() {
        if (memory != null) {
            memory.close();
            memory = null;
        }
    }
}
