package io.jbtl.uct;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A transport opened on a device, for the thread of its worker. Closing it closes the endpoints that are still open.
 */
public final class UctIface implements OwnedResources.Resource {
    private static final long CANCEL_NANOS = 1_000_000_000;

    final UctWorker worker;
    final UctIfaceOps ops;

    /** Null but on dc. */
    final @Nullable InitiatorTurns turns;

    private final UctMd md;
    private final String name;
    private final @Nullable ErrorHandler errorHandler;
    private final @Nullable AmHandler[] amHandlers = new AmHandler[Uct.AM_ID_MAX];
    private final Map<Long, UctEp> eps = new HashMap<>();
    private final long upcallArgument;
    private final UctIfaceAttr attr;
    private final byte[] queueShape;
    private long handle;

    /** The last failure of an endpoint that was not yet in {@link #eps}. */
    private long earlyFailureEp;

    private int earlyFailure;

    /**
     * Opens an iface. It receives nothing before {@link #enableProgress()}, but tcp listens from now on.
     *
     * @param config UCX settings that override the environment, named as its variables are less the {@code UCX_}:
     *     {@code TCP_TX_SEG_SIZE}, {@code IB_TRAFFIC_CLASS}. One that this transport lacks is an error
     * @param onError null saves linking a callback, for an iface that is only queried or whose transport reports no
     *     failures
     */
    public static UctIface open(
            UctWorker worker,
            UctMd md,
            String tl,
            String device,
            Map<String, String> config,
            @Nullable ErrorHandler onError) {
        return md.ifaces.add(worker.ifaces.add(new UctIface(worker, md, tl, device, config, onError)));
    }

    private UctIface(
            UctWorker worker,
            UctMd md,
            String tl,
            String device,
            Map<String, String> config,
            @Nullable ErrorHandler onError) {
        this.worker = worker;
        this.md = md;
        this.name = tl + "/" + device;
        this.errorHandler = onError;
        this.turns = tl.startsWith("dc_") ? new InitiatorTurns(System::nanoTime) : null;
        this.upcallArgument = IfaceTable.add(this);
        try (CallArena arena = new CallArena();
                IfaceConfig settings = new IfaceConfig(arena, md, tl, "Opening " + name)) {
            settings.apply(config);
            this.queueShape = settings.queueShape();
            handle = openNative(arena, tl, device, settings);
            long struct = arena.struct();
            Ucx.check("Querying " + name, "uct_iface_query", handle, struct);
            this.attr = UctIfaceAttr.read(struct);
            this.ops = new UctIfaceOps(handle);
        } catch (RuntimeException e) {
            release();
            throw e;
        }
    }

    private long openNative(CallArena arena, String tl, String device, IfaceConfig config) {
        long params = arena.struct();
        long fields = UctAbi.IFACE_PARAM_FIELDS_DEVICE;
        RawMemory.putLong(params + UctAbi.IFACE_PARAM_OPEN_MODE, UctAbi.OPEN_MODE_DEVICE);
        RawMemory.putLong(params + UctAbi.IFACE_PARAM_TL_NAME, arena.string(tl));
        RawMemory.putLong(params + UctAbi.IFACE_PARAM_DEV_NAME, arena.string(device));
        // Shared memory reports no failures to a callback, and linking one takes milliseconds.
        if (errorHandler != null && !List.of("posix", "sysv", "self").contains(tl)) {
            fields |= UctAbi.IFACE_PARAM_FIELDS_ERRORS;
            RawMemory.putLong(params + UctAbi.IFACE_PARAM_ERR_HANDLER_ARG, upcallArgument);
            RawMemory.putLong(params + UctAbi.IFACE_PARAM_ERR_HANDLER, Upcalls.EpError.STUB);
        }
        RawMemory.putLong(params + UctAbi.IFACE_PARAM_FIELD_MASK, fields);

        long out = arena.struct();
        Ucx.check("Opening " + name, "uct_iface_open", md.handle(), worker.handle(), params, config.handle, out);
        return RawMemory.getLong(out);
    }

    public UctWorker worker() {
        return worker;
    }

    public UctMd md() {
        return md;
    }

    public UctIfaceAttr attr() {
        return attr;
    }

    public byte[] deviceAddress() {
        return CallArena.fetch("uct_iface_get_device_address", handle(), attr.deviceAddressLength());
    }

    /**
     * Empty on some transports that connect only to endpoints. On shared memory the shape of the receive queue follows
     * UCT's own bytes, and an iface with another shape is unreachable.
     */
    public byte[] address() {
        byte[] own = PosixProcLink.appendFileId(
                md, CallArena.fetch("uct_iface_get_address", handle(), attr.ifaceAddressLength()));
        byte[] address = Arrays.copyOf(own, own.length + queueShape.length);
        System.arraycopy(queueShape, 0, address, own.length, queueShape.length);
        return address;
    }

