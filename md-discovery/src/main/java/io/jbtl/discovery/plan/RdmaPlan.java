package io.jbtl.discovery.plan;

import io.jbtl.discovery.params.AtomicFlag;
import io.jbtl.discovery.params.BtlFlag;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How one memory domain does one-sided operations. Immutable.
 *
 * @param transport the TL for native operations, which may equal the AM TL; null if none is allowed or possible
 * @param flags the domain's effective flags; a native one is present only if the TL has the operation
 * @param putLimit the most bytes of one piece, at least 1; at most the largest form of the TL's
 */
public record RdmaPlan(
        @Nullable TlPlan transport, Set<BtlFlag> flags, Set<AtomicFlag> atomicFlags, long putLimit, long getLimit) {
    public boolean has(BtlFlag flag) {
        return flags.contains(flag);
    }

    /** Whether the TL has the operation at a width of 4 or 8 bytes, and the parameters let it run natively. */
    public boolean isNative(AtomicFlag operation, int bytes, boolean fetching) {
        return transport != null
                && has(BtlFlag.ATOMICS)
                && (!fetching || has(BtlFlag.FETCHING_ATOMICS) || !has(BtlFlag.ATOMIC_AM))
                && atomicFlags.contains(operation)
                && transport.everywhere(iface -> iface.hasAtomic(operation, bytes, fetching));
    }
}
