package io.jbtl.proxy.command;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import io.jbtl.proxy.receive.ReceiveQueue;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.III_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

/** Commands on their way to a proxy thread, and messages on their way from it. */
public final class HandOverRaces {
    private HandOverRaces() {}

    @JCStressTest
    @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "Withdrawn")
    @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "Started")
    @Outcome(expect = FORBIDDEN, desc = "Caller and transport both own the buffer, or neither")
    @State
    public static class Withdrawal {
        private final ProxyCommand command = new SendCommand(0, new byte[0]);

        @Actor
        public void caller(ZZ_Result r) {
            r.r1 = command.withdraw();
        }

        @Actor
        public void proxy(ZZ_Result r) {
            if (command.beginAttempt()) {
                command.endAttempt(false);
            }
            r.r2 = command.beginAttempt();
            if (r.r2) {
                command.endAttempt(true);
            }
        }
    }

    @JCStressTest
    @Outcome(
            id = {"1, 2, 0", "2, 1, 0", "0, 1, 2", "0, 2, 1"},
            expect = ACCEPTABLE,
            desc = "Each message was read once")
    @Outcome(expect = FORBIDDEN, desc = "Lost or doubled")
    @State
    public static class TwoReaders {
        private final ReceiveQueue<Integer> queue = new ReceiveQueue<>(() -> null);

        public TwoReaders() {
            queue.add(1, 20);
            queue.alarm();
        }

        @Actor
        public void reader(III_Result r) {
            r.r1 = take();
        }

        @Actor
        public void adderAndReader(III_Result r) {
            queue.add(2, 0);
            r.r2 = take();
        }

        @Arbiter
        public void rest(III_Result r) {
            r.r3 = take();
        }

        private int take() {
            try {
                Integer message = queue.take(0);
                return message == null ? 0 : message;
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
