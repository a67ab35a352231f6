package io.jbtl.uct;

import java.lang.foreign.MemorySegment;

/**
 * An iface's table of functions. UCT's data path is inline in C and has no symbols, so we call through the table too.
 */
final class UctIfaceOps {
    @C("offsetof(uct_iface_t, ops.ep_put_short)")
    private static final int EP_PUT_SHORT = 0;

    @C("offsetof(uct_iface_t, ops.ep_put_bcopy)")
    private static final int EP_PUT_BCOPY = 8;

    @C("offsetof(uct_iface_t, ops.ep_put_zcopy)")
    private static final int EP_PUT_ZCOPY = 16;

    @C("offsetof(uct_iface_t, ops.ep_get_short)")
    private static final int EP_GET_SHORT = 24;

    @C("offsetof(uct_iface_t, ops.ep_get_bcopy)")
    private static final int EP_GET_BCOPY = 32;

    @C("offsetof(uct_iface_t, ops.ep_get_zcopy)")
    private static final int EP_GET_ZCOPY = 40;

    @C("offsetof(uct_iface_t, ops.ep_am_short)")
    private static final int EP_AM_SHORT = 48;

    @C("offsetof(uct_iface_t, ops.ep_am_bcopy)")
    private static final int EP_AM_BCOPY = 64;

    @C("offsetof(uct_iface_t, ops.ep_am_zcopy)")
    private static final int EP_AM_ZCOPY = 72;

    @C("offsetof(uct_iface_t, ops.ep_atomic_cswap64)")
    private static final int EP_ATOMIC_CSWAP64 = 80;

    @C("offsetof(uct_iface_t, ops.ep_atomic_cswap32)")
    private static final int EP_ATOMIC_CSWAP32 = 88;

    @C("offsetof(uct_iface_t, ops.ep_atomic32_post)")
    private static final int EP_ATOMIC32_POST = 96;

    @C("offsetof(uct_iface_t, ops.ep_atomic64_post)")
    private static final int EP_ATOMIC64_POST = 104;

    @C("offsetof(uct_iface_t, ops.ep_atomic32_fetch)")
    private static final int EP_ATOMIC32_FETCH = 112;

    @C("offsetof(uct_iface_t, ops.ep_atomic64_fetch)")
    private static final int EP_ATOMIC64_FETCH = 120;

    @C("offsetof(uct_iface_t, ops.ep_flush)")
    private static final int EP_FLUSH = 208;

    @C("offsetof(uct_iface_t, ops.ep_fence)")
    private static final int EP_FENCE = 216;

    @C("offsetof(uct_iface_t, ops.ep_check)")
    private static final int EP_CHECK = 224;

    @C("offsetof(uct_iface_t, ops.iface_flush)")
    private static final int IFACE_FLUSH = 304;

    @C("offsetof(uct_iface_t, ops.iface_progress_enable)")
    private static final int IFACE_PROGRESS_ENABLE = 320;

    @C("offsetof(uct_iface_t, ops.iface_progress)")
    private static final int IFACE_PROGRESS = 336;

    @C("offsetof(uct_iface_t, ops.iface_event_arm)")
    private static final int IFACE_EVENT_ARM = 352;

    final MemorySegment putShort;
    final MemorySegment putBcopy;
    final MemorySegment putZcopy;
    final MemorySegment getShort;
    final MemorySegment getBcopy;
    final MemorySegment getZcopy;
    final MemorySegment amShort;
    final MemorySegment amBcopy;
    final MemorySegment amZcopy;
    final MemorySegment atomicCswap64;
    final MemorySegment atomicCswap32;
    final MemorySegment atomic32Post;
    final MemorySegment atomic64Post;
    final MemorySegment atomic32Fetch;
    final MemorySegment atomic64Fetch;
    final MemorySegment flush;
    final MemorySegment fence;
    final MemorySegment check;
    final MemorySegment ifaceFlush;
    final MemorySegment ifaceProgressEnable;
    final MemorySegment ifaceProgress;
    final MemorySegment ifaceEventArm;

    UctIfaceOps(long iface) {
        putShort = function(iface + EP_PUT_SHORT);
        putBcopy = function(iface + EP_PUT_BCOPY);
        putZcopy = function(iface + EP_PUT_ZCOPY);
        getShort = function(iface + EP_GET_SHORT);
        getBcopy = function(iface + EP_GET_BCOPY);
        getZcopy = function(iface + EP_GET_ZCOPY);
        amShort = function(iface + EP_AM_SHORT);
        amBcopy = function(iface + EP_AM_BCOPY);
        amZcopy = function(iface + EP_AM_ZCOPY);
        atomicCswap64 = function(iface + EP_ATOMIC_CSWAP64);
        atomicCswap32 = function(iface + EP_ATOMIC_CSWAP32);
        atomic32Post = function(iface + EP_ATOMIC32_POST);
        atomic64Post = function(iface + EP_ATOMIC64_POST);
        atomic32Fetch = function(iface + EP_ATOMIC32_FETCH);
        atomic64Fetch = function(iface + EP_ATOMIC64_FETCH);
        flush = function(iface + EP_FLUSH);
        fence = function(iface + EP_FENCE);
        check = function(iface + EP_CHECK);
        ifaceFlush = function(iface + IFACE_FLUSH);
        ifaceProgressEnable = function(iface + IFACE_PROGRESS_ENABLE);
        ifaceProgress = function(iface + IFACE_PROGRESS);
        ifaceEventArm = function(iface + IFACE_EVENT_ARM);
    }

    /** Some transports leave null what they lack. */
    private static MemorySegment function(long slot) {
        long address = RawMemory.getLong(slot);
        return address == 0 ? Ucx.symbol("ucs_empty_function_return_unsupported") : MemorySegment.ofAddress(address);
    }
}
