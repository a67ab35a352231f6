package io.jbtl.uct;

import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Shares the few initiators of a dc iface among its endpoints. UCT lets a busy endpoint keep its initiator unless another
 * waits in UCT's pending queues, which this binding does not use. So an endpoint that has been refused for a while gets a
 * turn: the others are refused until it has sent, and meanwhile their initiators drain and come free.
 */
final class InitiatorTurns {
    static final long PATIENCE_NANOS = 200_000;
    static final long TURN_NANOS = 1_000_000;
    private static final long MOST_PATIENCE_NANOS = 100_000_000;

    private final LongSupplier clock;
    private @Nullable Waiter holder;
    private long turnEnds;

    InitiatorTurns(LongSupplier clock) {
        this.clock = clock;
    }

    /** One endpoint's part. */
    @SuppressWarnings("ReferenceEquality") // A waiter is its identity.
    final class Waiter {
        private boolean waiting;
        private long since;
        private long patience = PATIENCE_NANOS;

        /** Returns whether another endpoint has its turn. */
        boolean mustYield() {
            Waiter other = holder;
            if (other == null) {
                return false;
            }
            long now = clock.getAsLong();
            if (now - turnEnds < 0) {
                return other != this;
            }
            // A whole turn did not help, so it lacks something else, such as its peer's credit. It may ask less often.
            other.patience = Math.min(4 * other.patience, MOST_PATIENCE_NANOS);
            other.since = now;
            holder = null;
            return false;
        }

        /** Notes whether UCT had the resources for an operation. */
        void note(boolean served) {
            if (served) {
                waiting = false;
                patience = PATIENCE_NANOS;
                holder = holder == this ? null : holder;
                return;
            }
            long now = clock.getAsLong();
            if (!waiting) {
                waiting = true;
                since = now;
            } else if (holder == null && now - since > patience) {
                holder = this;
                turnEnds = now + TURN_NANOS;
            }
        }
    }
}
