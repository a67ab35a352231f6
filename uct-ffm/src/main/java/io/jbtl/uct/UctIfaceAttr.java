package io.jbtl.uct;

import static io.jbtl.uct.RawMemory.getDouble;
import static io.jbtl.uct.RawMemory.getLong;
import static io.jbtl.uct.RawMemory.getSize;

/**
 * What an iface can do. An unlimited size is {@link Long#MAX_VALUE}.
 *
 * @param flags {@code Uct.IFACE_FLAG_*} but for the {@code EVENT} ones
 * @param eventFlags {@code Uct.IFACE_FLAG_EVENT_*}
 * @param am its {@code maxShort} includes the 8-byte header, and its {@code maxZcopy} the zero-copy header
 * @param latency one way, in seconds
 * @param bandwidth dedicated plus shared, in bytes a second
 * @param paths how many routes its device has, such as the links of a bonded port
 */
public record UctIfaceAttr(
        long flags,
        long eventFlags,
        Limits am,
        long maxAmHeader,
        Limits put,
        Limits get,
        Atomics atomic32,
        Atomics atomic64,
        int deviceAddressLength,
        int ifaceAddressLength,
        int epAddressLength,
        double latency,
        double bandwidth,
        int priority,
        int paths) {

    /** Sizes in bytes. Each means something only if the flag for its form is set. */
    public record Limits(long maxShort, long maxBcopy, long minZcopy, long maxZcopy) {}

    /** Masks with the bit {@code 1 << Uct.ATOMIC_OP_*} for each operation that can be posted, and that can fetch. */
    public record Atomics(long post, long fetch) {}

    /** Whether all of these {@code Uct.IFACE_FLAG_*} are set. */
    public boolean has(long wanted) {
        return (flags & wanted) == wanted;
    }

    static UctIfaceAttr read(long attr) {
        return new UctIfaceAttr(
                getLong(attr + UctAbi.ATTR_FLAGS),
                getLong(attr + UctAbi.ATTR_EVENT_FLAGS),
                new Limits(
                        getSize(attr + UctAbi.ATTR_AM_MAX_SHORT),
                        getSize(attr + UctAbi.ATTR_AM_MAX_BCOPY),
                        getSize(attr + UctAbi.ATTR_AM_MIN_ZCOPY),
                        getSize(attr + UctAbi.ATTR_AM_MAX_ZCOPY)),
                getSize(attr + UctAbi.ATTR_AM_MAX_HDR),
                new Limits(
                        getSize(attr + UctAbi.ATTR_PUT_MAX_SHORT),
                        getSize(attr + UctAbi.ATTR_PUT_MAX_BCOPY),
                        getSize(attr + UctAbi.ATTR_PUT_MIN_ZCOPY),
                        getSize(attr + UctAbi.ATTR_PUT_MAX_ZCOPY)),
                new Limits(
                        getSize(attr + UctAbi.ATTR_GET_MAX_SHORT),
                        getSize(attr + UctAbi.ATTR_GET_MAX_BCOPY),
                        getSize(attr + UctAbi.ATTR_GET_MIN_ZCOPY),
                        getSize(attr + UctAbi.ATTR_GET_MAX_ZCOPY)),
                new Atomics(
                        getLong(attr + UctAbi.ATTR_ATOMIC32_OP_FLAGS), getLong(attr + UctAbi.ATTR_ATOMIC32_FOP_FLAGS)),
                new Atomics(
                        getLong(attr + UctAbi.ATTR_ATOMIC64_OP_FLAGS), getLong(attr + UctAbi.ATTR_ATOMIC64_FOP_FLAGS)),
                (int) getLong(attr + UctAbi.ATTR_DEVICE_ADDR_LEN),
                (int) getLong(attr + UctAbi.ATTR_IFACE_ADDR_LEN),
                (int) getLong(attr + UctAbi.ATTR_EP_ADDR_LEN),
                getDouble(attr + UctAbi.ATTR_LATENCY),
                getDouble(attr + UctAbi.ATTR_BANDWIDTH_DEDICATED) + getDouble(attr + UctAbi.ATTR_BANDWIDTH_SHARED),
                RawMemory.getInt(attr + UctAbi.ATTR_PRIORITY) & 0xff,
                Math.max(1, RawMemory.getInt(attr + UctAbi.ATTR_DEV_NUM_PATHS)));
    }
}
