package io.jbtl.spi;

import io.jbtl.spi.provider.BtlModule;
import io.jbtl.spi.provider.Inbox;
import io.jbtl.spi.provider.Peer;
import io.jbtl.spi.provider.Port;

/** The side of a context that its workers call. */
final class ContextInbox implements Inbox {
    private final Context context;

    ContextInbox(Context context) {
        this.context = context;
    }

    @Override
    public Port port(BtlModule module, Peer peer) {
        return new Receiver(context, context.peers.exact(peer), context.traffic(module), context.providerOf(module));
    }

    @Override
    public void report(BtlException error) {
        context.callbacks.report(error);
    }

    @Override
    public boolean tryBorrow(Runnable action) {
        return context.guard.tryBorrow(action);
    }

    @Override
    public void wakeUp() {
        context.wakeUp();
    }
}
