package io.jbtl.uct;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/**
 * UCX's posix domain names a segment as {@code /proc/PID/fd/N}. Once the owner has closed it, that number goes to the
 * next file that the owner opens, and UCX would map that file and write to it. So addresses and keys end with the
 * identity of the file that they were made for.
 */
final class PosixProcLink {
    /** A segment's id, which leads both an address and a key: a flag in the sign, then the descriptor, then the pid. */
    private static final int FIELD_BITS = 30;

    private static final long FIELD_MASK = (1L << FIELD_BITS) - 1;

    private PosixProcLink() {}

    /** Returns one of our own addresses or keys, as peers are to get it. */
    static byte[] appendFileId(UctMd md, byte[] bytes) {
        if (!isLink(md, bytes)) {
            return bytes;
        }
        try {
            byte[] published = Arrays.copyOf(bytes, bytes.length + Long.BYTES);
            return view(published).putLong(bytes.length, fileId("self", bytes)).array();
        } catch (IOException e) {
            throw new UncheckedIOException("UCX and jbtl need /proc: mount it", e);
        }
    }

    /** Returns UCT's own bytes. In a container UCX 1.13 reads four more than later versions write, and needs zeroes. */
    static byte[] stripFileId(UctMd md, byte[] published) {
        return isLink(md, published) ? Arrays.copyOf(published, published.length - Long.BYTES) : published;
    }

    /** Returns whether the segment that a peer's address or key names has been closed, or its process has ended. */
    static boolean isStale(UctMd md, byte[] published) {
        if (!isLink(md, published)) {
            return false;
        }
        try {
            String pid = Long.toString(view(published).getLong(0) & FIELD_MASK);
            return fileId(pid, published) != view(published).getLong(published.length - Long.BYTES);
        } catch (IOException e) {
            return e instanceof NoSuchFileException; // Whatever else keeps us out keeps UCX out too.
        }
    }

    private static boolean isLink(UctMd md, byte[] bytes) {
        return md.name().equals("posix")
                && bytes.length >= Long.BYTES
                && view(bytes).getLong(0) < 0;
    }

    private static long fileId(String process, byte[] bytes) throws IOException {
        long descriptor = (view(bytes).getLong(0) >>> FIELD_BITS) & FIELD_MASK;
        Map<String, Object> file =
                Files.readAttributes(Path.of("/proc", process, "fd", Long.toString(descriptor)), "unix:dev,ino");
        return Long.reverse((long) file.getOrDefault("dev", 0L)) ^ (long) file.getOrDefault("ino", 0L);
    }

    private static ByteBuffer view(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    }
}
