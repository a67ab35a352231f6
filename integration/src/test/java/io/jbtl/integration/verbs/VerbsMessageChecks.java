package io.jbtl.integration.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;

/** One of two ranks that send each other the same lengths at once, and check every byte and the order. */
final class VerbsMessageChecks {
    private static final int TAG = 1;

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Message(long header, byte[] bytes) {}

    private final int rank;
    private final Context context;
    private final Map<Integer, Queue<Message>> arrived = new HashMap<>();
    private int incomplete;

    VerbsMessageChecks(Btl btl) {
        rank = btl.rank();
        context = btl.context(0);
        context.onReceive(
                TAG,
                fragment -> queue(fragment.endpoint()).add(new Message(fragment.header(), fragment.toByteArray())));
    }

    void exchange(Endpoint peer, int rounds, int... lengths) {
        int count = rounds * lengths.length;
        for (int i = 0; i < count; i++) {
            send(peer, i, pattern(2 * i + rank, lengths[i % lengths.length]));
        }
        while (incomplete > 0 || queue(peer).size() < count) {
            context.progressOrIdle();
        }
        for (int i = 0; i < count; i++) {
            Message message = queue(peer).remove();
            assertThat(message.header()).isEqualTo(i);
            assertSame(message.bytes(), pattern(2 * i + peer.rank(), lengths[i % lengths.length]));
        }
    }

    private void send(Endpoint peer, long header, byte[] bytes) {
        if (bytes.length <= peer.eagerLimit()) {
            peer.send(TAG, header, bytes, 0, bytes.length);
            return;
        }
        incomplete++;
        while (peer.trySend(TAG, header, MemorySegment.ofArray(bytes), 0, bytes.length, error -> {
                    assertThat(error).isNull();
                    incomplete--;
                })
                .shouldRetry()) {
            context.progressOrIdle();
        }
    }

    private Queue<Message> queue(Endpoint endpoint) {
        return arrived.computeIfAbsent(endpoint.level(), _ -> new ArrayDeque<>());
    }

    static byte[] pattern(int seed, int length) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = (byte) ((seed + i) % 251 + 1);
        }
        return bytes;
    }

    static void assertSame(byte[] actual, byte[] expected) {
        assertThat(Arrays.mismatch(actual, expected))
                .as("the first wrong byte of %d", expected.length)
                .isEqualTo(-1);
    }
}
