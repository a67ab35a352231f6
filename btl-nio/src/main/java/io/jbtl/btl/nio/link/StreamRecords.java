package io.jbtl.btl.nio.link;

/**
 * The format of messages on a stream. Numbers are in the machine's byte order.
 *
 * <pre>
 * | length:4 | tag:4 | header:8 | payload, padded to a multiple of 8 |
 * </pre>
 */
final class StreamRecords {
    static final int TAG = 4;
    static final int HEADER = 8;
    static final int PAYLOAD = 16;

    /** The least size of a buffer, so that one system call can carry a burst of small messages. */
    private static final int LEAST_BUFFER = 32 << 10;

    private StreamRecords() {}

    static int bytes(int length) {
        return PAYLOAD + ((length + 7) & -8);
    }

    static int bufferBytes(int capacity) {
        return Math.max(LEAST_BUFFER, 2 * bytes(capacity));
    }
}
