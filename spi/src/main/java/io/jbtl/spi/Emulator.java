package io.jbtl.spi;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.jbtl.spi.provider.Link;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The origin of one endpoint's emulated operations: it sends them as messages, and takes the answers in order. */
final class Emulator {
    private static final byte[] EMPTY = {};

    /** An open request. One with no operation asks for confirmation. */
    private static final class Request {
        @Nullable
        Op op;

        long at;
        long end;
    }

    private final Channel channel;
    private final Ordering ordering;
    private final Link link;
    private final Request[] requests = new Request[Wire.CREDITS];
    private int head;
    private int tail;
    private int openGets;

    Emulator(Channel channel, Ordering ordering) {
        this.channel = channel;
        this.ordering = ordering;
        this.link = channel.link;
        Arrays.setAll(requests, _ -> new Request());
    }

    /** Sends the next piece of {@code op}, or fails it; or returns false under back-pressure. */
    boolean tryPiece(Op op) {
        long place = Wire.place(op.remote().slot(), op.offset + op.issued);
        long left = op.length - op.issued;
        return switch (op.kind) {
            case PUT ->
                tryPut(op, place, (int) Math.min(Math.min(left, op.remote().putLimit()), channel.capacity));
            case GET -> tryGet(op, place, Math.min(left, op.remote().getLimit()));
            default -> tryAtomic(op, place);
        };
    }

    private boolean tryPut(Op op, long place, int length) {
        long at = link.tryClaim(Wire.PUT, place, length);
        if (at == Link.REFUSED) {
            return false;
        }
        if (op.read(op.issued, link.claimed(), at, length)) {
            commit(op, length, Ordering.WRITES);
        } else {
            link.abort();
        }
        return true;
    }

    private boolean tryGet(Op op, long place, long length) {
        long at = hasCredit() ? link.tryClaim(Wire.GET, place, Long.BYTES) : Link.REFUSED;
        if (at == Link.REFUSED) {
            return false;
        }
        link.claimed().set(JAVA_LONG_UNALIGNED, at, length);
        await(op, op.issued, length);
        openGets++;
        commit(op, length, Ordering.READS);
        return true;
    }

    private boolean tryAtomic(Op op, long place) {
        boolean fetching = Wire.isFetching(op.code);
        long at = !fetching || hasCredit() ? link.tryClaim(Wire.ATOMIC, place, Wire.ATOMIC_BYTES) : Link.REFUSED;
        if (at == Link.REFUSED) {
            return false;
        }
        MemorySegment message = link.claimed();
        message.set(JAVA_LONG_UNALIGNED, at, op.value);
        message.set(JAVA_LONG_UNALIGNED, at + Wire.ATOMIC_EXPECTED, op.expected);
        message.set(JAVA_INT_UNALIGNED, at + Wire.ATOMIC_CODE, op.code);
        if (fetching) {
            await(op, 0, 0);
        }
        commit(op, op.length, Ordering.WRITES);
        return true;
    }

    private void commit(Op op, long length, int lane) {
        link.commit();
        op.issued += length;
        ordering.use(lane);
        channel.traffic.emulated++;
    }

    /** Asks the peer to confirm all that the link has carried, if that is among {@code lanes}. */
    void flush(int lanes) {
        if (ordering.shouldFlush(Ordering.LINK, lanes) && hasCredit() && link.trySend(Wire.CONFIRM, 0, EMPTY, 0, 0)) {
            await(null, 0, 0);
            channel.noteSends();
            channel.endpoint.forgetSends();
            ordering.flushStarted(Ordering.LINK);
            channel.traffic.laneFlushes++;
        }
    }

    private boolean hasCredit() {
        return tail - head < requests.length;
    }

    private void await(@Nullable Op op, long at, long length) {
        Request request = requests[tail++ & (requests.length - 1)];
        request.op = op;
        request.at = at;
        request.end = at + length;
        if (op != null) {
            op.references++;
        }
    }

    void onData(MemorySegment data, long at, int length) {
        Request request = oldest();
        Op op = request.op;
        long left = request.end - request.at;
        if (op == null || left == 0 || (length != left && (length > left || length % Long.BYTES != 0))) {
            throw new Wire.Violation("bytes that no get asked for");
        }
        op.write(data, at, request.at, length);
        request.at += length;
        if (request.at == request.end) {
            retire(request);
        }
    }

    void onValue(long value) {
        Request request = oldest();
        Wire.require(request.at == request.end, "a value in answer to a get");
        if (request.op != null) {
            request.op.value = value;
        } else {
            ordering.flushFinished(Ordering.LINK);
            if (value != 0) {
                channel.queue.noteFault(gone(value + " puts or atomics were dropped"));
            }
        }
        retire(request);
    }

    void onFault() {
        Request request = oldest();
        if (request.op == null) {
            throw new Wire.Violation("a fault in answer to a flush");
        }
        request.op.fail(gone("a get or atomic failed"));
        retire(request);
    }

    private BtlException gone(String what) {
        return new BtlException(what + ", because rank " + channel.peer.rank() + " no longer has the region: it was"
                + " revoked and set aside, or its arena was closed");
    }

    private Request oldest() {
        Wire.require(head != tail, "an answer to no request");
        return requests[head & (requests.length - 1)];
    }

    private void retire(Request request) {
        Op op = request.op;
        request.op = null;
        head++;
        channel.activate();
        if (op != null) {
            if (op.kind == Op.Kind.GET && --openGets == 0 && !channel.hasEnded()) {
                ordering.settle(Ordering.READS);
            }
            channel.drop(op);
        }
    }

    int open() {
        return tail - head;
    }

    void failAll(BtlException cause) {
        while (head != tail) {
            Request request = oldest();
            if (request.op != null) {
                request.op.fail(cause);
            }
            retire(request);
        }
    }
}
