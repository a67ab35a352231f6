package io.jbtl.spi;

import io.jbtl.spi.provider.Memory;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Memory of this rank that peers may put to, get from and change atomically, and that operations of any context use in
 * place. It comes from {@link Context#allocate} or {@link Context#register}.
 *
 * <p>Any thread may call it, but {@link #close} is a call into the context that made it. The layer owns the memory.
 */
public final class Region implements AutoCloseable {
    /** The length of every {@link #key}. */
    public static final int KEY_BYTES = Key.BYTES;

    private static final int REVOKED = Integer.MIN_VALUE;

    private final Regions regions;
    private final Context home;
    private final Key key;
    private final Backing backing;
    private final MemorySegment segment;
    private final Set<Hold> holds = new HashSet<>();

    /** The number of this rank's operations that use it as their buffer, and the bit {@link #REVOKED}. */
    private final AtomicInteger uses = new AtomicInteger();

    private long revokedAt;
    private boolean holderLost;
    private volatile boolean closed;

    Region(Regions regions, Context home, Key key, Backing backing) {
        this.regions = regions;
        this.home = home;
        this.key = key;
        this.backing = backing;
        this.segment = backing.segment();
    }

    /** Returns the memory, which any thread may access until the region has closed. */
    public MemorySegment segment() {
        return segment;
    }

    /** Returns a new array that any context of any rank may pass to {@link Endpoint#unpack}. */
    public byte[] key() {
        checkOpen();
        return key.encode();
    }

    /**
     * Revokes the key, makes progress until every holder has agreed and every operation that uses the region has ended,
     * and frees the memory. Holders agree in their own progress, and a failed one is not waited for. Where a holder
     * came through another context of this rank, that context needs progress too. A second call does nothing.
     *
     * @throws BtlException naming the ranks that had not agreed within {@code btl_base_release_timeout}. The region is
     *     closed all the same, and its memory is set aside, never freed
     */
    @Override
    public void close() {
        if (!closed) {
            home.enterToProgress().exit();
            while (!tryClose()) {
                home.progressOrIdle();
            }
        }
    }

    /**
     * Does what {@link #close} can do without waiting or making progress, from any thread or handler. Call it again
     * after progress until it returns true.
     *
     * @return whether the region has closed
     * @throws BtlException as {@link #close} does, once
     */
    public synchronized boolean tryClose() {
        if (closed) {
            return true;
        }
        if (uses.getAndUpdate(count -> count | REVOKED) >= 0) {
            revokedAt = System.nanoTime();
            holds.forEach(Hold::revokeLater);
        }
        if (holds.isEmpty() && uses.get() == REVOKED && (holderLost ? setAside() : free())) {
            return true;
        }
        if (System.nanoTime() - revokedAt > regions.timeout().toNanos()) {
            throw giveUp("btl_base_release_timeout, " + regions.timeout().toMillis() + " ms");
        }
        return false;
    }

    /** Sets the memory aside, and returns what to say of it. */
    synchronized BtlException giveUp(String deadline) {
        String awaited;
        if (!holds.isEmpty()) {
            awaited = "these holders to agree, which takes progress at both ends: "
                    + holds.stream().map(Hold::toString).distinct().sorted().collect(Collectors.joining("; "));
        } else if (uses.get() != REVOKED) {
            awaited = "operations that use it as their buffer to end";
        } else {
            awaited = "a native call or I/O to let go of its arena";
        }
        setAside();
        return new BtlException(
                "the " + this + " is set aside, not freed: its release waited until " + deadline + " for " + awaited);
    }

    private boolean free() {
        closed = regions.tryFree(key, backing);
        return closed;
    }

    private boolean setAside() {
        closed = true;
        regions.setAside(key, backing);
        return true;
    }

    boolean isClosed() {
        return closed;
    }

    boolean hasKey(Key other) {
        return key.equals(other);
    }

    @Nullable
    Memory memory(int provider) {
        return backing.memory(provider);
    }

    /** Takes note of a holder, unless the key is revoked or the user has closed the arena. */
    synchronized boolean admit(Hold hold) {
        return uses.get() >= 0 && segment.scope().isAlive() && holds.add(hold);
    }

    /** Forgets a holder. One that is {@code lost} never agreed, and may be alive and able to write. */
    synchronized void dismiss(Hold hold, boolean lost) {
        holds.remove(hold);
        holderLost |= lost;
        wakeCloser();
    }

    /** Checks that an operation of {@code context} may use it as its buffer. */
    void checkUsable(Context context) {
        if (context.oneSided.regions != regions) {
            throw new IllegalArgumentException("the " + this + " belongs to another Btl: pass its segment() instead");
        }
        checkOpen();
    }

    /** Keeps the memory until {@link #endUse}. */
    void beginUse() {
        if (uses.getAndIncrement() < 0) {
            endUse();
            checkOpen();
        }
    }

    void endUse() {
        if (uses.decrementAndGet() == REVOKED) {
            home.wakeUp();
        }
    }

    private void wakeCloser() {
        if (uses.get() < 0) {
            home.wakeUp();
        }
    }

    private void checkOpen() {
        if (uses.get() < 0) {
            throw new IllegalStateException("the " + this + " is closed: allocate or register a new one");
        }
    }

    @Override
    public String toString() {
        return "region of " + key.size() + " bytes at rank " + key.rank();
    }
}
