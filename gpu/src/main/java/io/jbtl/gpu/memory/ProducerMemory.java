package io.jbtl.gpu.memory;

import io.jbtl.spi.BtlException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Host memory as the producers see it: threads on the host see it as it is, and kernels through the driver's mappings. Any
 * thread may call it.
 *
 * @param cuda null for threads on the host
 */
public record ProducerMemory(@Nullable Cuda cuda) {
    /** A mapping starts at a multiple of this. */
    private static final long PAGE = (int) CFunctions.call(CFunctions.libc("getpagesize"), 0, 0, 0, 0);

    private static final int MREMAP_MAYMOVE = 1;
    private static final long MAP_FAILED = -1;
    private static final int CACHE_LINE = 64;

    /** The producers' way to some memory, which lasts until it is released. The address is 0 if they have none. */
    public record Pointer(long address, Runnable release) {
        public static final Pointer NONE = new Pointer(0, () -> {});
    }

    /** Allocates zeros, which last until the process ends, since a producer may look at them at any time. */
    public MemorySegment allocateForGood(long size) {
        return cuda == null ? Arena.global().allocate(size, CACHE_LINE) : cuda.allocatePinned(size);
    }

    /** Returns where the producers see what {@link #allocateForGood} gave. */
    public long addressOf(MemorySegment allocated) {
        return cuda == null ? allocated.address() : cuda.deviceAddressOf(allocated.address());
    }

    /** Returns the way to memory that this rank keeps alive. */
    public Pointer toOwn(MemorySegment memory) {
        if (cuda == null) {
            return new Pointer(memory.address(), () -> {});
        }
        Pointer shared = toShared(memory);
        return shared.address != 0 ? shared : pinned(memory.address(), memory.byteSize(), () -> {});
    }

    /**
     * Returns the way to shared memory, through a second mapping of its pages. The layer drops the first when the owner goes,
     * and a producer that still used that one would crash the process.
     */
    public Pointer toShared(MemorySegment memory) {
        long lead = memory.address() % PAGE;
        long size = lead + memory.byteSize();
        long alias = CFunctions.call(CFunctions.libc("mremap"), memory.address() - lead, 0, size, MREMAP_MAYMOVE);
        if (alias == MAP_FAILED) {
            return Pointer.NONE;
        }
        Runnable unmap = () -> CFunctions.call(CFunctions.libc("munmap"), alias, size, 0, 0);
        return cuda == null ? new Pointer(alias + lead, unmap) : pinned(alias + lead, memory.byteSize(), unmap);
    }

    private Pointer pinned(long address, long size, Runnable afterwards) {
        Cuda driver = Objects.requireNonNull(cuda);
        try {
            driver.pin(address, size);
        } catch (BtlException refused) {
            afterwards.run();
            return Pointer.NONE;
        }
        return new Pointer(driver.deviceAddressOf(address), () -> {
            driver.call(Cuda.Function.cuMemHostUnregister, address);
            afterwards.run();
        });
    }
}
