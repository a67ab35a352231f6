package io.jbtl.bootstrap.directory;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.frame.FrameFormat;
import io.jbtl.spi.frame.FrameReader;

/** One rank's part of one exchange, as it lies in the job directory: a frame with the job's size and the data. */
final class ModexFile {
    static final int MAX_DATA = 16 << 20;
    static final int MAX_FILE = FrameFormat.OVERHEAD + 2 * Integer.BYTES + MAX_DATA;

    private static final FrameFormat FORMAT =
            new FrameFormat("jf", 2, "the modex file", "Give each job an empty directory of its own.");

    private ModexFile() {}

    static byte[] encode(int size, byte[] data) {
        if (data.length > MAX_DATA) {
            throw new IllegalArgumentException("a rank may exchange " + MAX_DATA + " bytes, not " + data.length);
        }
        return FORMAT.writer().number(size).bytes(data).finish();
    }

    static byte[] decode(int rank, int size, byte[] file) {
        FrameReader in = FORMAT.reader(file, rank);
        int theirSize = in.number();
        if (theirSize != size) {
            throw new BtlException("the modex file of rank " + rank + " is for a job of " + theirSize + " ranks, not "
                    + size + ". Give every rank the same " + JobDirectory.SIZE_VARIABLE + ".");
        }
        byte[] data = in.bytes();
        in.end();
        return data;
    }
}
