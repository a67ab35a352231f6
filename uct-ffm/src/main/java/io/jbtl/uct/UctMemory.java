package io.jbtl.uct;

import org.jspecify.annotations.Nullable;

/**
 * Memory that a domain allocated or registered. Any thread may call. The owner closes it once no operation and no peer
 * uses it; that frees allocated memory, and only deregisters the other kind.
 */
public final class UctMemory implements OwnedResources.Resource {
    private final UctMd md;
    private final long address;
    private final long length;
    private final long memh;

    /** The {@code uct_allocated_memory_t} that UCT wants back, whose size depends on the version. */
    private final byte @Nullable [] allocation;

    private volatile boolean closed;

    private UctMemory(UctMd md, long address, long length, long memh, byte @Nullable [] allocation) {
        this.md = md;
        this.address = address;
        this.length = length;
        this.memh = memh;
        this.allocation = allocation;
    }

    static UctMemory allocated(UctMd md, long struct) {
        return new UctMemory(
                md,
                RawMemory.getLong(struct + UctAbi.ALLOCATED_ADDRESS),
                RawMemory.getLong(struct + UctAbi.ALLOCATED_LENGTH),
                RawMemory.getLong(struct + UctAbi.ALLOCATED_MEMH),
                RawMemory.bytes(struct, CallArena.STRUCT_ROOM));
    }

    static UctMemory registered(UctMd md, long address, long length, long memh) {
        return new UctMemory(md, address, length, memh, null);
    }

    public long address() {
        return address;
    }

    /** An allocation may be longer than was asked for. */
    public long length() {
        return length;
    }

    /** The handle that zero-copy operations on this memory take. */
    public long memh() {
        return memh;
    }

    /** Packs the key that a peer passes to {@link UctMd#unpack}. It is empty where the domain needs none. */
    public byte[] packedKey() {
        if (closed) {
            throw new IllegalStateException("This memory of " + md + " is closed");
        }
        int size = md.attr().rkeyPackedSize();
        if (size == 0) {
            return new byte[0];
        }
        try (CallArena arena = new CallArena()) {
            long buffer = arena.allocate((long) size + CallArena.STRUCT_ROOM);
            Ucx.check("Packing a key of " + md, "uct_md_mkey_pack", md.handle(), memh, buffer);
            return PosixProcLink.appendFileId(md, RawMemory.bytes(buffer, size));
        }
    }

    /**
     * Gives up on memory that a peer may still write to. An allocation then stays mapped for the life of the process,
     * even after its domain has closed. A registration is left for the domain's close to undo.
     */
    public void abandon() {
        if (allocation != null) {
            var _ = md.memory.remove(this);
        }
    }

    @Override
    public void close() {
        if (!md.memory.remove(this)) {
            return;
        }
        closed = true;
        if (allocation != null) {
            try (CallArena arena = new CallArena()) {
                Ucx.check("Freeing memory of " + md, "uct_mem_free", arena.padded(allocation));
            }
        } else if (memh != 0) {
            Ucx.check("Deregistering memory of " + md, "uct_md_mem_dereg", md.handle(), memh);
        }
    }
}
