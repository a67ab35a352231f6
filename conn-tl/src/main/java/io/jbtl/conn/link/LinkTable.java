package io.jbtl.conn.link;

import io.jbtl.conn.ContextMailbox;
import io.jbtl.conn.ControlPlane;
import io.jbtl.conn.wireup.LinkKey;
import io.jbtl.conn.wireup.LinkMessage;
import io.jbtl.ring.RingPoller;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.provider.Inbox;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One context's links. It passes them the control events, and ticks those that are opening or closing. Only the thread that is
 * in the context calls it.
 */
public abstract class LinkTable<L extends LinkLifecycle> extends RingPoller {
    final ControlPlane plane;
    protected final Inbox inbox;
    protected final ContextMailbox mailbox;

    private final List<L> all = new ArrayList<>();
    private final Map<Long, L> byId = new HashMap<>();
    private final List<LinkLifecycle> unfinished = new ArrayList<>();
    private final Set<LinkLifecycle> listed = new HashSet<>();
    private boolean closing;

    LinkTable(ControlPlane plane, ContextMailbox mailbox, Inbox inbox) {
        this.plane = plane;
        this.mailbox = mailbox;
        this.inbox = inbox;
    }

    /** Makes a link, or throws {@link BtlException}. */
    protected abstract L create(int rank, LinkKey key);

    /** Handlers may add to the list, so walk a copy. */
    protected final List<L> all() {
        return all;
    }

    protected final L findOrStart(int rank, LinkKey key) {
        L link = byId.get(key.id(rank));
        if (link == null) {
            link = create(rank, key);
            all.add(link);
            byId.put(key.id(rank), link);
            link.start();
        }
        return link;
    }

    /** Handles the events that have come, and returns their number. The caller has begun to attend to the mailbox. */
    final int handleEvents() {
        int events = 0;
        for (ContextMailbox.ControlEvent event; (event = mailbox.poll()) != null; events++) {
            try {
                handle(event);
            } catch (BtlException e) {
                inbox.report(new BtlException("a peer could not be connected: " + e.getMessage(), e));
            }
        }
        return events;
    }

    private void handle(ContextMailbox.ControlEvent event) {
        switch (event) {
            case ContextMailbox.Received(int rank, LinkMessage message) -> {
                LinkKey key = message.key().mirrored();
                // The two ranks may have chosen different modules, so a reset can be the first message on its link.
                boolean opens = message instanceof LinkMessage.Hello || message instanceof LinkMessage.Reset;
                L link = opens && !closing ? findOrStart(rank, key) : byId.get(key.id(rank));
                if (link != null) {
                    link.onMessage(message);
                }
            }
            case ContextMailbox.PeerGone(int rank) -> {
                for (L link : all) {
                    if (link.peer().rank() == rank) {
                        link.checkPeerExit();
                    }
                }
            }
            case ContextMailbox.ServiceFault(BtlException fault) -> {
                inbox.report(fault);
                // Nobody is left to notice a peer's death, so a wait on one of these links might never end.
                for (L link : all) {
                    if (!link.isToSelf()) {
                        link.broke("it can no longer be watched, because " + fault.getMessage());
                    }
                }
            }
        }
    }

    final void attendTo(LinkLifecycle link) {
        if (listed.add(link)) {
            unfinished.add(link);
        }
        mailbox.callAttention();
    }

    /** Ticks the links that asked for it, and returns whether any will need another tick. */
    final boolean attend(long now, boolean mayDeliver) {
        boolean more = false;
        int kept = 0;
        for (int i = 0; i < unfinished.size(); i++) {
            LinkLifecycle link = unfinished.get(i);
            boolean again = link.attend(now, mayDeliver);
            more |= again;
            if (again || link.awaitsEnd(now)) {
                unfinished.set(kept++, link);
            } else {
                listed.remove(link);
            }
        }
        while (unfinished.size() > kept) {
            unfinished.removeLast();
        }
        return more;
    }

    final boolean hasUnfinished() {
        return !unfinished.isEmpty();
    }

    @Override
    public final void beginClose() {
        closing = true;
        long now = System.nanoTime();
        for (L link : all) {
            link.beginClose(now);
        }
    }

    @Override
    public boolean hasUndelivered() {
        for (L link : all) {
            if (link.isUndelivered()) {
                return true;
            }
        }
        return false;
    }

    /** Describes each link whose accepted messages might be lost if it were released now. */
    @Override
    public List<String> undelivered() {
        List<String> descriptions = new ArrayList<>();
        for (L link : all) {
            if (link.isUndelivered()) {
                descriptions.add("no acknowledgement from " + link);
            }
        }
        return descriptions;
    }

    final void releaseAll() {
        for (L link : all) {
            link.release(false);
        }
    }
}
