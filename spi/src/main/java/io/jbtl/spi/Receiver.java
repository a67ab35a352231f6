package io.jbtl.spi;

import io.jbtl.spi.provider.Port;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Hands what arrives on one link to the context's handlers, and keeps their faults away from the provider. */
final class Receiver implements Port {
    private final Context context;
    private final ContextGuard guard;
    private final Endpoint endpoint;
    private final Traffic traffic;
    private final @Nullable ReceiveHandler[] handlers;
    private final Fragment fragment;
    private final int provider;
    private boolean ended;

    Receiver(Context context, Endpoint endpoint, Traffic traffic, int provider) {
        this.context = context;
        this.guard = context.guard;
        this.endpoint = endpoint;
        this.traffic = traffic;
        this.provider = provider;
        this.handlers = context.handlers;
        this.fragment = new Fragment(endpoint);
        endpoint.portOpened();
    }

    @Override
    public void deliver(int tag, long header, MemorySegment data, long offset, int length) {
        if ((tag & ~Context.MAX_TAG) != 0 || endpoint.hasFailed()) {
            deliverOwn(tag, header, data, offset, length);
            return;
        }
        traffic.messagesReceived++;
        traffic.bytesReceived += length;
        ReceiveHandler handler = handlers[tag];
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
        if (guard.isClaiming()) {
            context.discardForgottenClaim();
        }
    }

    /**
     * Takes one of the layer's own messages, or drops one of a failed peer's. Once the links are closing no region is
     * left, and nothing can answer.
     */
    private void deliverOwn(int tag, long header, MemorySegment data, long offset, int length) {
        try {
            if (!context.areLinksClosing() && !endpoint.hasFailed()) {
                endpoint.channel().receive(tag, header, data, offset, length, provider);
            }
        } catch (Wire.Violation e) {
            var _ = endpoint.channel().fail(e);
        } catch (Throwable e) {
            threw(tag, e);
        }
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
