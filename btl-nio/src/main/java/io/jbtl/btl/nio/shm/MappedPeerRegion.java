package io.jbtl.btl.nio.shm;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.Route;
import io.jbtl.spi.provider.MappedMemory;
import io.jbtl.spi.provider.Operation;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Optional;

/** A peer's {@link MappedRegion}, on which the layer does every operation itself. */
public final class MappedPeerRegion implements MappedMemory {
    private final String folder;
    private final long number;
    private final Route route;
    private final Arena ownArena = Arena.ofShared();
    private final MemorySegment mapping;

    public MappedPeerRegion(String folder, byte[] grant, long size, Route route) {
        if (grant.length != Long.BYTES) {
            throw new BtlException("the grant of a region is damaged: it has " + grant.length + " bytes");
        }
        this.folder = folder;
        this.number = ByteBuffer.wrap(grant).getLong();
        this.route = route;
        mapping = map(size, ownArena);
    }

    private MemorySegment map(long size, Arena arena) {
        try {
            return SharedFolder.map(folder, number, size, arena);
        } catch (IOException e) {
            throw new BtlException("cannot map a peer's region, which it may have closed: " + e, e);
        }
    }

    @Override
    public Path path(Operation operation, int bytes, boolean fetching) {
        return Path.DIRECT;
    }

    @Override
    public long limit(Operation operation) {
        return Long.MAX_VALUE;
    }

    @Override
    public Route route() {
        return route;
    }

    @Override
    public Optional<MemorySegment> map() {
        return Optional.of(mapping);
    }

    @Override
    public Optional<MemorySegment> map(Arena arena) {
        return Optional.of(map(mapping.byteSize(), arena));
    }

    @Override
    public void close() {
        ownArena.close();
    }
}
