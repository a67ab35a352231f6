package io.jbtl.spi;

/**
 * Takes the messages of one tag. It cannot refuse one.
 *
 * <p>It runs on the thread that is in the context's progress, or that closes the layer. It may start operations, but
 * may not make progress, block or close. The layer owns the fragment.
 */
@FunctionalInterface
public interface ReceiveHandler {
    /** Called once for each message. The fragment is valid until this returns. */
    void onReceive(Fragment fragment);
}
