package io.jbtl.mpi.pml;

import io.jbtl.mpi.internal.Counter;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Context;
import io.jbtl.spi.Fragment;
import io.jbtl.spi.ReceiveHandler;
import io.jbtl.spi.Region;
import org.jspecify.annotations.Nullable;

/**
 * Takes the fragments with one of the tags of {@link MessageHeaders}. All tags share this class, so the layer's call of a handler has
 * one target. The handlers stay after the engine has closed, and drop what still comes.
 */
final class FragmentHandler implements ReceiveHandler {
    private final ProgressEngine engine;
    private final ChannelTable channels;
    private final ContextIdTable contextIds;
    private final int kind;

    private FragmentHandler(ProgressEngine engine, int kind) {
        this.engine = engine;
        this.channels = engine.channels;
        this.contextIds = engine.contextIds;
        this.kind = kind;
    }

    /** Sets all the handlers or, if the context has one of them already, none. */
    static void install(ProgressEngine engine, Context context) {
        int tag = MessageHeaders.FIRST_TAG;
        try {
            for (; tag <= Context.MAX_TAG; tag++) {
                if (isOurs(tag)) {
                    context.onReceive(tag, new FragmentHandler(engine, tag));
                }
            }
            context.onPeerFailure(engine.channels::failed);
        } catch (IllegalStateException e) {
            while (--tag >= MessageHeaders.FIRST_TAG) {
                if (isOurs(tag)) {
                    context.removeHandler(tag);
                }
            }
            throw new IllegalStateException(
                    "an Mpi needs an open Btl whose context 0 has served no other and no proxy (see Proxy.start(btl, 1)), with tags 220 to 255 free: "
                            + e.getMessage(),
                    e);
        }
    }

    /** The other two have a {@link ByteMessages} each. */
    private static boolean isOurs(int tag) {
        return tag != MessageHeaders.TOOL && tag != MessageHeaders.DIRECTORY;
    }

    @Override
    public void onReceive(Fragment fragment) {
        Channel from = channels.from(fragment);
        if (from == null) {
            engine.counters.add(Counter.DROPPED_MESSAGES, 1);
        } else if (kind >= MessageHeaders.EAGER) {
            eager(from, fragment);
        } else if (kind == MessageHeaders.MORE) {
            more(from, fragment);
        } else if (kind == MessageHeaders.DATA) {
            data(from, fragment);
        } else {
            other(from, fragment);
        }
    }

    private void eager(Channel from, Fragment fragment) {
        long address = fragment.header();
        int tag = MessageHeaders.tag(address);
        int length = fragment.length();
        long envelope = MessageHeaders.envelope(length, kind - MessageHeaders.EAGER);
        MatchQueues queues = queues(address);
        ReceiveRequest receive = match(queues, MessageHeaders.EAGER, from, tag, envelope, fragment);
        if (queues == null) {
            drop(from, length + MessageHeaders.EAGER_OVERHEAD);
        } else if (receive == null) {
            queues.add(engine.unexpectedPool.hold(MessageHeaders.EAGER, from, fragment, 0, envelope, 0));
        } else {
            if (receive.blocks || !queues.hasPosted()) {
                fragment.endRound(); // The next message stays in the transport, where its own receive will find it.
            }
            receive.take(0, fragment, 0, length);
            receive.complete();
            from.release(length + MessageHeaders.EAGER_OVERHEAD);
        }
    }

    /** Returns the match queues that take a message, or null if none do any more. */
    private @Nullable MatchQueues queues(long address) {
        MatchQueues queues = contextIds.find(MessageHeaders.key(address));
        return queues == null || queues.refusal(MessageHeaders.tag(address)) != null ? null : queues;
    }

    /** Returns the receive that gets a message, or null. It ends the probes that were posted before that receive. */
    private static @Nullable ReceiveRequest match(
            @Nullable MatchQueues queues, int kind, Channel from, int tag, long envelope, Fragment fragment) {
        ReceiveRequest receive;
        while (queues != null && (receive = queues.takeReceive(from.rank, tag)) != null) {
            if (!receive.isProbe()) {
                receive.match(from.rank, tag, envelope);
                return receive;
            }
            receive.probed(from.rank, tag, envelope, MessageHeaders.firstWord(kind, fragment));
        }
        return null;
    }

