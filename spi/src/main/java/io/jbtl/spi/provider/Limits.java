package io.jbtl.spi.provider;

/**
 * The sizes, in bytes of payload, that both ends of a link can take. Any thread may use it.
 *
 * @param eagerLimit the most that a user may send at once, or claim
 * @param rndvEagerLimit the most that a protocol above should send along with a rendezvous request
 * @param maxSendSize the most that a user may send with a completion
 * @param capacity the most that the link can claim. The layer's own messages may use it, whatever the user's limits
 */
public record Limits(int eagerLimit, int rndvEagerLimit, int maxSendSize, int capacity) {
    /** The least eager limit: the layers above count on room for their headers. */
    public static final int MIN_EAGER_LIMIT = 32;

    /** The least capacity. */
    public static final int MIN_CAPACITY = 96;

    /** Returns the limits of a link that takes up to {@code bytes} in every form. */
    public static Limits of(int bytes) {
        return new Limits(bytes, bytes, bytes, bytes);
    }

    /** Checks that the limits agree with each other. */
    public Limits {
        if (eagerLimit < MIN_EAGER_LIMIT
                || eagerLimit > Math.min(maxSendSize, capacity)
                || capacity < MIN_CAPACITY
                || rndvEagerLimit < 0
                || rndvEagerLimit > eagerLimit) {
            throw new IllegalArgumentException(
                    "limits contradict each other: eager %d, rendezvous %d, send %d, capacity %d"
                            .formatted(eagerLimit, rndvEagerLimit, maxSendSize, capacity));
        }
    }
}
