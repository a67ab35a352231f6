package io.jbtl.uct;

/** A peer's key, unpacked. Any thread may call. Closing it unmaps what {@link #ptr} pointed to. */
public final class UctRkey implements OwnedResources.Resource {
    private final UctMd md;
    private final long rkey;
    private final byte[] bundle;
    private volatile boolean closed;

    UctRkey(UctMd md, long bundle) {
        this.md = md;
        this.rkey = RawMemory.getLong(bundle + UctAbi.BUNDLE_RKEY);
        this.bundle = RawMemory.bytes(bundle, CallArena.STRUCT_ROOM);
    }

    /** The key of a domain that needs none. */
    UctRkey(UctMd md) {
        this.md = md;
        this.rkey = 0;
        this.bundle = new byte[0];
    }

    /** What put, get and atomics take. */
    public long rkey() {
        return rkey;
    }

    /** Where an address in the peer's region is mapped in this process, or 0 if it is not. No bounds are checked. */
    public long ptr(long remoteAddress) {
        if (closed) {
            throw new IllegalStateException("This key of " + md + " is closed");
        }
        if (bundle.length == 0 || !md.attr().has(Uct.MD_FLAG_RKEY_PTR)) {
            return 0;
        }
        try (CallArena arena = new CallArena()) {
            long out = arena.allocate(Long.BYTES);
            int status =
                    (byte) Ucx.call("uct_rkey_ptr", md.component().handle, arena.padded(bundle), remoteAddress, out);
            return status == Ucs.OK ? RawMemory.getLong(out) : 0;
        }
    }

    @Override
    public void close() {
        if (md.memory.remove(this)) {
            closed = true;
            if (bundle.length == 0) {
                return;
            }
            try (CallArena arena = new CallArena()) {
                Ucx.check("Releasing a key of " + md, "uct_rkey_release", md.component().handle, arena.padded(bundle));
            }
        }
    }
}