    private void more(Channel from, Fragment fragment) {
        if (fragment.length() == 0 || fragment.length() > from.longEager.remaining()) {
            violation(from, "more data than its message has");
        } else {
            from.longEager.take(fragment);
        }
    }

    private void data(Channel from, Fragment fragment) {
        ReceiveRequest receive = from.incoming.first();
        if (receive == null || fragment.length() > receive.remaining()) {
            violation(from, "more data than was accepted");
        } else {
            receive.takeNext(fragment);
        }
    }

    private void other(Channel from, Fragment fragment) {
        boolean hasKey = kind == MessageHeaders.REGION || kind == MessageHeaders.STAGING;
        if (kind == MessageHeaders.LONG_EAGER) {
            longEager(from, fragment);
        } else if (kind == MessageHeaders.RTS) {
            requestToSend(from, fragment);
        } else if (kind == MessageHeaders.WINDOW) {
            MatchQueues queues = contextIds.find(MessageHeaders.key(fragment.header()));
            if (queues != null && queues.window != null) {
                queues.window.onFragment(from, fragment);
            }
        } else if (fragment.length() != (hasKey ? Region.KEY_BYTES : Long.BYTES)) {
            violation(from, "a control message of " + fragment.length() + " bytes");
        } else if (hasKey) {
            key(from, fragment);
        } else {
            control(from, fragment, fragment.header(), fragment.getLong(0));
        }
    }

    private void longEager(Channel from, Fragment fragment) {
        int head = fragment.length() - MessageHeaders.LONG_EAGER_BYTES;
        long envelope = head < Long.BYTES ? -1 : fragment.getLong(0);
        long length = MessageHeaders.length(envelope);
        if (envelope < 0
                || length <= head
                || length > MessageHeaders.MAX_LONG_EAGER
                || from.longEager.remaining() != 0) {
            violation(from, "an eager message of an impossible length");
            return;
        }
        MatchQueues queues = queues(fragment.header());
        ReceiveRequest receive = match(queues, kind, from, MessageHeaders.tag(fragment.header()), envelope, fragment);
        UnexpectedMessage unexpected = null;
        if (queues == null) {
            drop(from, 0);
        } else if (receive == null) {
            unexpected = engine.unexpectedPool.hold(kind, from, fragment, MessageHeaders.LONG_EAGER_BYTES, envelope, 0);
            queues.add(unexpected);
        } else {
            receive.take(0, fragment, MessageHeaders.LONG_EAGER_BYTES, head);
        }
        from.longEager.begin((int) length, head, receive, unexpected);
    }

    private void requestToSend(Channel from, Fragment fragment) {
        int head = fragment.length() - MessageHeaders.RTS_BYTES;
        long envelope = head < 0 ? -1 : fragment.getLong(0);
        if (envelope < 0 || MessageHeaders.length(envelope) < head) {
            violation(from, "an RTS of an impossible length");
            return;
        }
        long ids = fragment.getLong(MessageHeaders.RTS_IDS);
        int tag = MessageHeaders.tag(fragment.header());
        MatchQueues queues = contextIds.find(MessageHeaders.key(fragment.header()));
        if (queues == null || queues.refusal(tag) != null) {
            long reason = queues == null ? MessageHeaders.UNWANTED : queues.reasonToRefuse(tag);
            from.control(MessageHeaders.NACK, MessageHeaders.sendId(ids), reason);
            drop(from, head);
            return;
        }
        ReceiveRequest receive = match(queues, kind, from, tag, envelope, fragment);
        if (receive == null) {
            queues.add(engine.unexpectedPool.hold(kind, from, fragment, MessageHeaders.RTS_BYTES, envelope, ids));
        } else {
            receive.answer(from, ids, fragment.getLong(MessageHeaders.RTS_REGION_OFFSET), head);
            receive.take(0, fragment, MessageHeaders.RTS_BYTES, head);
            receive.advance(head);
            from.release(head);
        }
        if (head == 0) { // The sender may be short of credit, with a smaller allowance than this rank assumes.
            from.returnCredit();
        }
    }

    private void key(Channel from, Fragment fragment) {
        long id = fragment.header();
        if (id < 0 || id >= RdmaRegions.MAX_REGIONS) {
            violation(from, "a region with the id " + id);
        } else if (engine.isOpen() && kind == MessageHeaders.REGION) {
            from.announced((int) id, fragment.toByteArray());
        } else if (engine.isOpen()) {
            from.stageInto(fragment.toByteArray());
        }
    }

