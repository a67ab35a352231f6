package io.jbtl.tck.memory;

import io.jbtl.spi.provider.Port;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A bounded queue from one writer to one reader. Its slots grow on demand, so a quiet pipe costs next to nothing. */
final class MemoryPipe {
    private static final class Slot {
        int tag;
        long header;
        int length;
        MemorySegment data = MemorySegment.NULL;
    }

    private final @Nullable Slot[] slots;
    private volatile long written;
    private volatile long read;
    private volatile boolean abandoned;

    MemoryPipe(int depth) {
        slots = new Slot[depth];
    }

    int size() {
        return (int) (written - read);
    }

    boolean isFull() {
        return size() == slots.length;
    }

    /** Returns room for the next message, which the reader sees once it is published. */
    MemorySegment prepare(int tag, long header, int length) {
        int index = (int) (written % slots.length);
        Slot slot = slots[index];
        if (slot == null) {
            slot = new Slot();
            slots[index] = slot;
        }
        if (slot.data.byteSize() < length) {
            slot.data = MemorySegment.ofArray(new byte[Integer.highestOneBit(length | 32) * 2]);
        }
        slot.tag = tag;
        slot.header = header;
        slot.length = length;
        return slot.data;
    }

    void publish() {
        long next = written + 1;
        written = next;
    }

    void deliverNext(Port port) {
        long at = read;
        Slot slot = Objects.requireNonNull(slots[(int) (at % slots.length)]);
        port.deliver(slot.tag, slot.header, slot.data, 0, slot.length);
        read = at + 1;
    }

    /** Says that the writer has given the reader up. */
    void abandon() {
        abandoned = true;
    }

    boolean isAbandoned() {
        return abandoned;
    }
}
