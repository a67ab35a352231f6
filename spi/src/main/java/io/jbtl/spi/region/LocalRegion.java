package io.jbtl.spi.region;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.Region;
import io.jbtl.spi.progress.ContextEngine;
import io.jbtl.spi.progress.ContextGuard.Lease;
import io.jbtl.spi.provider.Memory;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The state behind a {@link Region}: who has imported it, which operations use it, and the steps of its release. Any thread may call it. */
public final class LocalRegion {
    private static final int REVOKED = Integer.MIN_VALUE;

    private final RegionTable regions;
    private final ContextEngine owner;
    private final RegionKey key;
    private final RegionMemory storage;
    private final MemorySegment segment;
    private final Set<RegionExport> exports = new HashSet<>();

    /** The number of this rank's operations that use it as their buffer, and the bit {@link #REVOKED}. */
    private final AtomicInteger uses = new AtomicInteger();

    /** Whether a caller waits for the release, which then has a deadline. */
    private boolean awaited;

    private long awaitedSince;

    /** Whether the owner's progress is to free it. */
    private volatile boolean detached;

    private boolean holderLost;
    private volatile boolean closed;

    LocalRegion(RegionTable regions, ContextEngine owner, RegionKey key, RegionMemory storage) {
        this.regions = regions;
        this.owner = owner;
        this.key = key;
        this.storage = storage;
        this.segment = storage.segment();
    }

    public MemorySegment segment() {
        return segment;
    }

    public byte[] key() {
        checkOpen();
        return key.encode();
    }

    public void close() {
        if (!closed) {
            Lease lease = owner.enterToProgress();
            try {
                while (!tryClose()) {
                    owner.workOrIdle();
                }
            } finally {
                lease.exit();
            }
        }
    }

    public synchronized boolean tryClose() {
        if (closed) {
            return true;
        }
        if (!awaited) {
            awaited = true;
            awaitedSince = System.nanoTime();
        }
        revoke();
        if (tryFinish()) {
            return true;
        }
        if (System.nanoTime() - awaitedSince > regions.timeout().toNanos()) {
            throw giveUp("btl_base_release_timeout, " + regions.timeout().toMillis() + " ms");
        }
        return false;
    }

    public synchronized void closeLater() {
        if (!closed && !detached) {
            detached = true;
            revoke();
            if (!tryFinish() && isUnused()) {
                owner.oneSided.freeLater(this);
            }
        }
    }

    private void revoke() {
        if (uses.get() >= 0) {
            uses.addAndGet(REVOKED);
            for (RegionExport export : exports) {
                export.revokeLater();
            }
        }
    }

    private synchronized boolean isUnused() {
        return exports.isEmpty() && uses.get() == REVOKED;
    }

    /** Frees a revoked region if nothing refers to it any more, and returns whether it has closed. */
    public synchronized boolean tryFinish() {
        return closed || (isUnused() && (holderLost ? setAside() : free()));
    }

    /** Abandons the memory without freeing it, and returns the error that says why. */
    synchronized BtlException giveUp(String deadline) {
        String what;
        if (!exports.isEmpty()) {
            what = "these holders to agree, which takes progress at both ends: "
                    + exports.stream()
                            .map(RegionExport::toString)
                            .distinct()
                            .sorted()
                            .collect(Collectors.joining("; "));
        } else if (uses.get() != REVOKED) {
            what = "operations that use it as their buffer to end";
        } else {
            what = "a native call or I/O to let go of its arena";
        }
        setAside();
        return new BtlException(
                "the " + this + " is set aside, not freed: its release waited until " + deadline + " for " + what);
    }

    private boolean free() {
        closed = regions.tryFree(key, storage);
        return closed;
    }

    private boolean setAside() {
        closed = true;
        regions.setAside(key, storage);
        return true;
    }

    public boolean isClosed() {
        return closed;
    }

    boolean hasKey(RegionKey other) {
        // A record's own equals takes milliseconds to link.
        return key.generation() == other.generation()
                && key.size() == other.size()
                && key.job() == other.job()
                && key.rank() == other.rank();
    }

    public @Nullable Memory memory(int provider) {
        return storage.memory(provider);
    }

    /** Records a holder, unless the key is revoked or the user has closed the arena. */
    public synchronized boolean admit(RegionExport export) {
        return uses.get() >= 0 && segment.scope().isAlive() && exports.add(export);
    }

    /** Forgets a holder. One that is {@code lost} never agreed, and may be alive and able to write. */
    synchronized void removeExport(RegionExport export, boolean lost) {
        exports.remove(export);
        holderLost |= lost;
        if (isUnused()) {
            notifyOwner();
        }
    }

    /** Checks that an operation of {@code context} may use it as its buffer. */
    public void checkUsable(ContextEngine context) {
        if (context.oneSided.regions != regions) {
            throw new IllegalArgumentException("the " + this + " belongs to another Btl: pass its segment() instead");
        }
        checkOpen();
    }

    /** Keeps the memory until {@link #endUse}. */
    public void beginUse() {
        if (uses.getAndIncrement() < 0) {
            endUse();
            checkOpen();
        }
    }

    public void endUse() {
        if (uses.decrementAndGet() == REVOKED) {
            notifyOwner();
        }
    }

    private void notifyOwner() {
        if (detached && isUnused()) {
            owner.oneSided.freeLater(this);
        } else {
            owner.wakeUp();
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
