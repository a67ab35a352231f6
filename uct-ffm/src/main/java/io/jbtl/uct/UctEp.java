package io.jbtl.uct;

import org.jspecify.annotations.Nullable;

/**
 * An endpoint, for the thread of its worker.
 *
 * <p>Operations allocate nothing and return a {@link Ucs} status: {@code OK}; {@code INPROGRESS}, after which the
 * buffer is UCT's until the completion is done; {@code ERR_NO_RESOURCE} if nothing was done and progress will help; or
 * an error. Short and bcopy sends have read their buffer when they return. A form or length beyond the iface's
 * attributes gives {@code ERR_INVALID_PARAM}, checked here because release builds of UCX check nothing. An endpoint
 * that is unconnected, failed or closed answers with its {@link #state()}. Addresses and keys are not checked.
 */
public final class UctEp implements AutoCloseable {
    private final UctIface iface;
    private final UctWorker worker;
    private final UctIfaceAttr attr;
    private final UctIfaceOps ops;
    private final long handle;
    private final InitiatorTurns.@Nullable Waiter waiter;
    private boolean yielded;
    private int state;
    private boolean connected;
    private boolean closed;

    UctEp(UctIface iface, long handle, int state) {
        this.iface = iface;
        this.worker = iface.worker;
        this.attr = iface.attr();
        this.ops = iface.ops;
        this.handle = handle;
        this.waiter = iface.turns == null ? null : iface.turns.new Waiter();
        this.state = state;
        this.connected = state != Ucs.ERR_NOT_CONNECTED;
    }

    public UctIface iface() {
        return iface;
    }

    /** What the {@link ErrorHandler} knows it by. UCT may reuse the value once it is closed. */
    public long handle() {
        return handle;
    }

    /**
     * {@code OK}; {@code ERR_NOT_CONNECTED} at first; the error that it failed with; {@code ERR_CANCELED} once closed.
     */
    public int state() {
        return state;
    }

    /** What the peer passes to {@link #connectToEp}. */
    public byte[] address() {
        if (closed) {
            throw new IllegalStateException("This endpoint on " + iface + " is closed");
        }
        return CallArena.fetch("uct_ep_get_address", handle, attr.epAddressLength());
    }

    /** Connects an endpoint from {@link UctIface#createEp()}, once. Send nothing until the peer has done the same. */
    public void connectToEp(byte[] deviceAddress, byte[] epAddress) {
        if (connected || closed) {
            throw new IllegalStateException("This endpoint on " + iface + " is " + (closed ? "closed" : "connected"));
        }
        try (CallArena arena = new CallArena()) {
            Ucx.check(
                    "Connecting an endpoint on " + iface,
                    "uct_ep_connect_to_ep",
                    handle,
                    arena.padded(deviceAddress),
                    arena.padded(epAddress));
        }
        connected = true;
        if (state == Ucs.ERR_NOT_CONNECTED) {
            state = Ucs.OK;
        }
        worker.rethrow();
    }

    /** The handler sees the 8 bytes of {@code header}, then the payload. */
    public int amShort(int id, long header, long address, int length) {
        if (isHeld()
                || badId(id)
                || beyond(Uct.IFACE_FLAG_AM_SHORT, length, attr.am().maxShort() - Long.BYTES)) {
            return refusal();
        }
        return status(Native.call(ops.amShort, handle, id, header, address, length, 0));
    }

    public int amBcopy(int id, long address, int length) {
        if (isHeld()
                || badId(id)
                || beyond(Uct.IFACE_FLAG_AM_BCOPY, length, attr.am().maxBcopy())) {
            return refusal();
        }
        return packed(Native.call(ops.amBcopy, handle, id, Upcalls.Pack.STUB, source(address, length), 0, 0), length);
    }

    /** The handler sees the header, which is read during the call, then the payload. */
    public int amZcopy(
            int id,
            long headerAddress,
            int headerLength,
            long address,
            long length,
            long memh,
            @Nullable UctCompletion completion) {
        if (isHeld()
                || badId(id)
                || beyond(Uct.IFACE_FLAG_AM_ZCOPY, headerLength, attr.maxAmHeader())
                || beyond(Uct.IFACE_FLAG_AM_ZCOPY, length, attr.am().maxZcopy() - headerLength)) {
            return refusal();
        }
        long pointer = UctCompletion.begin(completion);
        return status(
                Native.call(
                        ops.amZcopy,
                        handle,
                        id,
                        headerAddress,
                        headerLength,
                        iov(address, length, memh),
                        1,
                        0,
                        pointer),
                completion);
    }

    public int putShort(long address, int length, long remoteAddress, long rkey) {
        if (isHeld() || beyond(Uct.IFACE_FLAG_PUT_SHORT, length, attr.put().maxShort())) {
            return refusal();
        }
        return status(Native.call(ops.putShort, handle, address, length, remoteAddress, rkey, 0));
    }

    public int putBcopy(long address, int length, long remoteAddress, long rkey) {
        if (isHeld() || beyond(Uct.IFACE_FLAG_PUT_BCOPY, length, attr.put().maxBcopy())) {
            return refusal();
        }
        return packed(
                Native.call(ops.putBcopy, handle, Upcalls.Pack.STUB, source(address, length), remoteAddress, rkey, 0),
                length);
    }

