package io.jbtl.uct;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A UCT worker with an async context of its own. One thread at a time may use it and its ifaces, endpoints and
 * completions. Closing it closes the ifaces that are still open.
 */
public final class UctWorker implements AutoCloseable {
    final OwnedResources ifaces = new OwnedResources();

    /** Freed by the collector, which cannot happen while an iface is open or a completion is held. */
    private final Arena arena = Arena.ofAuto();

    /** Arguments that UCT reads during a call and not after, so that all endpoints can share them. */
    final long iov = arena.allocate(UctAbi.IOV_SIZE, Long.BYTES).address();

    final long packArgument = arena.allocate(Upcalls.PACK_SIZE, Long.BYTES).address();

    int callbackDepth;

    private final int slotSize = Ucx.has("ucs_callbackq_add_oneshot") ? UctAbi.SLOT_SIZE : UctAbi.SLOT_SIZE_OLD;
    private final long emptyFunction = Ucx.symbol("ucs_empty_function").address();
    private final long async;
    private long handle;
    private MemorySegment[] callbacks = {};
    private @Nullable Throwable thrown;

    public UctWorker() {
        RawMemory.putInt(iov + UctAbi.IOV_COUNT, 1);
        try (CallArena call = new CallArena()) {
            long out = call.struct();
            // A spin lock would burn a time slice whenever ranks outnumber cores.
            Ucx.check("Creating an async context", "ucs_async_context_create", UctAbi.ASYNC_MODE_THREAD_MUTEX, out);
            async = RawMemory.getLong(out);
            int status = (byte) Ucx.call("uct_worker_create", async, UctAbi.THREAD_MODE_SERIALIZED, out);
            if (status < 0) {
                Ucx.call("ucs_async_context_destroy", async);
                throw new UctException("Creating a worker", status);
            }
            handle = RawMemory.getLong(out);
        }
    }

    /**
     * Polls every iface whose progress is enabled, and returns the number of events. If handlers threw, the first
     * exception comes out here, after the other messages of this round have been delivered.
     */
    public int progress() {
        requireOutsideCallback();
        int events = 0;
        // uct_worker_progress, which is inline. A callback may change the slots, so each is read afresh.
        for (long slot = handle() + UctAbi.WORKER_SLOTS; ; slot += slotSize) {
            long callback = RawMemory.getLong(slot + UctAbi.SLOT_CB);
            if (callback == 0) {
                break;
            }
            // UCX's own thread may fill a slot, argument first.
            VarHandle.acquireFence();
            events += (int) Native.call(function(callback), RawMemory.getLong(slot + UctAbi.SLOT_ARG), 0, 0);
        }
        rethrow();
        return events;
    }

    /** Its memory is held until the worker goes, so keep completions in a pool. */
    public UctCompletion newCompletion() {
        return new UctCompletion(arena.allocate(UctCompletion.SIZE, Long.BYTES), emptyFunction);
    }

    /** A downcall wants a segment, and one made per call would be garbage until the caller is fully compiled. */
    private MemorySegment function(long address) {
        for (MemorySegment known : callbacks) {
            if (known.address() == address) {
                return known;
            }
        }
        MemorySegment function = MemorySegment.ofAddress(address);
        callbacks = Arrays.copyOf(callbacks, callbacks.length + 1);
        callbacks[callbacks.length - 1] = function;
        return function;
    }

    long handle() {
        if (handle == 0) {
            throw new IllegalStateException("The worker is closed");
        }
        return handle;
    }

    void requireOutsideCallback() {
        if (callbackDepth != 0) {
            throw new IllegalStateException("A handler may neither progress its worker nor close anything of it");
        }
    }

    void keep(Throwable t) {
        if (thrown == null) {
            thrown = t;
        }
    }

    /** Inside a handler it holds back: the exception may be an earlier handler's, and belongs to the outer call. */
    void rethrow() {
        Throwable t = thrown;
        if (t != null && callbackDepth == 0) {
            thrown = null;
            throw Native.unchecked(t);
        }
    }

    @Override
    public void close() {
        if (handle != 0) {
            requireOutsideCallback();
            ifaces.close();
            Ucx.call("uct_worker_destroy", handle);
            Ucx.call("ucs_async_context_destroy", async);
            handle = 0;
            rethrow();
        }
    }
}
