package io.jbtl.btl.uct;

import io.jbtl.conn.LinkMessage;
import io.jbtl.spi.BtlException;
import io.jbtl.uct.UctException;
import java.util.List;

/** One context's business apart from its data: the service thread's mail, wire-up and parting. */
final class Attendant implements Mailbox.Owner {
    private final ContextWorker worker;
    private final Mailbox mailbox;
    private final Connections connections;
    private final Arrivals arrivals;
    private final Runnable helping;
    private boolean closing;

    Attendant(ContextWorker worker, Mailbox mailbox, Connections connections, Arrivals arrivals) {
        this.worker = worker;
        this.mailbox = mailbox;
        this.connections = connections;
        this.arrivals = arrivals;
        Runnable business = this::doBusiness;
        helping = () -> arrivals.holdBackDuring(business);
    }

    /** Takes the mail, and gives each link with business its turn. */
    int attend(boolean mayDeliver) {
        List<Mailbox.Mail> mail = mailbox.take();
        for (int i = 0; i < mail.size(); i++) {
            try {
                read(mail.get(i));
            } catch (UctException | BtlException e) {
                worker.inbox().report(new BtlException("a peer could not be connected: " + e.getMessage(), e));
            }
        }
        long now = System.nanoTime();
        boolean more = connections.attend(now, mayDeliver);
        for (Level level : worker.levels()) {
            more |= level.holdsAny() || level.checkQueues(now, mayDeliver);
        }
        mailbox.setUnfinished(more);
        return mail.size();
    }

    private void read(Mailbox.Mail mail) {
        switch (mail) {
            case Mailbox.Message(int rank, LinkMessage message) -> {
                LinkMessage.Key key = message.key().mirrored();
                // The two ranks may have chosen different modules, so a reset can be the first word on its link.
                boolean opens = message instanceof LinkMessage.Hello || message instanceof LinkMessage.Reset;
                Connection connection =
                        opens && !closing ? connections.findOrStart(rank, key) : connections.find(rank, key);
                if (connection != null) {
                    connection.hear(message);
                }
            }
            case Mailbox.Gone(int rank) ->
                connections.all().stream()
                        .filter(connection -> connection.peer().rank() == rank)
                        .forEach(connection -> worker.site().plane().fate(rank).ifPresent(connection::peerGone));
            case Mailbox.Fault(BtlException fault) -> worker.inbox().report(fault);
        }
    }

    void beginClose() {
        closing = true;
        long now = System.nanoTime();
        connections.all().forEach(connection -> connection.leave(now));
    }

    @Override
    public int round() {
        return worker.round();
    }

    @Override
    public int heldMessages() {
        return worker.heldMessages();
    }

    @Override
    public void wakeUp() {
        worker.wakeUp();
    }

    @Override
    public void help() {
        worker.inbox().tryBorrow(helping);
    }

    /** What the service thread does while the application computes: all that progress does but run handlers. */
    private void doBusiness() {
        attend(false);
        // A peer that is closing has only so much left to send, and waits until it is here.
        boolean receive = !arrivals.isFull() || connections.all().stream().anyMatch(Connection::awaitsLastMessages);
        for (Level level : worker.levels()) {
            for (int i = 0;
                    i < Arrivals.DRAINING_ROUNDS && level.flushHeld() + (receive ? level.pollUct() : 0) > 0;
                    i++) {
                receive &= !arrivals.isFull();
            }
        }
        attend(false);
        if (connections.hasUnfinished()) {
            mailbox.remind();
        }
    }
}
