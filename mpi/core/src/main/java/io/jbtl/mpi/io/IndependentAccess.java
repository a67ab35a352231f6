package io.jbtl.mpi.io;

import io.jbtl.mpi.datatype.StridedRuns;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Carries out one rank's transfer by itself. A write touches no byte outside the view, since another rank may be writing those. A read takes
 * short runs from a larger block that it reads at once.
 */
final class IndependentAccess implements StridedRuns {
    private static final int SHORT_RUN = 4 << 10;
    private static final int BLOCK_BYTES = 64 << 10;

    private final DiskFile file;
    private final Transfer transfer;
    private final byte[] piece;

    /** The run that is being gathered from runs that follow each other, and the bytes of the piece before it. */
    private long runStart;

    private int runLength;
    private int done;
    private boolean atEndOfFile;

    private byte[] block = {};
    private long blockStart;
    private int blockLength;

    private IndependentAccess(DiskFile file, Transfer transfer) {
        this.file = file;
        this.transfer = transfer;
        piece = new byte[(int) Math.min(transfer.items().bytes(), Transfer.PIECE_BYTES)];
    }

    /** Returns the bytes moved. */
    static long run(DiskFile file, Transfer transfer) throws IOException {
        try {
            return new IndependentAccess(file, transfer).run();
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    private long run() {
        long visible = transfer.from();
        for (; visible < transfer.to() && !atEndOfFile; visible += done) {
            int length = (int) Math.min(piece.length, transfer.to() - visible);
            if (transfer.writes()) {
                transfer.pack(visible, length, piece);
            }
            done = 0;
            transfer.view().walk(visible, visible + length, this);
            moveRun(false);
            if (!transfer.writes()) {
                transfer.unpack(visible, done, piece);
            }
        }
        return transfer.writes() ? visible - transfer.from() : transfer.finishRead(visible - transfer.from());
    }

    @Override
    public void accept(long position, long visible, long length, long stride, long runs) {
        for (long run = 0; run < runs && !atEndOfFile; run++) {
            if (position + run * stride != runStart + runLength) {
                moveRun(true);
                runStart = position + run * stride;
            }
            runLength += (int) length;
        }
    }

    private void moveRun(boolean moreFollow) {
        try {
            if (runLength == 0 || atEndOfFile) {
                return;
            } else if (transfer.writes()) {
                file.write(runStart, piece, done, runLength);
                done += runLength;
            } else {
                int read = runLength < SHORT_RUN && moreFollow
                        ? readThroughBlock()
                        : file.read(runStart, piece, done, runLength);
                done += read;
                atEndOfFile = read < runLength;
            }
            runStart += runLength;
            runLength = 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private int readThroughBlock() throws IOException {
        if (runStart < blockStart || runStart + runLength > blockStart + blockLength) {
            block = block.length == 0 ? new byte[BLOCK_BYTES] : block;
            blockStart = runStart;
            blockLength = file.read(blockStart, block, 0, BLOCK_BYTES);
        }
        int bytes = (int) Math.min(runLength, blockStart + blockLength - runStart);
        System.arraycopy(block, (int) (runStart - blockStart), piece, done, bytes);
        return bytes;
    }
}
