package io.jbtl.mpi.message;

import io.jbtl.mpi.internal.Counter;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Context;
import io.jbtl.spi.Fragment;
import io.jbtl.spi.ReceiveHandler;
import io.jbtl.spi.Region;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The handlers of the {@link Wire} protocol. They stay after the engine has closed, and drop what still comes. */
final class Arrivals {
    private final Engine engine;
    private final Context context;
    private final Channels channels;
    private final Mailboxes mailboxes;
    private final Vigil vigil;
    private final List<Integer> installed = new ArrayList<>();
    private @Nullable Channel recent;

    Arrivals(Engine engine, Context context) {
        this.engine = engine;
        this.context = context;
        this.channels = engine.channels;
        this.mailboxes = engine.mailboxes;
        this.vigil = engine.vigil;
    }

    /** Sets all the handlers or, if the context has one of them already, none. */
    void install() {
        try {
            setMessageHandlers();
            context.onPeerFailure(channels::failed);
        } catch (IllegalStateException e) {
            installed.forEach(context::removeHandler);
            throw new IllegalStateException(
                    "an Mpi needs an open Btl that has served no other and no proxy, with tags 220 to 255 free: "
                            + e.getMessage(),
                    e);
        }
    }

    private void on(int tag, ReceiveHandler handler) {
        context.onReceive(tag, handler);
        installed.add(tag);
    }

    private void setMessageHandlers() {
        on(Wire.EAGER, this::eager);
        on(Wire.OFFER, this::offer);
        onControl(Wire.POISON, Long.BYTES, this::poison);
        onControl(Wire.REVOKE, Long.BYTES, this::revoke);
        onControl(Wire.WITHDRAW, Long.BYTES, this::withdraw);
        onControl(Wire.ACCEPT, Long.BYTES, fragment -> answer(fragment, true));
        onControl(Wire.REFUSE, Long.BYTES, fragment -> answer(fragment, false));
        on(Wire.DATA, this::data);
        onControl(Wire.ABORT, Long.BYTES, this::abort);
        onControl(Wire.CREDIT, Long.BYTES, this::credit);
        onControl(Wire.REGION, Region.KEY_BYTES, this::region);
    }

    private void onControl(int tag, int length, ReceiveHandler handler) {
        on(tag, fragment -> {
            if (fragment.length() == length) {
                handler.onReceive(fragment);
            } else {
                violation(fragment, "a control message of " + fragment.length() + " bytes");
            }
        });
    }

    private Channel channel(Fragment fragment) {
        Channel channel = recent;
        if (channel == null || !channel.endpoint.equals(fragment.endpoint())) {
            channel = channels.to(fragment.source(), fragment.endpoint().level());
            recent = channel;
        }
        return channel;
    }

    /** Returns the mailbox that takes a message, or null if none does any more. */
    private @Nullable Mailbox mailbox(long address) {
        Mailbox mailbox = mailboxes.find(Wire.key(address));
        return mailbox == null || mailbox.refusal(Wire.tag(address)) != null ? null : mailbox;
    }

    private void eager(Fragment fragment) {
        if (!vigil.take(fragment)) {
            match(fragment);
        }
    }

    private void match(Fragment fragment) {
        long address = fragment.header();
        int length = fragment.length();
        Mailbox mailbox = mailbox(address);
        if (mailbox == null) {
            drop(fragment, length + Wire.EAGER_OVERHEAD);
            return;
        }
        Receive receive = mailbox.takeReceive(Wire.EAGER, fragment, length);
        if (receive == null) {
            mailbox.add(engine.envelopes.hold(Wire.EAGER, fragment, 0, length, 0));
            return;
        }
        receive.take(0, fragment, 0, (int) receive.matched(fragment.source(), Wire.tag(address), length));
        receive.complete();
        channel(fragment).release(length + Wire.EAGER_OVERHEAD);
    }

