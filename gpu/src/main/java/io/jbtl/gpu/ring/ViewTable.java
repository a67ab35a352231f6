package io.jbtl.gpu.ring;

import static io.jbtl.gpu.ring.Layout.ENTRY_BYTES;
import static io.jbtl.gpu.ring.Layout.ENTRY_DIRECT;
import static io.jbtl.gpu.ring.Layout.ENTRY_RANK;
import static io.jbtl.gpu.ring.Layout.ENTRY_RING;
import static io.jbtl.gpu.ring.Layout.ENTRY_SIZE;
import static io.jbtl.gpu.ring.Layout.JBTL_LAYOUT_VERSION;
import static io.jbtl.gpu.ring.Layout.VIEW_BYTES;
import static io.jbtl.gpu.ring.Layout.VIEW_COUNT;
import static io.jbtl.gpu.ring.Layout.VIEW_ID;
import static io.jbtl.gpu.ring.Layout.VIEW_VERSION;

import io.jbtl.gpu.memory.ProducerMemory;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;

/** The producers' copy of a view. The proxy never reads it. One thread at a time may use it. */
public final class ViewTable {
    /** Where the producers see it. */
    public final long address;

    private final MemorySegment memory;

    public ViewTable(ProducerMemory producers, int entries) {
        memory = producers.allocateForGood(VIEW_BYTES + (long) entries * ENTRY_BYTES);
        address = producers.addressOf(memory);
    }

    /** Describes a view. {@code direct} has the producers' pointer to each entry. */
    public void fill(int id, int ownRank, List<ViewEntry> entries, List<ProducerMemory.Pointer> direct) {
        for (int i = 0; i < entries.size(); i++) {
            long at = VIEW_BYTES + (long) i * ENTRY_BYTES;
            NativeRing ring = entries.get(i) instanceof ViewEntry.Remote remote ? remote.ring() : null;
            memory.set(ValueLayout.JAVA_LONG, at + ENTRY_DIRECT, direct.get(i).address());
            memory.set(ValueLayout.JAVA_LONG, at + ENTRY_SIZE, entries.get(i).size());
            memory.set(ValueLayout.JAVA_LONG, at + ENTRY_RING, ring == null ? 0 : ring.address());
            memory.set(ValueLayout.JAVA_LONG, at + ENTRY_RANK, ring == null ? ownRank : ring.rank());
        }
        memory.set(ValueLayout.JAVA_INT, VIEW_ID, id);
        memory.set(ValueLayout.JAVA_INT, VIEW_COUNT, entries.size());
        memory.set(ValueLayout.JAVA_INT, VIEW_VERSION, JBTL_LAYOUT_VERSION);
    }

    /** Makes the header's functions refuse it. */
    public void close() {
        ValueLayout.JAVA_INT.varHandle().setVolatile(memory, (long) VIEW_VERSION, 0);
    }
}
