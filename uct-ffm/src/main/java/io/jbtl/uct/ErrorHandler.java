package io.jbtl.uct;

/**
 * Hears that an endpoint has failed, under the rules of {@link AmHandler}. Every transport calls it on the worker's
 * thread (UD defers its timer's verdict to progress), but tcp does so from inside sends and connects too, so the handle
 * may be of an endpoint that {@link UctIface#connect} has yet to return.
 */
@FunctionalInterface
public interface ErrorHandler {
    /** From now on the operations of the endpoint with this {@link UctEp#handle()} return {@code status}. */
    void onError(long epHandle, int status);
}