    public int putZcopy(
            long address, long length, long memh, long remoteAddress, long rkey, @Nullable UctCompletion completion) {
        if (isHeld()
                || length < attr.put().minZcopy()
                || beyond(Uct.IFACE_FLAG_PUT_ZCOPY, length, attr.put().maxZcopy())) {
            return refusal();
        }
        long pointer = UctCompletion.begin(completion);
        return status(
                Native.call(ops.putZcopy, handle, iov(address, length, memh), 1, remoteAddress, rkey, pointer),
                completion);
    }

    public int getShort(long address, int length, long remoteAddress, long rkey) {
        if (isHeld() || beyond(Uct.IFACE_FLAG_GET_SHORT, length, attr.get().maxShort())) {
            return refusal();
        }
        return status(Native.call(ops.getShort, handle, address, length, remoteAddress, rkey, 0));
    }

    /** The destination needs no registration, but is written as late as the completion. */
    public int getBcopy(long address, int length, long remoteAddress, long rkey, @Nullable UctCompletion completion) {
        if (isHeld() || beyond(Uct.IFACE_FLAG_GET_BCOPY, length, attr.get().maxBcopy())) {
            return refusal();
        }
        long pointer = UctCompletion.begin(completion);
        return status(
                Native.call(
                        ops.getBcopy, handle, Upcalls.Unpack.STUB, address, length, remoteAddress, rkey, pointer, 0),
                completion);
    }

    public int getZcopy(
            long address, long length, long memh, long remoteAddress, long rkey, @Nullable UctCompletion completion) {
        if (isHeld()
                || length < attr.get().minZcopy()
                || beyond(Uct.IFACE_FLAG_GET_ZCOPY, length, attr.get().maxZcopy())) {
            return refusal();
        }
        long pointer = UctCompletion.begin(completion);
        return status(
                Native.call(ops.getZcopy, handle, iov(address, length, memh), 1, remoteAddress, rkey, pointer),
                completion);
    }

    /** {@code op} is one of {@code Uct.ATOMIC_OP_*}. */
    public int atomicPost32(int op, int value, long remoteAddress, long rkey) {
        if (isHeld() || lacks(attr.atomic32().post(), op)) {
            return refusal();
        }
        return status(Native.call(ops.atomic32Post, handle, op, Integer.toUnsignedLong(value), remoteAddress, rkey, 0));
    }

    /** Any operation but compare-and-swap. The old value goes to {@link UctCompletion#result32()}. */
    public int atomicFetch32(int op, int value, long remoteAddress, long rkey, UctCompletion completion) {
        if (isHeld() || op == Uct.ATOMIC_OP_CSWAP || lacks(attr.atomic32().fetch(), op)) {
            return refusal();
        }
        if (isBitwiseOnCpu(op)) {
            return fetchBitwise(false, op, value, remoteAddress, rkey, completion);
        }
        long pointer = UctCompletion.begin(completion);
        return status(
                Native.call(
                        ops.atomic32Fetch,
                        handle,
                        op,
                        Integer.toUnsignedLong(value),
                        completion.resultAddress(),
                        remoteAddress,
                        rkey,
                        pointer,
                        0),
                completion);
    }

    /** The old value goes to {@link UctCompletion#result32()}. */
    public int atomicCswap32(int compare, int swap, long remoteAddress, long rkey, UctCompletion completion) {
        if (isHeld() || lacks(attr.atomic32().fetch(), Uct.ATOMIC_OP_CSWAP)) {
            return refusal();
        }
        long pointer = UctCompletion.begin(completion);
        return status(
                Native.call(
                        ops.atomicCswap32,
                        handle,
                        Integer.toUnsignedLong(compare),
                        Integer.toUnsignedLong(swap),
                        remoteAddress,
                        rkey,
                        completion.resultAddress(),
                        pointer,
                        0),
                completion);
    }

    /** {@code op} is one of {@code Uct.ATOMIC_OP_*}. */
    public int atomicPost64(int op, long value, long remoteAddress, long rkey) {
        if (isHeld() || lacks(attr.atomic64().post(), op)) {
            return refusal();
        }
        return status(Native.call(ops.atomic64Post, handle, op, value, remoteAddress, rkey, 0));
    }

    /** Any operation but compare-and-swap. The old value goes to {@link UctCompletion#result64()}. */
    public int atomicFetch64(int op, long value, long remoteAddress, long rkey, UctCompletion completion) {
        if (isHeld() || op == Uct.ATOMIC_OP_CSWAP || lacks(attr.atomic64().fetch(), op)) {
            return refusal();
        }
        if (isBitwiseOnCpu(op)) {
            return fetchBitwise(true, op, value, remoteAddress, rkey, completion);
        }
        long pointer = UctCompletion.begin(completion);
        return status(
                Native.call(
                        ops.atomic64Fetch,
                        handle,
                        op,
                        value,
                        completion.resultAddress(),
                        remoteAddress,
                        rkey,
                        pointer,
                        0),
                completion);
    }

