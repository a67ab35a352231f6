package io.jbtl.btl.uct;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** When the service thread steps in for a context. */
class MailboxTest {
    private static final long TICK_NANOS = 2_000_000;

    private static final class Application implements Mailbox.Owner {
        int round;
        int held;
        int helped;

        @Override
        public int round() {
            return round;
        }

        @Override
        public int heldMessages() {
            return held;
        }

        @Override
        public void wakeUp() {}

        @Override
        public void help() {
            helped++;
        }
    }

    private static int helpsInSixtyTicks(int roundsPerTick, int heldPerTick) {
        Application application = new Application();
        Mailbox mailbox = new Mailbox(() -> {});
        mailbox.setOwner(application);
        mailbox.setUnfinished(true);
        long start = System.nanoTime();
        for (int tick = 0; tick < 60; tick++) {
            application.round += roundsPerTick;
            application.held += heldPerTick;
            var _ = mailbox.tick(start + tick * TICK_NANOS);
        }
        return application.helped;
    }

    @Test
    void oneThatMakesProgressIsLeftAlone() {
        assertThat(helpsInSixtyTicks(1, 1)).isZero();
    }

    @Test
    void oneThatComputesIsHelpedAtEveryTick() {
        assertThat(helpsInSixtyTicks(0, 0)).isEqualTo(60);
    }

    @Test
    void oneThatOnlySendsIsHelpedNowAndThen() {
        assertThat(helpsInSixtyTicks(0, 1)).isEqualTo(10);
    }
}
