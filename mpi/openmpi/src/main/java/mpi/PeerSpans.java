package mpi;

import io.jbtl.mpi.Span;
import io.jbtl.mpi.SpanView;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Cuts a buffer into one span for each peer. */
final class PeerSpans {
    private PeerSpans() {}

    static Span[] same(Span span, int peers) {
        var spans = new Span[peers];
        Arrays.fill(spans, span);
        return spans;
    }

    static Span[] inRow(@Nullable Object buf, int count, Datatype type, int peers) {
        Span all = Buffers.span(buf, Buffers.checkCount(count) * peers, type);
        var spans = new Span[peers];
        Arrays.setAll(spans, i -> all.slice((long) i * count, count));
        return spans;
    }

    static Span[] placed(@Nullable Object buf, int[] counts, int[] displacements, Datatype type, int peers) {
        Span all = Buffers.span(
                buf, itemsCovered(Buffers.longs(counts, peers), Buffers.longs(displacements, peers)), type);
        var spans = new Span[peers];
        Arrays.setAll(spans, i -> part(all, displacements[i], counts[i]));
        return spans;
    }

    static Span[] typed(@Nullable Object buf, int[] counts, int[] byteDisplacements, Datatype[] types, int peers) {
        long[] items = Buffers.longs(counts, peers);
        long[] offsets = Buffers.longs(byteDisplacements, peers);
        var spans = new Span[peers];
        Arrays.setAll(spans, i -> Buffers.span(new SpanView(), buf, offsets[i], items[i], types[i]));
        return spans;
    }

    /** The displacement of an empty part means nothing. */
    static Span part(Span all, long displacement, long count) {
        return all.slice(count == 0 ? 0 : displacement, count);
    }

    static long itemsCovered(long[] counts, long[] displacements) {
        long end = 0;
        for (int i = 0; i < counts.length; i++) {
            end = Buffers.checkCount(counts[i]) == 0 ? end : Math.max(end, displacements[i] + counts[i]);
        }
        return end;
    }

    static long sum(long[] counts) {
        long sum = 0;
        for (long count : counts) {
            sum += Buffers.checkCount(count);
        }
        return sum;
    }
}