    /** Returns whether the iface of a peer in this PID namespace is known to have closed. Only posix can tell. */
    public boolean isGone(byte[] ifaceAddress) {
        return hasOurQueueShape(ifaceAddress) && PosixProcLink.isStale(md, withoutQueueShape(ifaceAddress));
    }

    private byte[] withoutQueueShape(byte[] address) {
        return Arrays.copyOf(address, address.length - queueShape.length);
    }

    private boolean hasOurQueueShape(byte[] address) {
        int start = address.length - queueShape.length;
        return start >= 0 && Arrays.equals(address, start, address.length, queueShape, 0, queueShape.length);
    }

    /** UCT's guess from a peer's addresses, which must be of the same transport. Connecting may still fail. */
    public boolean isReachable(byte[] deviceAddress, byte[] ifaceAddress) {
        if (!hasOurQueueShape(ifaceAddress)) {
            return false;
        }
        // UCX 1.20 looks for a route to loopback and finds none. The address names the machine and its namespace.
        if (name.equals("tcp/lo") && Arrays.equals(deviceAddress, deviceAddress())) {
            return true;
        }
        try (CallArena arena = new CallArena()) {
            long iface = arena.padded(PosixProcLink.stripFileId(md, withoutQueueShape(ifaceAddress)));
            return (int) Ucx.call("uct_iface_is_reachable", handle(), arena.padded(deviceAddress), iface) != 0
                    // UCT opens the peer's segment to find out. If it cannot, connecting will name the shortage.
                    || (md.name().equals("posix") && ResourceShortage.lacksDescriptors());
        }
    }

    /** Sets the handler of an id below {@link Uct#AM_ID_MAX}. UCT drops messages whose id has none. */
    public void setAmHandler(int id, AmHandler handler) {
        amHandlers[id] = handler;
        // Without UCT_CB_FLAG_ASYNC, so that UD never calls from UCX's own thread.
        Ucx.check(
                "Setting a handler on " + name,
                "uct_iface_set_am_handler",
                handle(),
                id,
                Upcalls.ActiveMessage.STUB,
                upcallArgument + id,
                0);
    }

    /** Makes the worker's progress poll this iface for sends and receives. Set the handlers first. */
    public void enableProgress() {
        Native.call(ops.ifaceProgressEnable, handle(), UctAbi.PROGRESS_SEND_RECV, 0);
    }

    /** The descriptor that becomes readable after {@link #arm}, or -1 if the transport has none. UCT owns it. */
    public int eventFd() {
        if ((attr.eventFlags() & Uct.IFACE_FLAG_EVENT_FD) == 0) {
            return -1;
        }
        try (CallArena arena = new CallArena()) {
            long out = arena.struct();
            Ucx.check("Getting the descriptor of " + name, "uct_iface_event_fd_get", handle(), out);
            return RawMemory.getInt(out);
        }
    }

    /**
     * Asks that the next receive or send completion make {@link #eventFd()} readable. Sleep only after {@link Ucs#OK};
     * {@link Ucs#ERR_BUSY} means that there is work for progress.
     */
    public int arm() {
        int events = ((attr.eventFlags() & Uct.IFACE_FLAG_EVENT_RECV) != 0 ? Uct.EVENT_RECV : 0)
                | ((attr.eventFlags() & Uct.IFACE_FLAG_EVENT_SEND_COMP) != 0 ? Uct.EVENT_SEND_COMP : 0);
        return (byte) Native.call(ops.ifaceEventArm, handle(), events, 0);
    }

    /** {@link Ucs#OK} if no operation of any endpoint is outstanding; else progress and ask again. */
    public int flush() {
        int status = (byte) Native.call(ops.ifaceFlush, handle(), Uct.FLUSH_FLAG_LOCAL, 0);
        worker.rethrow();
        return status;
    }

    /** An endpoint to a peer's iface. Needs {@link Uct#IFACE_FLAG_CONNECT_TO_IFACE}. */
    public UctEp connect(byte[] deviceAddress, byte[] ifaceAddress) {
        return connect(deviceAddress, ifaceAddress, 0);
    }

    /** The same, on one of the device's {@link UctIfaceAttr#paths}. */
    public UctEp connect(byte[] deviceAddress, byte[] ifaceAddress, int path) {
        if (isGone(ifaceAddress)) {
            throw new UctException("Connecting " + name + " to an iface that has closed", Ucs.ERR_UNREACHABLE);
        }
        if (!hasOurQueueShape(ifaceAddress)) {
            throw new UctException(
                    "The peer's " + name
                            + " has a queue of another shape: give both the same UCX_MM_FIFO_SIZE and UCX_MM_FIFO_ELEM_SIZE",
                    Ucs.ERR_UNREACHABLE,
                    null);
        }
        try (CallArena arena = new CallArena()) {
            long params = arena.struct();
            RawMemory.putLong(
                    params + UctAbi.EP_PARAM_FIELD_MASK,
                    UctAbi.EP_PARAM_FIELD_IFACE | UctAbi.EP_PARAM_FIELDS_ADDRESSES);
            RawMemory.putLong(params + UctAbi.EP_PARAM_DEV_ADDR, arena.padded(deviceAddress));
            RawMemory.putLong(
                    params + UctAbi.EP_PARAM_IFACE_ADDR,
                    arena.padded(PosixProcLink.stripFileId(md, withoutQueueShape(ifaceAddress))));
            return create(arena, params, Uct.IFACE_FLAG_CONNECT_TO_IFACE, Ucs.OK, path);
        }
    }

