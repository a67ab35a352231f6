package mpi;

import io.jbtl.mpi.Span;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Moves items between a buffer and a view of a file, through a bounded staging array. */
final class FileTransfer {
    private static final int STAGING_BYTES = 1 << 20;

    private FileTransfer() {}

    /** Returns the bytes moved, which for a read are fewer than asked for at the end of the file. */
    static long run(FileChannel channel, FileTiling tiling, long offset, Span items, boolean writes)
            throws IOException {
        if (items.bytes() == 0) {
            return 0;
        }
        long itemBytes = items.bytes() / items.count();
        long step = Math.clamp(STAGING_BYTES / itemBytes, 1, items.count());
        byte[] staging = new byte[Math.toIntExact(step * itemBytes)];
        long first = Math.multiplyExact(offset, tiling.etypeBytes);
        long moved = 0;
        for (long item = 0; item < items.count() && moved == item * itemBytes; item += step) {
            Span part = items.slice(item, Math.min(step, items.count() - item));
            if (writes) {
                part.copyTo(Span.of(staging));
            }
            int bytes = move(channel, tiling, first + moved, staging, (int) part.bytes(), writes);
            if (!writes) {
                Span.of(staging, 0, bytes).copyTo(part);
            }
            moved += bytes;
        }
        return moved;
    }

    private static int move(
            FileChannel channel, FileTiling tiling, long visible, byte[] staging, int length, boolean writes)
            throws IOException {
        int done = 0;
        while (done < length) {
            long place = tiling.place(visible + done);
            ByteBuffer run =
                    ByteBuffer.wrap(staging, done, (int) Math.min(length - done, tiling.runLength(visible + done)));
            int bytes = writes ? channel.write(run, place) : channel.read(run, place);
            if (bytes < 0) {
                break;
            }
            done += bytes;
        }
        return done;
    }
}
