package io.jbtl.mpi.object;

import io.jbtl.mpi.Span;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;

/** Makes parcels, on the heap, and writes and reads them as streams. */
public final class Parcels {
    private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

    private Parcels() {}

    /** What is too long for an array of bytes lies in one of longs. */
    public static Span allocate(long bytes) {
        if (bytes < 0 || bytes > (long) LONGEST_ARRAY * Long.BYTES) {
            throw new IllegalArgumentException(
                    "the objects of one call must stay below 16 GiB, and these have " + bytes + " bytes");
        }
        return bytes <= LONGEST_ARRAY
                ? Span.of(new byte[(int) bytes])
                : Span.of(
                        MemorySegment.ofArray(new long[(int) Math.ceilDiv(bytes, Long.BYTES)])
                                .asSlice(0, bytes),
                        ValueLayout.JAVA_BYTE);
    }

    /** Returns one parcel with the bytes of all these spans. */
    static Span join(List<Span> parts) {
        long total = 0;
        for (Span part : parts) {
            total += part.bytes();
        }
        Span whole = allocate(total);
        long at = 0;
        for (Span part : parts) {
            part.copyTo(whole.slice(at, part.bytes()));
            at += part.bytes();
        }
        return whole;
    }

    /** Collects a parcel. One thread at a time may use it. */
    public static final class Output extends OutputStream {
        private static final int LARGEST_CHUNK = 256 << 10;

        private final List<Span> full = new ArrayList<>();
        private byte[] chunk = new byte[512];
        private int used;

        private void makeRoom() {
            if (used == chunk.length) {
                full.add(Span.of(chunk));
                chunk = new byte[Math.min(4 * chunk.length, LARGEST_CHUNK)];
                used = 0;
            }
        }

        @Override
        public void write(int value) {
            makeRoom();
            chunk[used++] = (byte) value;
        }

        @Override
        public void write(byte[] bytes, int from, int count) {
            for (int done = 0, length; done < count; done += length, used += length) {
                makeRoom();
                length = Math.min(count - done, chunk.length - used);
                System.arraycopy(bytes, from + done, chunk, used, length);
            }
        }

        /** Returns what has been written. It is the last call. */
        public Span finish() {
            full.add(Span.of(chunk, 0, used));
            return full.size() == 1 ? full.getFirst() : join(full);
        }
    }

    /** Reads a parcel. One thread at a time may use it. */
    public static final class Input extends InputStream {
        private final Span parcel;
        private final byte[] window;
        private long copied;
        private int next;
        private int end;

        public Input(Span parcel) {
            this.parcel = parcel;
            window = new byte[(int) Math.min(parcel.bytes(), 16 << 10)];
        }

        private boolean hasMore() {
            if (next == end) {
                next = 0;
                end = (int) Math.min(window.length, parcel.bytes() - copied);
                parcel.slice(copied, end).copyTo(Span.of(window));
                copied += end;
            }
            return next < end;
        }

        @Override
        public int read() {
            return hasMore() ? window[next++] & 0xff : -1;
        }

        @Override
        public int read(byte[] into, int at, int most) {
            if (!hasMore()) {
                return most == 0 ? 0 : -1;
            }
            int length = Math.min(most, end - next);
            System.arraycopy(window, next, into, at, length);
            next += length;
            return length;
        }
    }
}
