package io.jbtl.uct;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class InitiatorTurnsTest {
    private static final long STEP = 1000;

    private long now;
    private final InitiatorTurns turns = new InitiatorTurns(() -> now);

    /** One initiator, as in UCT: whoever has it keeps it until it has sent nothing for a round trip. */
    @Test
    void anEndpointThatKeepsItsInitiatorBusyCannotStarveAnother() {
        List<InitiatorTurns.Waiter> waiters = List.of(turns.new Waiter(), turns.new Waiter(), turns.new Waiter());
        long[] lastSent = new long[waiters.size()];
        int owner = 0;
        for (; now < 100_000_000; now += STEP) {
            for (int i = 0; i < waiters.size(); i++) {
                if (!waiters.get(i).mustYield()) {
                    owner = now - lastSent[owner] > 5 * STEP ? i : owner;
                    lastSent[i] = owner == i ? now : lastSent[i];
                    waiters.get(i).note(owner == i);
                }
                assertThat(now - lastSent[i]).isLessThan(10 * InitiatorTurns.PATIENCE_NANOS);
            }
        }
    }

    @Test
    void anEndpointThatNoTurnHelpsCostsTheOthersLittle() {
        InitiatorTurns.Waiter stuck = turns.new Waiter();
        InitiatorTurns.Waiter busy = turns.new Waiter();
        long lost = 0;
        for (; now < 1_000_000_000; now += STEP) {
            if (!stuck.mustYield()) {
                stuck.note(false);
            }
            lost += busy.mustYield() ? STEP : 0;
        }
        assertThat(lost).isPositive().isLessThan(now / 50);
    }
}
