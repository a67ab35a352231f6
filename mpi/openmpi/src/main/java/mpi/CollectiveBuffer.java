package mpi;

import io.jbtl.mpi.Span;
import io.jbtl.mpi.SpanView;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The arguments that describe one side of a collective: a buffer with one count, with a count and a displacement for each peer, or with a
 * datatype for each too. A communicator has two, which it fills for each call, so that a blocking one allocates nothing.
 */
final class CollectiveBuffer {
    private static final long[] NO_NUMBERS = {};

    /** After {@link #row}, the counts and displacements as the core takes them. It reads them only as a collective starts. */
    long[] wideCounts = NO_NUMBERS;

    long[] widePlaces = NO_NUMBERS;

    /** Whether each peer has its own count. */
    boolean varies;

    @Nullable
    Datatype type;

    Datatype @Nullable [] types;

    private final SpanView view = new SpanView();
    private @Nullable Object buf;
    private int count;
    private int @Nullable [] counts;
    private int @Nullable [] displs;

    CollectiveBuffer of(@Nullable Object buf, int count, @Nullable Datatype type) {
        this.buf = buf;
        this.count = count;
        this.type = type;
        varies = false;
        return this;
    }

    CollectiveBuffer of(
            @Nullable Object buf, int @Nullable [] counts, int @Nullable [] displs, @Nullable Datatype type) {
        var _ = of(buf, 0, type);
        this.counts = counts;
        this.displs = displs;
        varies = true;
        return this;
    }

    /** These displacements are in bytes. */
    CollectiveBuffer of(@Nullable Object buf, int[] counts, int[] displs, Datatype[] types) {
        this.types = types;
        return of(buf, counts, displs, (Datatype) null);
    }

    /** Lets go of the program's memory. */
    void clear() {
        buf = null;
        counts = null;
        displs = null;
        types = null;
        view.clear();
    }

    /** Returns a span of some items. Only that of a call that {@code blocks} may be aimed elsewhere afterwards. */
    Span items(long items, boolean blocks) {
        return Buffers.span(blocks ? view : new SpanView(), buf, items, type);
    }

    /** Returns the items of one peer, or for all alike. */
    Span single(boolean blocks) {
        return items(count, blocks);
    }

    /** Returns a span that covers a part for each peer. */
    Span row(int peers, boolean blocks) {
        if (!varies) {
            return items(Buffers.checkCount(count) * peers, blocks);
        }
        wideCounts = Buffers.widen(counts, wideCounts.length == peers ? wideCounts : new long[peers]);
        widePlaces = Buffers.widen(displs, widePlaces.length == peers ? widePlaces : new long[peers]);
        long end = 0;
        for (int i = 0; i < peers; i++) {
            end = Buffers.checkCount(wideCounts[i]) == 0 ? end : Math.max(end, widePlaces[i] + wideCounts[i]);
        }
        return items(end, blocks);
    }

    /** Returns a peer's part of the {@link #row}. The displacement of an empty part means nothing. */
    Span part(Span row, int peer) {
        return varies
                ? row.slice(wideCounts[peer] == 0 ? 0 : widePlaces[peer], wideCounts[peer])
                : row.slice((long) peer * count, count);
    }

    /** Returns a span for each peer: its own part or, unless the buffer is a {@code row}, all of it. */
    Span[] spans(int peers, boolean row) {
        var spans = new Span[peers];
        Datatype[] each = types;
        if (each != null) {
            long[] items = Buffers.longs(counts, peers);
            long[] offsets = Buffers.longs(displs, peers);
            Arrays.setAll(spans, i -> Buffers.span(new SpanView(), buf, offsets[i], items[i], each[i]));
        } else if (row) {
            Span all = row(peers, false);
            Arrays.setAll(spans, i -> part(all, i));
        } else {
            Arrays.fill(spans, single(false));
        }
        return spans;
    }

    /** Works out each member's share of a reduction into {@link #wideCounts}, and returns the span of them all. */
    Span shares(int members, boolean blocks) {
        wideCounts = wideCounts.length == members ? wideCounts : new long[members];
        Arrays.fill(wideCounts, count);
        long sum = 0;
        for (long share : varies ? Buffers.widen(counts, wideCounts) : wideCounts) {
            sum += Buffers.checkCount(share);
        }
        return items(sum, blocks);
    }
}
