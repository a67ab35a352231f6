package io.jbtl.btl.nio.shm;

import io.jbtl.spi.provider.Memory;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** A region in a file of the rank's folder. Its grant is the file's number. */
public record MappedRegion(SharedFolder folder, long number, MemorySegment segment) implements Memory {
    public static MappedRegion create(SharedFolder folder, long size, Arena arena) throws IOException {
        long number = folder.createFile(size);
        try {
            return new MappedRegion(folder, number, SharedFolder.map(folder.path(), number, size, arena));
        } catch (IOException e) {
            folder.deleteFile(number);
            throw e;
        }
    }

    @Override
    public byte[] grant() {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }

    /** A holder has a mapping of its own, so nothing that it writes late can do harm. */
    @Override
    public void abandon() {
        close();
    }

    @Override
    public void close() {
        folder.deleteFile(number);
    }
}
