package io.jbtl.mpi.io;

import io.jbtl.mpi.Request;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the members' transfers together, where they interleave. In each round a few members, the <i>aggregators</i>, have one {@link Stripe} of the
 * file each. The others send them their bytes in it, or get those from them, and only the aggregators call the system, with long runs. A
 * round starts at the first byte that anyone has left, so holes take no time.
 */
final class TwoPhaseAccess {
    /** A member holds this many stripes of its data at most. */
    private static final int MOST_AGGREGATORS = 16;

    private static final int LAYOUT_TAG = 0;
    private static final int DATA_TAG = 1;
    private static final long NOTHING_LEFT = Long.MAX_VALUE;

    /** What a member tells each other before a round: the ints of its layout and the bytes of its data for that one, and the first position that it has after the round. */
    private static final int LAYOUT_INTS = 0;

    private static final int DATA_BYTES = 1;
    private static final int NEXT = 2;
    private static final int NOTICE_WORDS = 3;

    /** What a member tells all at the start: its first position, that after its last, whether it has gaps, and the size that it finds the file to have. */
    private static final int FIRST = 0;

    private static final int END = 1;
    private static final int SHAPE = 2;
    private static final int FILE_SIZE = 3;
    private static final int EXTENT_WORDS = 4;

    // The shapes.
    private static final long CONTIGUOUS = 0;
    private static final long WITH_GAPS = 1;
    private static final long UNORDERED = 2;

    private final Team team;
    private final OpenFile file;
    private final Transfer transfer;
    private final View view;
    private final long[] extents;
    private final int aggregators;
    private final byte[][] outgoing;
    private byte[] incoming = {};
    private @Nullable Stripe stripe;

    /** The visible bytes that are left. */
    private long next;

    private long to;
    private @Nullable RuntimeException failure;

    /** Is collective. */
    TwoPhaseAccess(Team team, OpenFile file, Transfer transfer) {
        this.team = team;
        this.file = file;
        this.transfer = transfer;
        view = transfer.view();
        next = transfer.from();
        to = transfer.to();
        aggregators = Math.min(team.size(), MOST_AGGREGATORS);
        outgoing = new byte[aggregators][0];
        long[] mine = {NOTHING_LEFT, 0, CONTIGUOUS, 0};
        if (next < to) {
            mine[FIRST] = view.positionOf(next);
            mine[END] = view.positionOf(to - 1) + 1;
            mine[SHAPE] = !view.isAscending(next, to)
                    ? UNORDERED
                    : mine[END] - mine[FIRST] == to - next ? CONTIGUOUS : WITH_GAPS;
        }
        attempt(() -> mine[FILE_SIZE] = transfer.writes() ? 0 : file.size());
        extents = new long[EXTENT_WORDS * team.size()];
        team.allgather(Span.of(mine), Span.of(extents));
    }

    private LongStream column(int field) {
        return IntStream.range(0, team.size()).mapToLong(member -> extents[EXTENT_WORDS * member + field]);
    }

    /** Returns whether the transfers have gaps that others reach into, which is the same on all members. */
    boolean paysOff() {
        long[] firsts =
                column(FIRST).filter(first -> first != NOTHING_LEFT).sorted().toArray();
        long[] ends = column(END).filter(end -> end != 0).sorted().toArray();
        return column(SHAPE).max().orElseThrow() == WITH_GAPS
                && IntStream.range(1, firsts.length).anyMatch(i -> firsts[i] < ends[i - 1]);
    }

    /** Returns the bytes moved. A member that meets a fault goes on to the end, since the others count on it, and then throws. */
    long run() {
        long end = transfer.writes()
                ? column(END).max().orElseThrow()
                : Math.min(
                        column(END).max().orElseThrow(), column(FILE_SIZE).max().orElseThrow());
        to = view.firstAtOrBeyond(end, next, to);
        for (long start = column(FIRST).min().orElseThrow(); start < end; ) {
            start = round(start / Stripe.BYTES * Stripe.BYTES, end);
        }
        if (failure != null) {
            throw failure;
        }
        return transfer.writes() ? to - transfer.from() : transfer.finishRead(to - transfer.from());
    }