    private void control(Channel from, Fragment fragment, long header, long word) {
        switch (kind) {
            case MessageHeaders.CREDIT -> {
                from.credit += word;
                from.moves++;
            }
            case MessageHeaders.CTS, MessageHeaders.NACK -> takeAnswer(from, header, word);
            case MessageHeaders.POISON, MessageHeaders.SIZE -> note(from, fragment, header, word);
            case MessageHeaders.REVOKE -> revoke(from, header, word);
            case MessageHeaders.CANCEL -> cancel(from, header, word);
            case MessageHeaders.ABORT -> abort(from);
            case MessageHeaders.BUSY -> BusyNotices.heard(from, word);
            case MessageHeaders.STAGED -> {
                if (!from.inboundStaging().take(word, from.incoming.first())) {
                    violation(from, "more staged data than was accepted");
                }
            }
            case MessageHeaders.EMPTIED -> {
                if (from.outboundStaging == null || !from.outboundStaging.emptied()) {
                    violation(from, "back a slot that was not full");
                }
            }
            case MessageHeaders.WATCH -> {
                from.peerWatches = true;
                from.reportStage();
            }
            case MessageHeaders.STAGE -> from.peerStage = (int) word;
            case MessageHeaders.WAKE -> {}
            case MessageHeaders.HELP -> {
                Loan loan = engine.loans.find(header);
                if (loan != null) {
                    loan.help(word);
                }
            }
            case MessageHeaders.TUNING -> {
                if (word != channels.tuning) {
                    from.abandon("its mpi_coll parameters differ from this rank's: set them alike on all ranks");
                }
            }
            default -> violation(from, "a message with the tag " + kind);
        }
    }

    private void takeAnswer(Channel from, long sendId, long word) {
        SendRequest send = engine.rendezvousSends.take(sendId, from);
        if (send == null) {
            violation(from, "an answer to no RTS");
        } else if (kind == MessageHeaders.CTS) {
            BusyNotices.heard(from, 0);
            send.accepted(word);
        } else {
            send.refused(word);
        }
    }

    private void note(Channel from, Fragment fragment, long address, long word) {
        int tag = MessageHeaders.tag(address);
        MatchQueues queues = queues(address);
        ReceiveRequest receive = queues == null ? null : queues.takeReceive(from.rank, tag);
        if (receive != null) {
            receive.takeNote(kind, from.rank, tag, word);
        } else if (queues != null) {
            queues.add(engine.unexpectedPool.hold(kind, from, fragment, fragment.length(), 0, word));
        }
    }

    private void revoke(Channel from, long address, long blamed) {
        MatchQueues queues = contextIds.find(MessageHeaders.key(address));
        if (queues != null && blamed == MessageHeaders.REVOKED && queues.members != null) {
            queues.members.revokeTeam();
        } else if (queues != null) {
            queues.revoke(
                    blamed != -1
                            ? MessageHeaders.blamed(from.rank, blamed)
                            : new BtlException(
                                    "this team can have no more collectives: its members gave one of them different sizes, as rank "
                                            + from.rank + " reports"));
        }
    }

    /** If the RTS is not here any more, its answer is on the way. */
    private void cancel(Channel from, long address, long sendId) {
        MatchQueues queues = contextIds.find(MessageHeaders.key(address));
        UnexpectedMessage rts = queues == null ? null : queues.findRts(from.rank, MessageHeaders.tag(address), sendId);
        if (queues != null && rts != null) {
            queues.discard(rts);
        }
    }

    private void abort(Channel from) {
        ReceiveRequest receive = from.incoming.poll();
        if (receive == null) {
            violation(from, "the end of a transfer that had not begun");
        } else {
            receive.fail(new BtlException("rank " + from.rank + " could not read the rest of its message"));
        }
    }

    private void drop(Channel from, int cost) {
        engine.counters.add(Counter.DROPPED_MESSAGES, 1);
        if (engine.isOpen()) {
            from.release(cost);
        }
    }

    private void violation(Channel from, String what) {
        if (from.ending() == null) {
            engine.context.declareFailed(from.rank, "it sent " + what + "; tags 220 to 255 belong to the MPI core");
        }
    }
}
