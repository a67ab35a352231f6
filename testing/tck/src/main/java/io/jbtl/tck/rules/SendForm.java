package io.jbtl.tck.rules;

import io.jbtl.spi.Claim;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Endpoint;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** The ways of sending a message. */
enum SendForm {
    ARRAY,
    /** A message of one word in the form for that, and any other as an array. */
    WORD,
    SEGMENT,
    CLAIM,
    COMPLETION;

    int limit(Endpoint endpoint) {
        return this == COMPLETION ? endpoint.maxSendSize() : endpoint.eagerLimit();
    }

    /** Offers {@code bytes} but for the first, so that a provider that ignores the offset is caught. */
    boolean trySend(Endpoint endpoint, int tag, long header, byte[] bytes, Completion completion) {
        int length = bytes.length - 1;
        MemorySegment segment = MemorySegment.ofArray(bytes);
        return switch (this) {
            case ARRAY -> !endpoint.trySend(tag, header, bytes, 1, length).shouldRetry();
            case WORD ->
                length == Long.BYTES
                        ? !endpoint.trySend(tag, header, segment.get(ValueLayout.JAVA_LONG_UNALIGNED, 1))
                                .shouldRetry()
                        : ARRAY.trySend(endpoint, tag, header, bytes, completion);
            case SEGMENT -> !endpoint.trySend(tag, header, segment, 1, length).shouldRetry();
            case COMPLETION ->
                !endpoint.trySend(tag, header, segment, 1, length, completion).shouldRetry();
            case CLAIM -> {
                try (Claim claim = endpoint.tryClaim(tag, header, length)) {
                    if (claim != null) {
                        claim.putArray(0, bytes, 1, length).commit();
                    }
                    yield claim != null;
                }
            }
        };
    }
}
