package io.jbtl.conn;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.spi.provider.Job;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** When the service thread steps in for a context. */
class ContextMailboxTest {
    private static final long TICK_NANOS = 2_000_000;

    private static final class Application implements ContextMailbox.Owner {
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
        ContextMailbox mailbox = new ContextMailbox(new ServiceThread(
                        new Job("job", 0, 1, 1, true, 0),
                        0,
                        new MemoryTransport(0, Map.of()),
                        ControlPlaneTest.TIMEOUTS)
                .joinFirst());
        mailbox.setOwner(application);
        mailbox.endAttending(true);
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
