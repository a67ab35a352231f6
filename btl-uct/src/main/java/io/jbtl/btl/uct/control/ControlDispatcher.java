package io.jbtl.btl.uct.control;

import io.jbtl.btl.uct.ProviderState;
import io.jbtl.btl.uct.UctModule;
import io.jbtl.btl.uct.modex.UctModexEntry;
import io.jbtl.conn.ContextMailbox;
import io.jbtl.conn.ControlPlane;
import io.jbtl.conn.wireup.LinkKey;
import io.jbtl.conn.wireup.LinkMessage;
import io.jbtl.spi.BtlException;
import java.util.List;
import java.util.stream.Stream;

/** Passes each control message from the service thread to the mailbox of its context, after checking its indices. */
public final class ControlDispatcher implements ControlPlane.Listener {
    private final ProviderState shared;
    private final List<UctModule> modules;
    private final List<ContextMailbox> mailboxes;

    public ControlDispatcher(ProviderState shared, List<UctModule> modules, int contexts) {
        this.shared = shared;
        this.modules = modules;
        this.mailboxes = Stream.generate(() -> new ContextMailbox(shared.plane()))
                .limit(contexts)
                .toList();
    }

    public ContextMailbox mailbox(int context) {
        return mailboxes.get(context);
    }

    @Override
    public void onMessage(int rank, LinkMessage message) {
        LinkKey key = message.key().mirrored();
        UctModexEntry peer = shared.directory().entry(rank);
        if (rank == shared.job().rank()
                || key.context() >= mailboxes.size()
                || key.module() >= modules.size()
                || key.peerModule() >= peer.modules().size()
                || !peer.modules().get(key.peerModule()).am().name().equals(transportOf(key.module()))) {
            shared.plane().refuse("rank " + rank + " named a link that cannot exist: " + key);
        } else {
            mailbox(key.context()).post(new ContextMailbox.Received(rank, message));
        }
    }

    private String transportOf(int module) {
        return modules.get(module).plan().am().name();
    }

    @Override
    public void onExit(int rank) {
        mailboxes.forEach(mailbox -> mailbox.post(new ContextMailbox.PeerGone(rank)));
    }

    @Override
    public long onTick(long now) {
        long nanos = Long.MAX_VALUE;
        for (int i = 0; i < mailboxes.size(); i++) {
            nanos = Math.min(nanos, mailboxes.get(i).tick(now));
        }
        return nanos;
    }

    @Override
    public void onFault(BtlException fault) {
        shared.job().warn(String.valueOf(fault.getMessage()));
        mailboxes.forEach(mailbox -> mailbox.post(new ContextMailbox.ServiceFault(fault)));
    }
}
