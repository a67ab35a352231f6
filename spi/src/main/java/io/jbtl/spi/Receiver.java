package io.jbtl.spi;

import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.Port;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Hands what arrives on one link to the context's handlers, and keeps their faults away from the provider. */
final class Receiver implements Port {
    private final Context context;
    private final Endpoint endpoint;
    private final Traffic traffic;
    private final @Nullable ReceiveHandler[] handlers;
    private final Fragment fragment;
    private boolean ended;

    Receiver(Context context, Endpoint endpoint, Traffic traffic) {
        this.context = context;
        this.endpoint = endpoint;
        this.traffic = traffic;
        this.handlers = context.handlers;
        this.fragment = new Fragment(endpoint);
        endpoint.portOpened();
    }

    @Override
    public void deliver(int tag, long header, MemorySegment data, long offset, int length) {
        traffic.messagesReceived++;
        traffic.bytesReceived += length;
        ReceiveHandler handler = tag >= 0 && tag < Link.TAGS ? handlers[tag] : null;
        if (handler == null) {
            unhandled(tag, length);
            return;
        }
        fragment.wrap(header, data, offset, length);
        try {
            handler.onReceive(fragment);
        } catch (Throwable e) {
            threw(tag, e);
        }
        fragment.expire();
        context.discardForgottenClaim();
    }

    private void unhandled(int tag, int length) {
        traffic.handlerErrors++;
        context.callbacks.report(new BtlException("a message of " + length + " bytes from rank " + endpoint.rank()
                + " was dropped because tag " + tag + " has no handler in " + context
                + ": call onReceive before the first progress"));
    }

    private void threw(int tag, Throwable e) {
        traffic.handlerErrors++;
        context.callbacks.report(new BtlException(
                "the handler of tag " + tag + " threw on a message from rank " + endpoint.rank() + ": " + e, e));
    }

    @Override
    public void closed() {
        if (!ended) {
            ended = true;
            endpoint.portClosed();
        }
    }

    @Override
    public void failed(String reason) {
        if (!ended) {
            ended = true;
            if (context.peers.fail(endpoint.rank(), reason)) {
                traffic.peerFailures++;
            }
        }
    }
}
