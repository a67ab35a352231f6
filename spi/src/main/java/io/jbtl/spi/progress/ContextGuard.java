package io.jbtl.spi.progress;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Lets one thread at a time into a context, and turns a second into an error.
 *
 * <p>An atomic instruction for each call would drain the store buffer, which is what makes a ring fast. So the guard is
 * biased: its holder announces itself with a plain store and then looks at a flag, and a thread that wants to take over
 * sets the flag, stops the holder once, which makes both stores visible, and then looks at the announcement. A context
 * that keeps changing hands falls back to a compare-and-swap for each call.
 */
public final class ContextGuard {
    /** A lease that no thread holds. */
    public static final Lease NOBODY = new Lease(null, false);

    private static final int HANDOVERS_BEFORE_SHARING = 16;
    private static final int CLAIMING = 1 << 20;
    private static final VarHandle THREAD;
    private static final VarHandle DEPTH;

    static {
        try {
            THREAD = MethodHandles.lookup().findVarHandle(Lease.class, "thread", Thread.class);
            DEPTH = MethodHandles.lookup().findVarHandle(Lease.class, "depth", int.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("the guard's fields are missing", e);
        }
    }

    /** The right to enter: of one thread or, if shared, of whichever thread has set itself. */
    public static final class Lease {
        private final boolean shared;
        private @Nullable Thread thread;
        private int depth;
        private volatile boolean revoked;

        private Lease(@Nullable Thread thread, boolean shared) {
            this.thread = thread;
            this.shared = shared;
        }

        @SuppressWarnings("ReferenceEquality") // A thread is its identity.
        public boolean isMine() {
            return thread == Thread.currentThread();
        }

        /** Returns whether the holder entered from a handler or a completion. */
        boolean isNested() {
            return depth > 1;
        }

        public void exit() {
            int left = depth - 1;
            DEPTH.setRelease(this, left);
            if (shared && left == 0) {
                THREAD.setRelease(this, (Thread) null);
            }
        }

        /** Keeps the holder inside after its call has returned. */
        public void beginClaim() {
            DEPTH.setOpaque(this, depth + CLAIMING + 1);
        }

        public void endClaim() {
            DEPTH.setOpaque(this, depth - CLAIMING);
            exit();
        }

        public boolean isClaiming() {
            return depth >= CLAIMING;
        }
    }

    private final String name;
    private final Runnable discardClaim;
    private volatile Lease lease = NOBODY;
    private int handovers;
    private boolean closed;

    /** {@code discardClaim} ends the claim that a thread left open when it died. */
    public ContextGuard(String name, Runnable discardClaim) {
        this.name = name;
        this.discardClaim = discardClaim;
    }

    /** Enters, perhaps again. The caller must {@link Lease#exit}. */
    public Lease enter() {
        Lease current = lease;
        if (current.isMine()) {
            int depth = current.depth;
            if (depth < CLAIMING) {
                DEPTH.setOpaque(current, depth + 1);
                if (depth > 0 || !current.revoked) {
                    return current;
                }
                DEPTH.setRelease(current, 0);
            }
        }
        return enterUnbiased(current);
    }

    /** Returns whether a claim is open, for a caller that is inside. */
    public boolean isClaiming() {
        return lease.isClaiming();
    }

    /** Returns whether the calling thread, which may be outside, has a claim open. */
    public boolean isClaimingHere() {
        Lease current = lease;
        return current.isMine() && current.isClaiming();
    }

    private Lease enterUnbiased(Lease seen) {
        if (seen.isMine() && seen.isClaiming()) {
            throw new IllegalStateException(name + " has an open claim: commit or close it before any other call");
        }
        if (seen.shared && takeShared(seen)) {
            if (!seen.revoked) {
                return seen;
            }
            seen.exit();
        }
        return takeOver();
    }

    private static boolean takeShared(Lease shared) {
        if (!THREAD.compareAndSet(shared, (Thread) null, Thread.currentThread())) {
            return false;
        }
        shared.depth = 1;
        return true;
    }

    private synchronized Lease takeOver() {
        if (closed) {
            throw new IllegalStateException(name + " is closed: it cannot be used after Btl.close()");
        }
        Lease old = lease;
        Thread holder = (Thread) THREAD.getAcquire(old);
        if (holder != null && !holder.isAlive() && old.isClaiming()) {
            discardClaim.run();
        }
        if (old.shared) {
            if (!takeShared(old)) {
                throw conflict(holder);
            }
            return old;
        }
        Lease next = old;
        if (!old.isMine()) {
            if (!revoke(old)) {
                throw conflict(holder);
            }
            next = new Lease(Thread.currentThread(), ++handovers > HANDOVERS_BEFORE_SHARING);
        }
        next.revoked = false;
        next.depth = 1;
        lease = next;
        return next;
    }

    /** Makes the holder's next entry take the slow path, and returns whether it is outside. */
    private static boolean revoke(Lease biased) {
        Thread holder = biased.thread;
        if (holder == null || biased.revoked) {
            return true;
        }
        if ((int) DEPTH.getAcquire(biased) != 0) {
            return false;
        }
        biased.revoked = true;
        // Taking a stack trace stops the thread, and that is the fence that its own entry leaves out.
        var _ = holder.getStackTrace();
        if ((int) DEPTH.getAcquire(biased) != 0) {
            biased.revoked = false;
            return false;
        }
        return true;
    }

    /** Runs {@code action} unless a thread is inside. One that enters meanwhile waits, and gets no error. */
    public synchronized boolean tryBorrow(Runnable action) {
        Lease current = lease;
        if (closed || !(current.shared ? takeShared(current) : revoke(current))) {
            return false;
        }
        try {
            action.run();
        } finally {
            if (current.shared) {
                current.exit();
            }
        }
        return true;
    }

    /** Refuses every later entry. The caller is inside. */
    public synchronized void close() {
        closed = true;
        lease.revoked = true;
        lease = NOBODY;
    }

    private IllegalStateException conflict(@Nullable Thread holder) {
        return new IllegalStateException("two threads are in " + name + " at once, " + Thread.currentThread() + " and "
                + (holder == null ? "another" : holder)
                + ": give each thread a context of its own, or share one through a lock or the proxy");
    }
}
