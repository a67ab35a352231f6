package io.jbtl.mpi.p2p.protocol;

import io.jbtl.mpi.p2p.ReceiveRequest;
import io.jbtl.mpi.p2p.matching.UnexpectedMessage;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Fragment;
import org.jspecify.annotations.Nullable;

/**
 * Puts together an eager message that takes several fragments. A channel has one such message under way at a time. Its
 * bytes go to a receive, or to an unexpected message until a receive matches that, or nowhere.
 */
public final class LongEagerReceive {
    private final EagerChannel channel;
    private @Nullable ReceiveRequest receive;
    private @Nullable UnexpectedMessage unexpected;
    private int length;
    private int position;

    LongEagerReceive(EagerChannel channel) {
        this.channel = channel;
    }

    int remaining() {
        return length - position;
    }

    /** Takes the first fragment, whose bytes an unexpected message holds already. The receive has not yet matched. */
    void begin(Fragment first, int length, @Nullable ReceiveRequest receive, @Nullable UnexpectedMessage unexpected) {
        this.length = length;
        this.receive = receive;
        this.unexpected = unexpected;
        position = first.length() - MessageHeaders.LONG_EAGER_BYTES;
        if (receive != null) {
            long wanted = receive.matched(channel.rank, MessageHeaders.tag(first.header()), length);
            receive.take(0, first, MessageHeaders.LONG_EAGER_BYTES, (int) Math.min(position, wanted));
        }
    }

    /** Sends the rest past the unexpected message, to a receive that has taken its start or, with null, nowhere. */
    public void redirect(@Nullable ReceiveRequest matched) {
        unexpected = null;
        receive = matched;
    }

    void take(Fragment fragment) {
        int bytes = fragment.length();
        if (unexpected != null) {
            unexpected.data.take(position, fragment, 0, bytes);
            unexpected.held += bytes;
        } else if (receive != null && position < receive.room()) {
            receive.take(position, fragment, 0, (int) Math.min(bytes, receive.room() - position));
        }
        position += bytes;
        if (position == length) {
            end(null);
        }
    }

    /** Ends the message that is under way, if there is one, with a failure. */
    void fail(BtlException cause) {
        if (position != length) {
            position = length;
            end(cause);
        }
    }

    private void end(@Nullable BtlException cause) {
        ReceiveRequest matched = receive;
        UnexpectedMessage message = unexpected;
        redirect(null);
        if (message != null) {
            message.kind = MessageHeaders.EAGER; // From now on it returns its own credit.
            message.failure = cause;
            return;
        }
        if (matched != null && cause == null) {
            matched.complete();
        } else if (matched != null && cause != null) {
            matched.fail(cause);
        }
        channel.release(length + MessageHeaders.EAGER_OVERHEAD);
    }
}
