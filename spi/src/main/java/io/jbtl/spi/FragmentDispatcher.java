package io.jbtl.spi;

import io.jbtl.spi.endpoint.EndpointEngine;
import io.jbtl.spi.endpoint.TrafficCounters;
import io.jbtl.spi.onesided.RmaProtocol;
import io.jbtl.spi.progress.ContextEngine;
import io.jbtl.spi.progress.ContextGuard;
import io.jbtl.spi.provider.Port;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Runs the tag's handler for each message of one link. A handler's exception goes to progress, never to the provider. */
final class FragmentDispatcher implements Port {
    private final ContextEngine context;
    private final ContextGuard guard;
    private final EndpointEngine endpoint;
    private final TrafficCounters traffic;
    private final @Nullable ReceiveHandler[] handlers;
    private final Fragment fragment;
    private final int provider;
    private boolean ended;

    FragmentDispatcher(Context api, EndpointEngine endpoint, TrafficCounters traffic, int provider) {
        this.context = api.engine;
        this.guard = context.guard;
        this.endpoint = endpoint;
        this.traffic = traffic;
        this.provider = provider;
        this.handlers = api.handlers;
        this.fragment = new Fragment(Endpoint.of(endpoint));
        endpoint.portOpened();
    }

    @Override
    public void deliver(int tag, long header, MemorySegment data, long offset, int length) {
        ReceiveHandler handler;
        if ((tag & ~Context.MAX_TAG) != 0 || endpoint.failed || (handler = handlers[tag]) == null) {
            deliverWithoutHandler(tag, header, data, offset, length);
            return;
        }
        traffic.messagesReceived++;
        traffic.bytesReceived += length;
        try {
            fragment.wrap(header, data, offset, length);
            handler.onReceive(fragment);
        } catch (Throwable e) {
            threw(tag, e);
        }
        fragment.expire();
        if (guard.isClaiming()) {
            context.discardForgottenClaim();
        }
    }

    @Override
    public boolean wantsMore() {
        if (fragment.endsRound) {
            fragment.endsRound = false;
            return false;
        }
        return true;
    }

    /** Drops a failed peer's message, reports one whose tag has no handler, and passes the rest to the one-sided engine. */
    private void deliverWithoutHandler(int tag, long header, MemorySegment data, long offset, int length) {
        if (endpoint.failed) {
            return;
        }
        try {
            if ((tag & ~Context.MAX_TAG) == 0) {
                unhandled(tag, length);
            } else if (!context.areLinksClosing()) { // By then no region is left, and no reply can be sent.
                endpoint.rma().receive(tag, header, data, offset, length, provider);
            }
        } catch (RmaProtocol.Violation e) {
            var _ = endpoint.rma().fail(e);
        } catch (Throwable e) {
            threw(tag, e);
        }
    }

    private void unhandled(int tag, int length) {
        traffic.messagesReceived++;
        traffic.bytesReceived += length;
        traffic.handlerErrors++;
        context.completions.report(new BtlException("a message of " + length + " bytes from rank " + endpoint.rank()
                + " was dropped because tag " + tag + " has no handler in " + context
                + ": call onReceive before the first progress"));
    }

    private void threw(int tag, Throwable e) {
        traffic.handlerErrors++;
        try {
            context.completions.report(new BtlException(
                    "the handler of tag " + tag + " threw on a message from rank " + endpoint.rank() + ": " + e, e));
        } catch (Throwable _) {
            context.completions.reportWithoutAllocating(e);
        }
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