    private void attempt(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException e) {
            failure = failure == null ? e : failure;
        }
    }

    private int rankOf(int aggregator) {
        return (int) ((long) aggregator * team.size() / aggregators);
    }

    /** Returns the first position that any member has left afterwards. */
    private long round(long start, long end) {
        long[] notices = new long[NOTICE_WORDS * team.size()];
        long[] cuts = new long[aggregators + 1];
        cuts[0] = next;
        List<Request> requests = new ArrayList<>();
        for (int aggregator = 0; aggregator < aggregators; aggregator++) {
            long stripeStart = start + (long) aggregator * Stripe.BYTES;
            next = view.firstAtOrBeyond(stripeStart + Stripe.BYTES, next, to);
            cuts[aggregator + 1] = next;
            if (cuts[aggregator] < next) {
                post(aggregator, cuts[aggregator], stripeStart, notices, requests);
            }
        }
        for (int member = 0; member < team.size(); member++) {
            notices[NOTICE_WORDS * member + NEXT] = next < to ? view.positionOf(next) : NOTHING_LEFT;
        }
        team.alltoall(Span.of(notices), Span.of(notices));
        for (int aggregator = 0; aggregator < aggregators; aggregator++) {
            if (rankOf(aggregator) == team.rank()) {
                aggregate(start + (long) aggregator * Stripe.BYTES, end, notices);
            }
        }
        requests.forEach(Request::await);
        for (int aggregator = 0; aggregator < aggregators && !transfer.writes(); aggregator++) {
            long visible = cuts[aggregator];
            int length = (int) (cuts[aggregator + 1] - visible);
            byte[] data = outgoing[aggregator];
            attempt(() -> transfer.unpack(visible, length, data));
        }
        return IntStream.range(0, team.size())
                .mapToLong(member -> notices[NOTICE_WORDS * member + NEXT])
                .min()
                .orElseThrow();
    }

    /** Starts the messages for the visible bytes from {@code from} up to {@link #next}. */
    private void post(int aggregator, long from, long stripeStart, long[] notices, List<Request> requests) {
        int rank = rankOf(aggregator);
        int length = (int) (next - from);
        if (outgoing[aggregator].length < length) {
            outgoing[aggregator] = new byte[length];
        }
        if (transfer.writes()) {
            attempt(() -> transfer.pack(from, length, outgoing[aggregator]));
            if (failure != null) {
                return;
            }
        }
        int[] layout = Stripe.layoutOf(view, from, next, stripeStart);
        notices[NOTICE_WORDS * rank + LAYOUT_INTS] = layout.length;
        notices[NOTICE_WORDS * rank + DATA_BYTES] = length;
        Span data = Span.of(outgoing[aggregator], 0, length);
        requests.add(team.isend(Span.of(layout), rank, LAYOUT_TAG));
        requests.add(transfer.writes() ? team.isend(data, rank, DATA_TAG) : team.irecv(data, rank, DATA_TAG));
    }

    /** Serves the members one after the other, so that it holds the data of only one. */
    private void aggregate(long start, long end, long[] notices) {
        Stripe used = null;
        for (int member = 0; member < team.size(); member++) {
            int length = (int) Objects.checkIndex(notices[NOTICE_WORDS * member + DATA_BYTES], Stripe.BYTES + 1);
            if (length == 0) {
                continue;
            }
            used = used != null ? used : openStripe(start, end);
            int[] layout = new int
                    [(int) Objects.checkIndex(
                            notices[NOTICE_WORDS * member + LAYOUT_INTS], Stripe.GROUP_INTS * length + 1)];
            incoming = incoming.length < length ? new byte[length] : incoming;
            var _ = team.recv(Span.of(layout), member, LAYOUT_TAG);
            if (transfer.writes()) {
                var _ = team.recv(Span.of(incoming, 0, length), member, DATA_TAG);
            }
            used.copy(layout, incoming, transfer.writes());
            if (!transfer.writes()) {
                team.send(Span.of(incoming, 0, length), member, DATA_TAG);
            }
        }
        Stripe filled = used;
        if (filled != null && transfer.writes()) {
            attempt(() -> file.access(disk -> filled.write(disk, start), true));
        }
    }

    private Stripe openStripe(long start, long end) {
        Stripe opened = stripe != null ? stripe : new Stripe();
        stripe = opened;
        if (!transfer.writes()) {
            attempt(() ->
                    file.access(disk -> opened.read(disk, start, (int) Math.min(Stripe.BYTES, end - start)), false));
        }
        return opened;
    }
}