    /** An endpoint that awaits {@link UctEp#connectToEp}. Needs {@link Uct#IFACE_FLAG_CONNECT_TO_EP}. */
    public UctEp createEp() {
        return createEp(0);
    }

    /** The same, on one of the device's {@link UctIfaceAttr#paths}. */
    public UctEp createEp(int path) {
        try (CallArena arena = new CallArena()) {
            long params = arena.struct();
            RawMemory.putLong(params + UctAbi.EP_PARAM_FIELD_MASK, UctAbi.EP_PARAM_FIELD_IFACE);
            return create(arena, params, Uct.IFACE_FLAG_CONNECT_TO_EP, Ucs.ERR_NOT_CONNECTED, path);
        }
    }

    private UctEp create(CallArena arena, long params, long neededFlag, int state, int path) {
        String step = "Creating an endpoint on " + name;
        if (!attr.has(neededFlag)) {
            throw new UctException(step, Ucs.ERR_UNSUPPORTED);
        }
        RawMemory.putLong(params + UctAbi.EP_PARAM_IFACE, handle());
        long mask = params + UctAbi.EP_PARAM_FIELD_MASK;
        RawMemory.putLong(mask, RawMemory.getLong(mask) | UctAbi.EP_PARAM_FIELD_PATH_INDEX);
        RawMemory.putInt(params + UctAbi.EP_PARAM_PATH_INDEX, path % attr.paths());
        long out = arena.struct();
        earlyFailureEp = 0;
        Ucx.check(step, "uct_ep_create", params, out);
        long created = RawMemory.getLong(out);
        UctEp ep = new UctEp(this, created, created == earlyFailureEp ? earlyFailure : state);
        eps.put(created, ep);
        worker.rethrow();
        return ep;
    }

    void deliver(int id, long data, int length) {
        AmHandler handler = amHandlers[id];
        if (handler != null) {
            handler.onMessage(data, length);
        }
    }

    void fail(long epHandle, int status) {
        UctEp ep = eps.get(epHandle);
        if (ep != null) {
            ep.fail(status);
        } else {
            earlyFailureEp = epHandle;
            earlyFailure = status;
        }
        if (errorHandler != null) {
            errorHandler.onError(epHandle, status);
        }
    }

    void destroy(UctEp ep) {
        long epHandle = ep.handle();
        if (attr.has(Uct.IFACE_FLAG_AM_BCOPY)) {
            // UD would otherwise keep resending from the caller's buffers after the endpoint has gone.
            if (ep.wasConnected()) {
                cancel(epHandle);
            }
        } else {
            // cma and knem cannot cancel, and crash on copies left queued. These end without the peer's help.
            while ((byte) Native.call(ops.flush, epHandle, Uct.FLUSH_FLAG_LOCAL, 0) == Ucs.INPROGRESS) {
                Native.call(ops.ifaceProgress, handle, 0, 0);
            }
        }
        Ucx.call("uct_ep_destroy", epHandle);
        eps.remove(epHandle);
    }

    /**
     * An adapter fails cancelled operations a little later, and UCT then touches their endpoint. On dc, the initiator that
     * the endpoint has borrowed would also be lost for good. The wait takes no help from the peer. Handlers may run meanwhile.
     */
    private void cancel(long epHandle) {
        long start = System.nanoTime();
        int status = (byte) Native.call(ops.flush, epHandle, Uct.FLUSH_FLAG_CANCEL, 0);
        while ((status == Ucs.INPROGRESS || status == Ucs.ERR_NO_RESOURCE)
                && (name.startsWith("dc_") || name.startsWith("rc_") || name.startsWith("srd"))
                && System.nanoTime() - start < CANCEL_NANOS) {
            Native.call(ops.ifaceProgress, handle, 0, 0);
            status = (byte) Native.call(ops.flush, epHandle, Uct.FLUSH_FLAG_CANCEL, 0);
        }
    }

    private long handle() {
        if (handle == 0) {
            throw new IllegalStateException("Iface " + name + " is closed");
        }
        return handle;
    }

    private void release() {
        if (handle != 0) {
            Ucx.call("uct_iface_close", handle);
            handle = 0;
        }
        IfaceTable.remove(upcallArgument);
    }

    @Override
    public void close() {
        if (handle != 0) {
            worker.requireOutsideCallback();
            for (UctEp ep : List.copyOf(eps.values())) {
                ep.close();
            }
            release();
            md.ifaces.remove(this);
            worker.ifaces.remove(this);
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
