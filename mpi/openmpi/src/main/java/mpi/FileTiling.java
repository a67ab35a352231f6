package mpi;

import java.util.Arrays;
import java.util.Locale;
import java.util.Set;
import java.util.stream.LongStream;

/** Maps the bytes that a view shows to places in its file. The file type repeats from the view's start. Immutable. */
final class FileTiling {
    final FileView view;
    final long etypeBytes;

    private final long tileBytes;
    private final long tileExtent;

    /** Where each run of one tile lies in it, and how many bytes of data come before the run. */
    private final long[] offsets;

    private final long[] packedStarts;

    FileTiling(FileView view) {
        io.jbtl.mpi.Datatype tile = Datatype.layoutOf(view.getFileType());
        this.view = view;
        etypeBytes = Datatype.layoutOf(view.getEType()).size();
        tileBytes = tile.size();
        tileExtent = tile.extent();
        if (view.getDisp() < 0) {
            throw new ClassedFault(MPI.ERR_ARG, "the displacement " + view.getDisp() + " is negative");
        } else if (etypeBytes == 0
                || tileBytes % etypeBytes != 0
                || (tileBytes != 0 && (tile.trueLowerBound() < 0 || tileExtent <= 0))) {
            throw new ClassedFault(
                    MPI.ERR_TYPE, "the filetype must be a whole number of etypes, at no negative displacement");
        } else if (!Set.of("native", "internal").contains(view.getDataRep().toLowerCase(Locale.ROOT))) {
            throw new ClassedFault(
                    MPI.ERR_UNSUPPORTED_DATAREP,
                    "the representation '" + view.getDataRep() + "' is not supported: use native");
        }
        LongStream.Builder places = LongStream.builder();
        LongStream.Builder starts = LongStream.builder();
        tile.forEachRun(1, (offset, packed, _) -> {
            places.add(offset);
            starts.add(packed);
        });
        offsets = places.build().toArray();
        packedStarts = starts.add(tileBytes).build().toArray();
    }

    /** Returns whether a run starts before the one ahead of it has ended, which only a file that is not written may have. */
    boolean overlapsItself() {
        for (int run = 0; run < offsets.length; run++) {
            long next = run + 1 < offsets.length ? offsets[run + 1] : tileExtent + offsets[0];
            if (offsets[run] + packedStarts[run + 1] - packedStarts[run] > next) {
                return true;
            }
        }
        return false;
    }

    private int runAt(long inTile) {
        int found = Arrays.binarySearch(packedStarts, 0, offsets.length, inTile);
        return found >= 0 ? found : -found - 2;
    }

    /** Returns where a byte of the view lies in the file. */
    long place(long visible) {
        if (tileBytes == 0) {
            throw new ClassedFault(MPI.ERR_TYPE, "the view's filetype holds no data");
        }
        long inTile = visible % tileBytes;
        int run = runAt(inTile);
        return Math.addExact(
                Math.multiplyExact(visible / tileBytes, tileExtent),
                view.getDisp() + offsets[run] + inTile - packedStarts[run]);
    }

    /** Returns how many bytes of the view, from this one, follow each other in the file. */
    long runLength(long visible) {
        if (offsets.length == 1 && tileBytes == tileExtent) {
            return Long.MAX_VALUE;
        }
        return packedStarts[runAt(visible % tileBytes) + 1] - visible % tileBytes;
    }

    /** Returns the first offset, in etypes, that lies at or beyond the end of a file of this size. */
    long end(long fileSize) {
        long low = 0;
        long high = tileBytes == 0 ? 0 : (fileSize / tileExtent + 1) * (tileBytes / etypeBytes);
        while (low < high) {
            long middle = (low + high) >>> 1;
            if (place(middle * etypeBytes) < fileSize) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
