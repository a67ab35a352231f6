package io.jbtl.conn.wireup;

import io.jbtl.conn.transport.Backoff;

/**
 * Wires up one path of a link. Both ends run the same state machine, so it does not matter which starts, or whether
 * both do. Only the thread that is in the link's context calls it.
 *
 * <p>Each end sends a hello with its address and its stage, connects on the other's hello, and is ready once both have
 * connected. A hello is resent until then, and every hello from an end that is not ready gets an answer, so loss,
 * duplicates and reordering do no harm. An action that throws is tried again on a later hello or tick.
 */
public final class WireUpHandshake {
    /** The stage of an end that has had no hello. */
    static final int OFFERING = 0;

    /** The stage of an end that has connected, and does not know that the other has. */
    static final int CONNECTED = 1;

    /** The stage of an end that knows that both have connected. */
    static final int READY = 2;

    private static final int FAILED = -1;

    /** What the provider does for a handshake. */
    public interface Actions {
        /** Opens what the peer will connect to, unless it is open. Returns false if it is too early for that. */
        boolean tryPrepare();

        /** Sends a hello with this end's address. {@code resend} says that an earlier one went unanswered. */
        void sendHello(int stage, boolean resend);

        /**
         * Returns whether the handshake may act on a hello. While this end passes hellos over, it goes on offering, and the
         * peer cannot become ready.
         */
        default boolean admits(LinkMessage.Hello hello) {
            return true;
        }

        /** Connects to the address in the peer's hello. */
        void connect(byte[] address);

        /** Lets data flow. */
        void open();
    }

    private final Actions actions;
    private Backoff resend;
    private int stage = OFFERING;
    private boolean sentOnce;

    /** The first tick sends a hello, and the next follows after {@code retryNanos}. */
    public WireUpHandshake(Actions actions, long now, long retryNanos) {
        this.actions = actions;
        resend = new Backoff(now, Math.max(1, retryNanos / 2));
    }

    public void tick(long now) {
        if (isUnderWay() && resend.isDue(now)) {
            Backoff due = resend;
            resend = due.next(now);
            if (actions.tryPrepare()) {
                actions.sendHello(stage, sentOnce);
                sentOnce = true;
            } else {
                resend = due;
            }
        }
    }

    public void onHello(LinkMessage.Hello hello, long now) {
        if (stage == FAILED || (stage != READY && !actions.admits(hello)) || !actions.tryPrepare()) {
            return;
        }
        boolean first = stage == OFFERING;
        if (first) {
            actions.connect(hello.address());
            stage = CONNECTED;
        }
        boolean opens = stage == CONNECTED && hello.stage() != OFFERING;
        if (first || hello.stage() != READY) {
            actions.sendHello(opens ? READY : stage, false);
            resend = sentOnce ? resend : resend.next(now);
            sentOnce = true;
        }
        if (opens) {
            actions.open();
            stage = READY;
        }
    }

    /** Goes back to offering, since the two ends are about to try another path. */
    public void restart() {
        stage = isUnderWay() ? OFFERING : stage;
    }

    /** Returns whether the sender of a hello has connected to this end. */
    public static boolean hasConnected(LinkMessage.Hello hello) {
        return hello.stage() != OFFERING;
    }

    /** Stops for good, unless it is ready: the peer has gone, or connecting to it failed. */
    public void fail() {
        stage = stage == READY ? READY : FAILED;
    }

    public boolean isUnderWay() {
        return stage == OFFERING || stage == CONNECTED;
    }

    /** Returns whether the peer may think the path ready, and so may have sent on it. */
    public boolean hasConnected() {
        return stage >= CONNECTED;
    }

    public boolean isReady() {
        return stage == READY;
    }

    @Override
    public String toString() {
        return switch (stage) {
            case OFFERING -> "waiting for the peer's hello";
            case CONNECTED -> "waiting for the peer to connect";
            case READY -> "connected";
            default -> "never connected";
        };
    }
}
