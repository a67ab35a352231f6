package io.jbtl.spi;

import io.jbtl.spi.onesided.CpuAtomics;
import io.jbtl.spi.provider.Lane;
import io.jbtl.spi.provider.Memory;
import io.jbtl.spi.provider.Operation;
import io.jbtl.spi.provider.RemoteMemory;
import io.jbtl.spi.provider.Transfer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.LongSupplier;

/** A lane that reorders all that its contract lets it, and ends puts before they take effect. */
final class LoopbackLane implements Lane {
    /** A flush has no operation. */
    private record Posted(Operation operation, int epoch, LongSupplier effect, Transfer transfer) {}

    private final boolean ordered;
    private final Random random;
    private final Runnable observer;
    private final List<Posted> posted = new ArrayList<>();
    private int epoch;

    LoopbackLane(boolean ordered, Random random, Runnable observer) {
        this.ordered = ordered;
        this.random = random;
        this.observer = observer;
    }

    void step() {
        if (posted.isEmpty()) {
            return;
        }
        int index = random.nextInt(posted.size());
        Posted chosen = posted.get(index);
        if (posted.subList(0, index).stream().noneMatch(earlier -> mustPrecede(earlier, chosen))) {
            posted.remove(index);
            chosen.transfer.end(chosen.effect.getAsLong(), null);
            observer.run();
        }
    }

    private boolean mustPrecede(Posted earlier, Posted later) {
        return later.operation == null || (earlier.epoch < later.epoch && ordered);
    }

    void cancel(BtlException cause) {
        posted.forEach(each -> each.transfer.end(0, cause));
        posted.clear();
    }

    private boolean post(Operation operation, LongSupplier effect, Transfer transfer) {
        return random.nextInt(4) != 0 && posted.add(new Posted(operation, epoch, effect, transfer));
    }

    @Override
    public boolean isOrdered() {
        return ordered;
    }

    @Override
    public void fence() {
        epoch++;
    }

    @Override
    public boolean tryFlush(Transfer transfer) {
        return post(null, () -> 0, transfer);
    }

    RemoteMemory reach(MemorySegment target) {
        return new Reached(target);
    }

    private final class Reached implements RemoteMemory {
        private final MemorySegment target;

        Reached(MemorySegment target) {
            this.target = target;
        }

        @Override
        public Path path(Operation operation, int bytes, boolean fetching) {
            return List.of(Path.DIRECT, Path.NATIVE, Path.NATIVE, Path.EMULATED).get(random.nextInt(4));
        }

        @Override
        public long limit(Operation operation) {
            return operation == Operation.PUT ? 16 : 200;
        }

        @Override
        public Route route() {
            return Loopback.ROUTE;
        }

        @Override
        public Optional<MemorySegment> map(Arena arena) {
            return Optional.of(target.reinterpret(arena, null));
        }

        @Override
        public Lane lane() {
            return LoopbackLane.this;
        }

        @Override
        public boolean tryPut(long offset, Memory local, long localOffset, long length, Transfer transfer) {
            MemorySegment copy = MemorySegment.ofArray(new byte[(int) length])
                    .copyFrom(local.segment().asSlice(localOffset, length));
            boolean accepted = post(Operation.PUT, () -> copy(copy, 0, target, offset, length), (_, _) -> {});
            if (accepted) {
                transfer.end(0, null);
            }
            return accepted;
        }

        @Override
        public boolean tryGet(long offset, Memory local, long localOffset, long length, Transfer transfer) {
            return post(Operation.GET, () -> copy(target, offset, local.segment(), localOffset, length), transfer);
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
            return post(
                    operation, () -> CpuAtomics.apply(target, offset, operation, bytes, operand, expected), transfer);
        }

        @Override
        public void close() {}
    }

    private static long copy(MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long length) {
        MemorySegment.copy(from, fromOffset, to, toOffset, length);
        return 0;
    }
}