    /** The old value goes to {@link UctCompletion#result64()}. */
    public int atomicCswap64(long compare, long swap, long remoteAddress, long rkey, UctCompletion completion) {
        if (isHeld() || lacks(attr.atomic64().fetch(), Uct.ATOMIC_OP_CSWAP)) {
            return refusal();
        }
        long pointer = UctCompletion.begin(completion);
        return status(
                Native.call(
                        ops.atomicCswap64,
                        handle,
                        compare,
                        swap,
                        remoteAddress,
                        rkey,
                        completion.resultAddress(),
                        pointer,
                        0),
                completion);
    }

    /** Completes when the operations so far have. {@code flags} is one of {@code Uct.FLUSH_FLAG_*}. */
    public int flush(int flags, @Nullable UctCompletion completion) {
        if (state != Ucs.OK) {
            return state;
        }
        long pointer = UctCompletion.begin(completion);
        return status(Native.call(ops.flush, handle, flags, pointer), completion);
    }

    /** Orders later operations after earlier ones, on transports that can: tcp and UD do nothing. */
    public int fence() {
        if (state != Ucs.OK) {
            return state;
        }
        return status(Native.call(ops.fence, handle, 0, 0));
    }

    /** Probes the peer; a dead one is reported to the error handler. Needs {@link Uct#IFACE_FLAG_EP_CHECK}. */
    public int check() {
        if (state != Ucs.OK || !attr.has(Uct.IFACE_FLAG_EP_CHECK)) {
            return state != Ucs.OK ? state : Ucs.ERR_INVALID_PARAM;
        }
        return status(Native.call(ops.check, handle, 0, 0));
    }

    private boolean isBitwiseOnCpu(int op) {
        return op >= Uct.ATOMIC_OP_AND && op <= Uct.ATOMIC_OP_XOR && attr.has(Uct.IFACE_FLAG_ATOMIC_CPU);
    }

    /**
     * Debian 12's build of UCX 1.13.1 is miscompiled: on shared memory these operations take the word itself for their
     * operand. A processor does them by compare-and-swap anyway, and that completes at once.
     */
    private int fetchBitwise(
            boolean wide, int op, long value, long remoteAddress, long rkey, UctCompletion completion) {
        long expected = 0;
        while (true) {
            long next = op == Uct.ATOMIC_OP_AND
                    ? expected & value
                    : op == Uct.ATOMIC_OP_OR ? expected | value : expected ^ value;
            int status = wide
                    ? atomicCswap64(expected, next, remoteAddress, rkey, completion)
                    : atomicCswap32((int) expected, (int) next, remoteAddress, rkey, completion);
            long found = wide ? completion.result64() : completion.result32();
            if (status != Ucs.OK || found == expected) {
                return status;
            }
            expected = found;
        }
    }

    private static boolean badId(int id) {
        return id < 0 || id >= Uct.AM_ID_MAX;
    }

    private boolean beyond(long form, long length, long limit) {
        return !attr.has(form) || length < 0 || length > limit;
    }

    private static boolean lacks(long supported, int op) {
        return op < 0 || op > Uct.ATOMIC_OP_CSWAP || (supported & (1L << op)) == 0;
    }

    private int refusal() {
        return state != Ucs.OK ? state : yielded ? Ucs.ERR_NO_RESOURCE : Ucs.ERR_INVALID_PARAM;
    }

    /** Returns whether it can take no operation now, whatever its form. */
    private boolean isHeld() {
        return state != Ucs.OK || (waiter != null && (yielded = waiter.mustYield()));
    }

    private long source(long address, int length) {
        RawMemory.putLong(worker.packArgument + Upcalls.PACK_SOURCE, address);
        RawMemory.putLong(worker.packArgument + Upcalls.PACK_LENGTH, length);
        return worker.packArgument;
    }

    private long iov(long address, long length, long memh) {
        RawMemory.putLong(worker.iov + UctAbi.IOV_BUFFER, address);
        RawMemory.putLong(worker.iov + UctAbi.IOV_LENGTH, length);
        RawMemory.putLong(worker.iov + UctAbi.IOV_MEMH, memh);
        return worker.iov;
    }

    private int status(long result) {
        if (waiter != null) {
            waiter.note((byte) result != Ucs.ERR_NO_RESOURCE);
        }
        worker.rethrow();
        return (byte) result;
    }

    private int status(long result, @Nullable UctCompletion completion) {
        UctCompletion.end(completion, (byte) result);
        return status(result);
    }

    /** A bcopy send returns the length packed, or a status. */
    private int packed(long result, int length) {
        return status(result < 0 ? result : result == length ? Ucs.OK : Ucs.ERR_INVALID_ADDR);
    }

    void fail(int status) {
        if (!closed) {
            state = status;
        }
    }

    boolean wasConnected() {
        return connected;
    }

    /** Abandons what is outstanding, so flush first unless the peer has failed. Never waits for the peer. */
    @Override
    public void close() {
        if (!closed) {
            worker.requireOutsideCallback();
            closed = true;
            state = Ucs.ERR_CANCELED;
            iface.destroy(this);
        }
    }
}
