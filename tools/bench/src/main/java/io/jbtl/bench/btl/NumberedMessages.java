package io.jbtl.bench.btl;

import io.jbtl.bench.harness.TrialBuffers;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fragment;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Numbered messages of one size, to and from the peer, between heap arrays. One that exceeds {@code max_send_size} goes
 * in fragments. The receiver checks each fragment's number and copies all its bytes out.
 */
final class NumberedMessages implements AutoCloseable {
    private static final int DATA = 1;

    private final Context context;
    private final Endpoint peer;
    private final TrialBuffers payload;
    private final byte[] bytes;
    private final byte[] incoming;
    private final MemorySegment outgoing;
    private final Completion completion = NumberedMessages::onComplete;
    private final int size;
    private final int fragmentSize;
    private final boolean eager;
    private long sent;
    private long received;
    private long awaited;
    private int filled;

    NumberedMessages(BtlSession session, int size) {
        this.context = session.context;
        this.peer = session.peer;
        this.size = size;
        payload = new TrialBuffers(size);
        bytes = payload.outgoing;
        incoming = payload.incoming;
        outgoing = MemorySegment.ofArray(bytes);
        fragmentSize = peer.maxSendSize();
        eager = size <= peer.eagerLimit();
        context.onReceive(DATA, this::onReceive);
    }

    void send() {
        if (eager) {
            while (peer.trySend(DATA, sent, bytes, 0, size).shouldRetry()) {
                context.progressOrIdle();
            }
        } else {
            sendFragments();
        }
        sent++;
    }

    private void sendFragments() {
        for (int at = 0; at < size; at += fragmentSize) {
            int length = Math.min(fragmentSize, size - at);
            while (peer.trySend(DATA, sent, outgoing, at, length, completion).shouldRetry()) {
                context.progressOrIdle();
            }
        }
    }

    private static void onComplete(@Nullable BtlException error) {
        if (error != null) {
            throw error;
        }
    }

    /** Waits for {@code count} more messages. */
    void receive(int count) {
        awaited += count;
        while (received < awaited) {
            context.progressOrIdle();
        }
    }

    private void onReceive(Fragment fragment) {
        if (fragment.header() != received) {
            throw new IllegalStateException("message " + fragment.header() + " came in place of " + received);
        }
        int length = fragment.length();
        fragment.getArray(0, incoming, filled, length);
        if (filled + length == size) {
            filled = 0;
            received++;
        } else {
            filled += length;
        }
    }

    void verify() {
        payload.verify();
    }

    Map<String, Object> details() {
        return size <= fragmentSize ? Map.of() : Map.of("fragments", Math.ceilDiv(size, fragmentSize));
    }

    @Override
    public void close() {
        context.removeHandler(DATA);
    }
}
