package io.jbtl.btl.jvm;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.Route;
import io.jbtl.spi.provider.MappedMemory;
import io.jbtl.spi.provider.Memory;
import io.jbtl.spi.provider.Operation;
import io.jbtl.spi.provider.RemoteMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** The regions of one rank. A peer in the JVM reaches them at their own addresses, so a grant is only a key in this table. */
final class JvmRegions {
    private final Map<Long, MemorySegment> byKey = new ConcurrentHashMap<>();
    private final AtomicLong keys = new AtomicLong();

    Memory add(MemorySegment segment) {
        long key = keys.incrementAndGet();
        byKey.put(key, segment);
        return new Owned(byKey, key, segment);
    }

    RemoteMemory attach(byte[] grant, long size) {
        MemorySegment segment =
                grant.length == Long.BYTES ? byKey.get(ByteBuffer.wrap(grant).getLong()) : null;
        if (segment == null || segment.byteSize() != size) {
            throw new BtlException("cannot reach a peer's region, which it may have closed");
        }
        return new Held(segment);
    }

    private record Owned(Map<Long, MemorySegment> table, long key, MemorySegment segment) implements Memory {
        @Override
        public byte[] grant() {
            return ByteBuffer.allocate(Long.BYTES).putLong(key).array();
        }

        /** The layer keeps the memory itself. */
        @Override
        public void abandon() {
            close();
        }

        @Override
        public void close() {
            table.remove(key);
        }
    }

    /** The owner frees the memory only after this holder has let go of it. */
    private record Held(MemorySegment segment) implements MappedMemory {
        @Override
        public RemoteMemory.Path path(Operation operation, int bytes, boolean fetching) {
            return RemoteMemory.Path.DIRECT;
        }

        @Override
        public long limit(Operation operation) {
            return Long.MAX_VALUE;
        }

        @Override
        public Route route() {
            return JvmLink.ROUTE;
        }

        @Override
        public Optional<MemorySegment> map() {
            return Optional.of(segment);
        }

        @Override
        @SuppressWarnings("restricted") // Only the lifetime changes, to that of the holder's access.
        public Optional<MemorySegment> map(Arena arena) {
            // Without the permission the JVM would warn. The segment then lasts until its owner frees it, which is safe
            // too.
            return Optional.of(
                    getClass().getModule().isNativeAccessEnabled() ? segment.reinterpret(arena, null) : segment);
        }

        @Override
        public void close() {}
    }
}