    private void offer(Fragment fragment) {
        vigil.end();
        int head = fragment.length() - Wire.OFFER_BYTES;
        if (head < 0 || fragment.getLong(Wire.OFFER_LENGTH) < head) {
            violation(fragment, "an offer of an impossible length");
            return;
        }
        long length = fragment.getLong(Wire.OFFER_LENGTH);
        long ids = fragment.getLong(Wire.OFFER_IDS);
        int tag = Wire.tag(fragment.header());
        Channel channel = channel(fragment);
        Mailbox mailbox = mailboxes.find(Wire.key(fragment.header()));
        if (mailbox == null || mailbox.refusal(tag) != null) {
            channel.control(
                    Wire.REFUSE, Wire.sendId(ids), mailbox == null ? Wire.UNWANTED : mailbox.reasonToRefuse(tag));
            drop(fragment, head);
            return;
        }
        Receive receive = mailbox.takeReceive(Wire.OFFER, fragment, length);
        if (receive == null) {
            mailbox.add(engine.envelopes.hold(Wire.OFFER, fragment, Wire.OFFER_BYTES, length, ids));
        } else {
            long wanted = receive.matched(channel.rank, tag, length);
            int fitting = (int) Math.min(head, wanted);
            Inflow inflow = engine.envelopes.inflow(engine);
            inflow.start(channel, receive, ids, fragment.getLong(Wire.OFFER_REGION_OFFSET), wanted, fitting);
            receive.take(0, fragment, Wire.OFFER_BYTES, fitting);
            inflow.headTaken();
            channel.release(head);
        }
        if (head == 0) { // The sender may be short of credit, with a smaller allowance than this rank assumes.
            channel.returnCredit();
        }
    }

    private void poison(Fragment fragment) {
        vigil.end();
        Mailbox mailbox = mailbox(fragment.header());
        if (mailbox == null) {
            return;
        }
        long blamed = fragment.getLong(0);
        Receive receive = mailbox.takeReceive(Wire.POISON, fragment, 0);
        if (receive == null) {
            mailbox.add(engine.envelopes.hold(Wire.POISON, fragment, fragment.length(), 0, blamed));
        } else {
            receive.fail(Group.poisoned(fragment.source(), blamed));
        }
    }

    private void revoke(Fragment fragment) {
        Mailbox mailbox = mailboxes.find(Wire.key(fragment.header()));
        if (mailbox != null) {
            long blamed = fragment.getLong(0);
            mailbox.revoke(
                    blamed >= 0
                            ? Group.poisoned(fragment.source(), blamed)
                            : new BtlException(
                                    "this team can have no more collectives: its members gave one of them different sizes, as rank "
                                            + fragment.source() + " reports"));
        }
    }

    /** If the offer is not here any more, its answer is on the way. */
    private void withdraw(Fragment fragment) {
        Mailbox mailbox = mailboxes.find(Wire.key(fragment.header()));
        if (mailbox != null) {
            Envelope offer = mailbox.findOffer(fragment.source(), Wire.tag(fragment.header()), fragment.getLong(0));
            if (offer != null) {
                mailbox.discard(offer);
            }
        }
    }

    private void answer(Fragment fragment, boolean accepted) {
        long wanted = fragment.getLong(0);
        Send send = engine.offers.take(fragment.header(), channel(fragment));
        if (send == null) {
            violation(fragment, "an answer to no offer");
        } else if (accepted) {
            send.accepted(wanted);
        } else {
            send.refused(wanted);
        }
    }

    private void data(Fragment fragment) {
        Inflow inflow = channel(fragment).inflows.first();
        if (inflow == null || fragment.length() > inflow.remaining()) {
            violation(fragment, "more data than was accepted");
        } else {
            inflow.take(fragment);
        }
    }

    private void abort(Fragment fragment) {
        Inflow inflow = channel(fragment).inflows.poll();
        if (inflow == null) {
            violation(fragment, "the end of a transfer that had not begun");
        } else {
            inflow.fail(new BtlException("rank " + fragment.source() + " could not read the rest of its message"));
        }
    }

    private void credit(Fragment fragment) {
        channel(fragment).addCredit(fragment.getLong(0));
    }

    private void region(Fragment fragment) {
        long id = fragment.header();
        if (id < 0 || id >= Exposed.MAX_REGIONS) {
            violation(fragment, "a region with the id " + id);
        } else if (engine.isOpen()) {
            channel(fragment).announced((int) id, fragment.toByteArray());
        }
    }

    private void drop(Fragment fragment, int cost) {
        engine.counters.add(Counter.DROPPED_MESSAGES, 1);
        if (engine.isOpen()) {
            channel(fragment).release(cost);
        }
    }

    private void violation(Fragment fragment, String what) {
        if (channel(fragment).ending() == null) {
            context.declareFailed(fragment.source(), "it sent " + what + "; tags 220 to 255 belong to the MPI core");
        }
    }
}
