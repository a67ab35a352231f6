package io.jbtl.spi.provider;

import java.util.Optional;

/** A way of starting jobs, found by {@link java.util.ServiceLoader}. Any thread may call it; it holds no buffer. */
public interface BootstrapFactory {
    /** Returns this factory's place in the order of asking: the highest goes first. */
    int priority();

    /** Returns a bootstrap, which the caller closes, or nothing if this launcher did not start the process. */
    Optional<Bootstrap> open();
}
