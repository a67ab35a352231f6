package io.jbtl.proxy.command;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;
import org.openjdk.jcstress.infra.results.I_Result;
import org.openjdk.jcstress.infra.results.ZZ_Result;

public final class RingRaces {
    private RingRaces() {}

    private static boolean offer(CommandRing<Integer> ring, int digit) {
        try {
            return ring.reserve(0) && ring.put(digit);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Appends what the ring holds to {@code digits}. */
    private static int drain(CommandRing<Integer> ring, int digits) {
        for (Integer digit; (digit = ring.peek()) != null; ring.remove()) {
            digits = digits * 10 + digit;
        }
        ring.giveRoom();
        return digits;
    }

    @JCStressTest
    @Outcome(
            id = {"123", "132", "312"},
            expect = ACCEPTABLE,
            desc = "All there, each writer's in order")
    @Outcome(expect = FORBIDDEN, desc = "Lost or reordered")
    @State
    public static class TwoWriters {
        private final CommandRing<Integer> ring = new CommandRing<>(3);

        @Actor
        public void first() {
            offer(ring, 1);
            offer(ring, 2);
        }

        @Actor
        public void second() {
            offer(ring, 3);
        }

        @Arbiter
        public void read(I_Result r) {
            r.r1 = drain(ring, 0);
        }
    }

    @JCStressTest
    @Outcome(id = "0, 1", expect = ACCEPTABLE, desc = "Still full")
    @Outcome(id = "1, 12", expect = ACCEPTABLE, desc = "The slot was reused")
    @Outcome(expect = FORBIDDEN, desc = "Overwritten or lost")
    @State
    public static class SlotReuse {
        private final CommandRing<Integer> ring = new CommandRing<>(1);
        private int digits;

        public SlotReuse() {
            offer(ring, 1);
        }

        @Actor
        public void writer(II_Result r) {
            r.r1 = offer(ring, 2) ? 1 : 0;
        }

        @Actor
        public void reader() {
            digits = drain(ring, 0);
        }

        @Arbiter
        public void rest(II_Result r) {
            r.r2 = drain(ring, digits);
        }
    }

    @JCStressTest
    @Outcome(id = "true, false", expect = ACCEPTABLE, desc = "The writer fetches the reader")
    @Outcome(id = "false, true", expect = ACCEPTABLE, desc = "The reader stays")
    @Outcome(expect = FORBIDDEN, desc = "No reader, or two")
    @State
    public static class Bell {
        private final CommandRing<Integer> ring = new CommandRing<>(1);

        public Bell() {
            ring.signal();
        }

        @Actor
        public void writer(ZZ_Result r) {
            r.r1 = offer(ring, 1) && ring.signal();
        }

        @Actor
        public void reader(ZZ_Result r) {
            r.r2 = !ring.tryDeactivate();
        }
    }

    @JCStressTest
    @Outcome(
            id = {"0, 0", "1, 1"},
            expect = ACCEPTABLE,
            desc = "Closing counts what was accepted")
    @Outcome(expect = FORBIDDEN, desc = "Closing would miss a command, or wait for none")
    @State
    public static class Seal {
        private final CommandRing<Integer> ring = new CommandRing<>(1);

        @Actor
        public void writer(II_Result r) {
            r.r1 = offer(ring, 1) ? 1 : 0;
        }

        @Actor
        public void closer(II_Result r) {
            r.r2 = (int) ring.seal();
        }
    }
}
