package io.jbtl.uct;

/**
 * Receives active messages on the worker's thread: inside {@link UctWorker#progress()} or, on the {@code self}
 * transport, inside the send. It may send, but neither progress its worker nor close anything of it. What it throws
 * comes out of the call that it ran in.
 */
@FunctionalInterface
public interface AmHandler {
    /** The bytes, which begin with the header if the send had one, are gone when this returns. */
    void onMessage(long address, int length);
}
