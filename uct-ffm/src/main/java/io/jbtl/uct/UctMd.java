package io.jbtl.uct;

import java.util.ArrayList;
import java.util.List;

/**
 * An open memory domain. Any thread may call it, but none during {@link #close()}, which also closes the ifaces, memory
 * and keys that are still open on it.
 */
public final class UctMd implements AutoCloseable {
    final OwnedResources ifaces = new OwnedResources();
    final OwnedResources memory = new OwnedResources();
    private final UctComponent component;
    private final String name;
    private final UctMdAttr attr;
    private volatile long handle;

    UctMd(UctComponent component, String name, long handle, UctMdAttr attr) {
        this.component = component;
        this.name = name;
        this.handle = handle;
        this.attr = attr;
    }

    public UctComponent component() {
        return component;
    }

    public String name() {
        return name;
    }

    public UctMdAttr attr() {
        return attr;
    }

    /** Asks for its transports, one for each device. This opens nothing. */
    public List<UctTl> tls() {
        try (CallArena arena = new CallArena()) {
            long out = arena.struct();
            Ucx.check(
                    "Listing the transports of " + name, "uct_md_query_tl_resources", handle(), out, out + Long.BYTES);
            long array = RawMemory.getLong(out);
            List<UctTl> tls = new ArrayList<>();
            for (long i = 0; i < RawMemory.getInt(out + Long.BYTES); i++) {
                long tl = array + i * UctAbi.TL_SIZE;
                tls.add(new UctTl(
                        RawMemory.string(tl + UctAbi.TL_NAME),
                        RawMemory.string(tl + UctAbi.TL_DEV_NAME),
                        RawMemory.getInt(tl + UctAbi.TL_DEV_TYPE)));
            }
            Ucx.call("uct_release_tl_resource_list", array);
            return List.copyOf(tls);
        }
    }

    /** Returns roughly the shared memory that a rank's queues take, if this is a domain of shared memory. */
    public long queueBytes() {
        try (CallArena arena = new CallArena();
                IfaceConfig config = new IfaceConfig(arena, this, name, "Reading the settings of " + name)) {
            return config.queueBytes();
        }
    }

    /** Allocates at least {@code length} bytes that peers may access. Needs {@link Uct#MD_FLAG_ALLOC}. */
    public UctMemory alloc(long length) {
        String step = "Allocating " + length + " bytes from " + name;
        if (length <= 0 || !attr.has(Uct.MD_FLAG_ALLOC)) {
            throw new UctException(step, length <= 0 ? Ucs.ERR_INVALID_PARAM : Ucs.ERR_UNSUPPORTED);
        }
        try (CallArena arena = new CallArena()) {
            long mds = arena.allocate(Long.BYTES);
            RawMemory.putLong(mds, handle());
            long methods = arena.allocate(Integer.BYTES);
            RawMemory.putInt(methods, UctAbi.ALLOC_METHOD_MD);
            long params = arena.struct();
            RawMemory.putLong(params + UctAbi.ALLOC_FIELD_MASK, UctAbi.ALLOC_FIELDS);
            RawMemory.putInt(params + UctAbi.ALLOC_FLAGS, UctAbi.MEM_ACCESS_ALL);
            RawMemory.putLong(params + UctAbi.ALLOC_MDS, mds);
            RawMemory.putInt(params + UctAbi.ALLOC_MD_COUNT, 1);
            RawMemory.putLong(params + UctAbi.ALLOC_NAME, arena.string("jbtl"));
            long allocated = arena.struct();
            Ucx.check(step, "uct_mem_alloc", length, methods, 1, params, allocated);
            return memory.add(UctMemory.allocated(this, allocated));
        }
    }

    /**
     * Makes the caller's memory accessible to peers and to zero-copy operations. It must stay mapped until the result
     * is closed. A domain whose keys are empty needs no registration and gets none: the result has a null handle.
     */
    public UctMemory register(long address, long length) {
        String step = "Registering " + length + " bytes with " + name;
        long md = handle();
        if (address == 0 || length <= 0) {
            throw new UctException(step, Ucs.ERR_INVALID_PARAM);
        }
        if (!attr.has(Uct.MD_FLAG_REG)) {
            if (attr.rkeyPackedSize() > 0 || attr.has(Uct.MD_FLAG_NEED_MEMH)) {
                throw new UctException(step, Ucs.ERR_UNSUPPORTED);
            }
            return memory.add(UctMemory.registered(this, address, length, 0));
        }
        try (CallArena arena = new CallArena()) {
            long out = arena.struct();
            Ucx.check(step, "uct_md_mem_reg", md, address, length, UctAbi.MEM_ACCESS_ALL, out);
            return memory.add(UctMemory.registered(this, address, length, RawMemory.getLong(out)));
        }
    }

    /**
     * Unpacks a peer's {@link UctMemory#packedKey()}. On shared memory this maps the peer's region. UCT trusts the
     * bytes and may abort on damaged ones, so check them first.
     */
    public UctRkey unpack(byte[] packedKey) {
        handle();
        if (attr.rkeyPackedSize() == 0) {
            // There is nothing to unpack, and later versions refuse to.
            return memory.add(new UctRkey(this));
        }
        // In a container a posix key ends with a namespace id, of 8 bytes in UCX 1.13 and 4 in later versions.
        if (packedKey.length < attr.rkeyPackedSize() - Integer.BYTES) {
            throw new UctException(
                    "Unpacking a key of " + name + " that has " + packedKey.length + " bytes of "
                            + attr.rkeyPackedSize(),
                    Ucs.ERR_INVALID_PARAM);
        }
        if (PosixProcLink.isStale(this, packedKey)) {
            throw new UctException("Unpacking a key of " + name + " whose memory has been freed", Ucs.ERR_UNREACHABLE);
        }
        try (CallArena arena = new CallArena()) {
            long bundle = arena.struct();
            Ucx.check(
                    "Unpacking a key of " + name,
                    "uct_rkey_unpack",
                    component.handle,
                    arena.padded(PosixProcLink.stripFileId(this, packedKey)),
                    bundle);
            return memory.add(new UctRkey(this, bundle));
        }
    }

    long handle() {
        long md = handle;
        if (md == 0) {
            throw new IllegalStateException("Memory domain " + name + " is closed");
        }
        return md;
    }

    @Override
    public void close() {
        if (handle != 0) {
            // Ifaces first: their operations may still refer to the memory.
            ifaces.close();
            memory.close();
            Ucx.call("uct_md_close", handle);
            handle = 0;
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
