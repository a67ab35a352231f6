package io.jbtl.btl.uct.rma;

import io.jbtl.discovery.params.AtomicFlag;
import io.jbtl.discovery.params.BtlFlag;
import io.jbtl.discovery.plan.RdmaPlan;
import io.jbtl.spi.Route;
import io.jbtl.spi.provider.Lane;
import io.jbtl.spi.provider.Memory;
import io.jbtl.spi.provider.Operation;
import io.jbtl.spi.provider.RemoteMemory;
import io.jbtl.spi.provider.Transfer;
import io.jbtl.uct.RawMemory;
import io.jbtl.uct.UctRkey;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A peer's region as a link reaches it: which path the plans of both ends leave to each operation. */
final class PeerMemory implements RemoteMemory {
    /**
     * The native way to a region.
     *
     * @param operations those of {@link RegionGrant}'s that both ends allow
     * @param address the region's address at its owner
     * @param mapped its address here, or 0
     */
    record Reach(RmaLane lane, int operations, @Nullable UctRkey key, long address, long mapped, long size) {
        long rkey() {
            return key == null ? 0 : key.rkey();
        }
    }

    private final LaneChooser link;
    private final boolean processorAtomics;
    private final @Nullable Reach reach;

    /** Null unless large pieces are striped. */
    private final @Nullable RegionKeys keys;

    PeerMemory(LaneChooser link, boolean processorAtomics, @Nullable Reach reach, @Nullable RegionKeys keys) {
        this.keys = keys;
        this.link = link;
        this.processorAtomics = processorAtomics;
        this.reach = reach;
    }

    @Override
    public Path path(Operation operation, int bytes, boolean fetching) {
        boolean atomic = operation != Operation.PUT && operation != Operation.GET;
        boolean processorMay = !atomic || processorAtomics;
        if (reach != null && (atomic ? hasAtomic(reach, operation, bytes, fetching) : hasCopy(reach, operation))) {
            return reach.mapped != 0 && processorMay ? Path.DIRECT : Path.NATIVE;
        }
        BtlFlag emulation = atomic ? BtlFlag.ATOMIC_AM : operation == Operation.PUT ? BtlFlag.PUT_AM : BtlFlag.GET_AM;
        return processorMay && link.module().has(emulation) ? Path.EMULATED : Path.NONE;
    }

    private static boolean hasCopy(Reach reach, Operation operation) {
        return (reach.operations & (operation == Operation.PUT ? RegionGrant.PUT : RegionGrant.GET)) != 0
                && reach.lane.limit(operation) >= Long.BYTES;
    }

    /** One that fetches can stand in for one that does not, and a swap has no other form. */
    private static boolean hasAtomic(Reach reach, Operation operation, int bytes, boolean fetching) {
        RdmaPlan rdma = reach.lane.domain.rdma();
        AtomicFlag flag = AtomicFlag.valueOf(operation.name());
        return (reach.operations & RegionGrant.ATOMICS) != 0
                && (rdma.isNative(flag, bytes, fetching) || rdma.isNative(flag, bytes, true));
    }

    @Override
    public long limit(Operation operation) {
        return reach != null && hasCopy(reach, operation)
                ? Math.min(
                        Math.min(planned(reach.lane.domain.rdma(), operation), reach.lane.limit(operation)),
                        keys == null ? Long.MAX_VALUE : StripedLane.MOST_PIECE)
                : planned(link.module(), operation);
    }

    private static long planned(RdmaPlan rdma, Operation operation) {
        return operation == Operation.PUT ? rdma.putLimit() : rdma.getLimit();
    }

    @Override
    public Route route() {
        return reach == null ? link.route() : reach.lane.route;
    }

    @Override
    public Optional<MemorySegment> map(Arena arena) {
        return reach == null || reach.mapped == 0
                ? Optional.empty()
                : Optional.of(RawMemory.ALL.asSlice(reach.mapped, reach.size).reinterpret(arena, null));
    }

    @Override
    public Lane lane() {
        return keys == null ? reach().lane : striped();
    }

    @Override
    public boolean tryPut(long offset, Memory local, long localOffset, long length, Transfer transfer) {
        Reach to = reach();
        return isStriped(length)
                ? striped().tryPost(true, local, localOffset, length, to.address + offset, keys, transfer)
                : to.lane.tryPut(local, localOffset, length, to.address + offset, to.rkey(), transfer);
    }

    @Override
    public boolean tryGet(long offset, Memory local, long localOffset, long length, Transfer transfer) {
        Reach to = reach();
        return isStriped(length)
                ? striped().tryPost(false, local, localOffset, length, to.address + offset, keys, transfer)
                : to.lane.tryGet(local, localOffset, length, to.address + offset, to.rkey(), transfer);
    }

    @Override
    public boolean tryAtomic(
            Operation operation,
            int bytes,
            boolean fetching,
            long offset,
            long operand,
            long expected,
            Transfer transfer) {
        Reach to = reach();
        return to.lane.tryAtomic(
                operation, bytes, fetching, operand, expected, to.address + offset, to.rkey(), transfer);
    }

    private boolean isStriped(long length) {
        return keys != null && length >= StripedLane.LEAST_PIECE;
    }

    private StripedLane striped() {
        return Objects.requireNonNull(link.striped());
    }

    private Reach reach() {
        return Objects.requireNonNull(reach);
    }

    @Override
    public void close() {
        if (keys != null) {
            keys.close();
        }
        if (reach != null && reach.key != null) {
            reach.key.close();
        }
    }
}
