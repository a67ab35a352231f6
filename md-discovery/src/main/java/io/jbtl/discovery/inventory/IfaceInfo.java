package io.jbtl.discovery.inventory;

import io.jbtl.discovery.params.AtomicFlag;
import java.util.Set;

/**
 * An iface's attributes as UCT reports them. Immutable.
 *
 * @param priority UCT's preference among a TL's devices; higher is better
 */
public record IfaceInfo(
        Sizes am,
        Sizes put,
        Sizes get,
        Atomics atomics32,
        Atomics atomics64,
        Set<Capability> capabilities,
        long latencyNanos,
        long bytesPerSecond,
        int priority) {
    public enum Capability {
        CONNECT_TO_IFACE,
        CONNECT_TO_EP,
        PEER_FAILURE,
        EP_CHECK,
        /** Its atomics are atomic against the CPU's too. */
        ATOMIC_CPU
    }

    /** The most bytes of each form of an operation: 0 if the TL lacks the form, {@link Long#MAX_VALUE} if unlimited. */
    public record Sizes(long maxShort, long maxBcopy, long maxZcopy) {
        public static final Sizes NONE = new Sizes(0, 0, 0);

        public long largest() {
            return Math.max(maxShort, Math.max(maxBcopy, maxZcopy));
        }
    }

    /** The operations of one width that return nothing, and those that return the old value. */
    public record Atomics(Set<AtomicFlag> posted, Set<AtomicFlag> fetching) {
        public static final Atomics NONE = new Atomics(Set.of(), Set.of());

        public Atomics {
            posted = Set.copyOf(posted);
            fetching = Set.copyOf(fetching);
        }
    }

    public IfaceInfo {
        capabilities = Set.copyOf(capabilities);
    }

    public boolean has(Capability capability) {
        return capabilities.contains(capability);
    }

    /** Whether UCT has the operation at a width of 4 or 8 bytes. A fetching form can stand in for a posted one. */
    public boolean hasAtomic(AtomicFlag operation, int bytes, boolean fetching) {
        Atomics atomics = bytes == Long.BYTES ? atomics64 : atomics32;
        return atomics.fetching().contains(operation)
                || (!fetching && atomics.posted().contains(operation));
    }
}
