package io.jbtl.spi.provider;

/** What the ranks published in one exchange. Any thread may call it, and the caller owns the array that it gets. */
@FunctionalInterface
public interface Modex {
    /**
     * Returns what {@code rank} published, fetching it if need be. The bytes come from a peer: check them.
     *
     * @throws io.jbtl.spi.BtlException if they cannot be had
     */
    byte[] get(int rank);
}
