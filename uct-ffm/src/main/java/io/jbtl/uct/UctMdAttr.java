package io.jbtl.uct;

/**
 * What a memory domain can do with host memory. An unlimited size is {@link Long#MAX_VALUE}.
 *
 * @param flags {@code Uct.MD_FLAG_*}. {@code ALLOC} and {@code REG} are set only where they apply to host memory, and
 *     {@code RKEY_PTR} also where a later UCX reports it for the component instead
 * @param hostMemory whether its transports can reach host memory at all, which those of GPUs may not
 */
public record UctMdAttr(long flags, long maxAlloc, long maxReg, int rkeyPackedSize, boolean hostMemory) {
    /** Whether all of these {@code Uct.MD_FLAG_*} are set. */
    public boolean has(long wanted) {
        return (flags & wanted) == wanted;
    }

    static UctMdAttr read(long attr, long componentFlags) {
        long flags = RawMemory.getLong(attr + UctAbi.MD_FLAGS);
        if (!includesHost(attr + UctAbi.MD_ALLOC_MEM_TYPES)) {
            flags &= ~Uct.MD_FLAG_ALLOC;
        }
        if (!includesHost(attr + UctAbi.MD_REG_MEM_TYPES)) {
            flags &= ~Uct.MD_FLAG_REG;
        }
        if ((componentFlags & UctAbi.COMPONENT_FLAG_RKEY_PTR) != 0) {
            flags |= Uct.MD_FLAG_RKEY_PTR;
        }
        return new UctMdAttr(
                flags,
                RawMemory.getSize(attr + UctAbi.MD_MAX_ALLOC),
                RawMemory.getSize(attr + UctAbi.MD_MAX_REG),
                (int) RawMemory.getLong(attr + UctAbi.MD_RKEY_PACKED_SIZE),
                includesHost(attr + UctAbi.MD_ACCESS_MEM_TYPES));
    }

    private static boolean includesHost(long memoryTypes) {
        return (RawMemory.getLong(memoryTypes) & UctAbi.HOST_MEMORY) != 0;
    }
}
