package io.jbtl.btl.uct;

import io.jbtl.conn.ControlPlane;
import io.jbtl.conn.LinkMessage;
import io.jbtl.spi.BtlException;
import java.util.List;
import java.util.stream.Stream;

/** Passes what the service thread hears to the mailboxes of the contexts, once it has checked the indices. */
final class Dispatcher implements ControlPlane.Listener {
    private final Site site;
    private final List<UctModule> modules;
    private final List<Mailbox> mailboxes;

    Dispatcher(Site site, List<UctModule> modules, int contexts) {
        this.site = site;
        this.modules = modules;
        this.mailboxes = Stream.generate(() -> new Mailbox(site.plane()::wake))
                .limit(contexts)
                .toList();
    }

    Mailbox mailbox(int context) {
        return mailboxes.get(context);
    }

    @Override
    public void onMessage(int rank, LinkMessage message) {
        LinkMessage.Key key = message.key().mirrored();
        RankCard peer = site.directory().card(rank);
        if (rank == site.job().rank()
                || key.context() >= mailboxes.size()
                || key.module() >= modules.size()
                || key.peerModule() >= peer.modules().size()
                || !peer.modules().get(key.peerModule()).am().name().equals(transportOf(key.module()))) {
            site.plane().refuse("rank " + rank + " named a link that cannot exist: " + key);
        } else {
            mailbox(key.context()).post(new Mailbox.Message(rank, message));
        }
    }

    private String transportOf(int module) {
        return modules.get(module).plan().am().name();
    }

    @Override
    public void onFate(int rank) {
        mailboxes.forEach(mailbox -> mailbox.post(new Mailbox.Gone(rank)));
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
        site.job().warn(String.valueOf(fault.getMessage()));
        mailboxes.forEach(mailbox -> mailbox.post(new Mailbox.Fault(fault)));
    }
}
