package io.jbtl.btl.uct.rma;

import io.jbtl.spi.provider.Memory;
import io.jbtl.uct.UctMd;
import io.jbtl.uct.UctMemory;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A region, and its handle in each domain that reaches it. Any thread may call it. */
public final class Registration implements Memory {
    /** The region's handle in one domain. {@code chunk} is the region's share of the memory, if the domain allocated it. */
    record Part(RmaDomain domain, UctMemory memory, SlabAllocator.@Nullable Chunk chunk) {
        void abandon() {
            if (chunk != null) {
                chunk.abandon();
            }
        }

        void close() {
            if (chunk != null) {
                chunk.free();
            } else {
                memory.close();
            }
        }
    }

    private final MemorySegment segment;
    private final Part[] parts;
    private final byte[] grant;

    /** The part that allocated the memory, if one did, comes first. */
    Registration(MemorySegment segment, List<Part> parts, byte[] grant) {
        this.segment = segment;
        this.parts = parts.toArray(Part[]::new);
        this.grant = grant;
    }

    /** Returns the handle that a zero-copy operation of {@code md} takes for this provider's memory. */
    public static long memh(Memory memory, UctMd md) {
        for (Part part : ((Registration) memory).parts) {
            if (part.domain.md() == md) {
                return part.memory.memh();
            }
        }
        return 0;
    }

    @Override
    public MemorySegment segment() {
        return segment;
    }

    @Override
    public byte[] grant() {
        return grant.clone();
    }

    @Override
    public void abandon() {
        for (Part part : parts) {
            part.abandon();
        }
    }

    @Override
    public void close() {
        for (int i = parts.length - 1; i >= 0; i--) {
            parts[i].close();
        }
    }
}
