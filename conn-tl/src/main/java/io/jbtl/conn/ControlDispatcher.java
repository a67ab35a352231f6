package io.jbtl.conn;

import io.jbtl.conn.wireup.LinkKey;
import io.jbtl.conn.wireup.LinkMessage;
import io.jbtl.spi.BtlException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;

/** Passes each control message from the service thread to the mailbox of its context, after checking its indices. */
public final class ControlDispatcher implements ControlPlane.Listener {
    private final ControlPlane plane;
    private final BiPredicate<Integer, LinkKey> modulesMatch;
    private final List<ContextMailbox> mailboxes = new ArrayList<>();

    /** {@code modulesMatch} says whether the two modules of a link to a rank exist, and can talk to each other. */
    public ControlDispatcher(ControlPlane plane, int contexts, BiPredicate<Integer, LinkKey> modulesMatch) {
        this.plane = plane;
        this.modulesMatch = modulesMatch;
        while (mailboxes.size() < contexts) {
            mailboxes.add(new ContextMailbox(plane));
        }
    }

    public ContextMailbox mailbox(int context) {
        return mailboxes.get(context);
    }

    @Override
    public void onMessage(int rank, LinkMessage message) {
        LinkKey key = message.key().mirrored();
        if (rank == plane.job().rank() || key.context() >= mailboxes.size() || !modulesMatch.test(rank, key)) {
            plane.refuse("rank " + rank + " named a link that cannot exist: " + key);
        } else {
            mailbox(key.context()).post(new ContextMailbox.Received(rank, message));
        }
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
        plane.job().warn(String.valueOf(fault.getMessage()));
        mailboxes.forEach(mailbox -> mailbox.post(new ContextMailbox.ServiceFault(fault)));
    }
}
