package io.jbtl.mpi.window;

import java.lang.foreign.MemorySegment;
import io.jbtl.mpi.datatype.TypedBuffer;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
/** A region that this process has mapped. An access is a plain copy, and needs neither the progress lock nor the owner. */
final class MappedMemory implements TargetMemory {
    private static final VarHandle WORD = ValueLayout.JAVA_LONG.varHandle();

    final MemorySegment segment;
    private final TypedBuffer bytes;
    private final TargetMemory holder;

    /** The mapping lasts until {@code holder} is closed. */
    MappedMemory(MemorySegment segment, TargetMemory holder) {
        this.segment = segment;
        this.bytes = TypedBuffer.of(segment);
        this.holder = holder;
    }

    @Override
    public void put(long offset, TypedBuffer data, long from, long length) { bytes.take(offset, data, from, length); }

    @Override
    public void get(long offset, TypedBuffer room, long at, long length) { room.take(at, bytes, offset, length); }

    @Override
    public long fetchAndAdd(long offset, long addend) { return (long) WORD.getAndAdd(segment, offset, addend); }

    @Override
    public long compareAndSwap(long offset, long expected, long value) { return (long) WORD.compareAndExchange(segment, offset, expected, value); }

    @Override
    public void release(long offset) { WORD.setRelease(segment, offset, 0L); }

    @Override
    public void flush(boolean remotely) { if (remotely) { VarHandle.fullFence(); } }

    @Override
    public void close() { holder.close(); }
}
