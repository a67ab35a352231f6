package io.jbtl.conn;

import java.util.List;

/**
 * Wires up one link, as a pure function from a state and an event to a state and effects. Both ends run the same one,
 * so it does not matter which starts, or whether both do.
 *
 * <p>Each end sends a hello with its addresses and its stage, connects on the other's hello, and is ready once both
 * have connected. A hello is resent until then, and every hello from an end that is not ready gets an answer, so loss,
 * duplicates and reordering do no harm. Immutable.
 */
public sealed interface Handshake {
    /** How far an end has come. */
    enum Stage {
        OFFERING(0),
        CONNECTED(1),
        READY(2);

        private final int code;

        Stage(int code) {
            this.code = code;
        }

        int code() {
            return code;
        }

        static Stage of(int code) {
            return code == OFFERING.code ? OFFERING : code == CONNECTED.code ? CONNECTED : READY;
        }
    }

    /** No hello has come. */
    record Offering(Backoff resend) implements Handshake {}

    /** This end has connected, and does not know that the other has. */
    record Connected(Backoff resend) implements Handshake {}

    /** Both ends have connected, and data may flow. */
    record Ready() implements Handshake {}

    /** The peer went before the link was ready. */
    record Failed() implements Handshake {}

    /** What can happen. */
    sealed interface Event {}

    /** The peer's hello came. */
    record Heard(Stage stage) implements Event {}

    /** Time passed. */
    record Tick(long now) implements Event {}

    /** The peer died, closed or stayed silent, or connecting to it failed. */
    record Lost() implements Event {}

    /** What the caller must do, in order. */
    enum Effect {
        /** Connect to the addresses in the hello that was just heard. */
        CONNECT,
        /** Send a hello with the new state's stage. */
        SEND_HELLO,
        /** Let data flow. */
        OPEN
    }

    /** The result of an event. */
    record Step(Handshake next, List<Effect> effects) {
        private Step(Handshake next, Effect... effects) {
            this(next, List.of(effects));
        }
    }

    /** Returns the state of a new link, whose first tick sends a hello. */
    static Handshake start(long now, long retryNanos) {
        return new Offering(new Backoff(now, Math.max(1, retryNanos / 2)));
    }

    /** Returns what a hello from this state says. */
    default Stage stage() {
        return switch (this) {
            case Offering _, Failed _ -> Stage.OFFERING;
            case Connected _ -> Stage.CONNECTED;
            case Ready _ -> Stage.READY;
        };
    }

    default Step on(Event event) {
        return switch (event) {
            case Heard(Stage theirs) -> heard(theirs);
            case Tick(long now) -> tick(now);
            case Lost _ -> new Step(this instanceof Ready ? this : new Failed());
        };
    }

    private Step heard(Stage theirs) {
        return switch (this) {
            case Offering(Backoff resend)
            when theirs == Stage.OFFERING -> new Step(new Connected(resend), Effect.CONNECT, Effect.SEND_HELLO);
            case Offering _ -> new Step(new Ready(), Effect.CONNECT, Effect.SEND_HELLO, Effect.OPEN);
            case Connected _ when theirs == Stage.OFFERING -> new Step(this, Effect.SEND_HELLO);
            case Connected _ when theirs == Stage.CONNECTED -> new Step(new Ready(), Effect.SEND_HELLO, Effect.OPEN);
            case Connected _ -> new Step(new Ready(), Effect.OPEN);
            case Ready _ when theirs != Stage.READY -> new Step(this, Effect.SEND_HELLO);
            case Ready _, Failed _ -> new Step(this);
        };
    }

    private Step tick(long now) {
        return switch (this) {
            case Offering(Backoff resend)
            when resend.isDue(now) -> new Step(new Offering(resend.next(now)), Effect.SEND_HELLO);
            case Connected(Backoff resend)
            when resend.isDue(now) -> new Step(new Connected(resend.next(now)), Effect.SEND_HELLO);
            default -> new Step(this);
        };
    }
}
