package io.jbtl.spi.progress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.jbtl.spi.provider.BtlModule;
import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.Peer;
import io.jbtl.spi.provider.Worker;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** One thread publishes work and wakes; the other looks for work and sleeps. The results: it slept, it was woken. */
public final class SleepRaces {
    private SleepRaces() {}

    /** Sleeps until the waker has finished, so that a wake-up that has not come by then is lost. */
    static final class SleepingWorker implements Worker {
        final IdleStrategy idle = new IdleStrategy(Duration.ZERO);
        private final AtomicBoolean work = new AtomicBoolean();
        private volatile boolean finished;
        private volatile boolean woken;
        private boolean slept;

        SleepingWorker() {
            idle.sleepOn(new Worker[] {this});
        }

        void publish() {
            work.setRelease(true);
            idle.wakeUp();
            finished = true;
        }

        void await(ZZ_Result r) {
            while (!slept && !work.getAcquire()) {
                idle.spinning = false;
                idle.idle(0);
            }
            r.r1 = slept;
            r.r2 = slept && woken;
        }

        @Override
        @SuppressWarnings("ThreadPriorityCheck") // Only the speed of the race depends on the yield.
        public void sleep(long nanos) {
            slept = true;
            while (!finished) {
                Thread.yield();
            }
        }

        @Override
        public void wakeUp() {
            woken = true;
        }

        @Override
        public Link connect(BtlModule module, Peer peer) {
            throw new UnsupportedOperationException();
        }

        @Override
        public int progress() {
            return 0;
        }

        @Override
        public void beginClose() {}

        @Override
        public List<String> undelivered() {
            return List.of();
        }

        @Override
        public void close() {}
    }

    @JCStressTest
    @Outcome(id = "false, false", expect = ACCEPTABLE, desc = "Saw the work")
    @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Was woken")
    @Outcome(expect = FORBIDDEN, desc = "The wake-up was lost")
    @State
    public static class FirstWakeUp {
        private final SleepingWorker sleeper = new SleepingWorker();

        @Actor
        public void waker() {
            sleeper.publish();
        }

        @Actor
        public void waiter(ZZ_Result r) {
            sleeper.await(r);
        }
    }

    @JCStressTest
    @Outcome(id = "false, false", expect = ACCEPTABLE, desc = "Saw the work")
    @Outcome(id = "true, true", expect = ACCEPTABLE, desc = "Was woken")
    @Outcome(expect = FORBIDDEN, desc = "The waker relied on a wake-up that had been used")
    @State
    public static class WakeUpPending {
        private final SleepingWorker sleeper = new SleepingWorker();

        public WakeUpPending() {
            sleeper.idle.wakeUp();
        }

        @Actor
        public void waker() {
            sleeper.publish();
        }

        @Actor
        public void waiter(ZZ_Result r) {
            sleeper.await(r);
        }
    }
}
