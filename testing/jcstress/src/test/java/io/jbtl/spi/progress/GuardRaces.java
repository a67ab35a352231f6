package io.jbtl.spi.progress;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.FORBIDDEN;

import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.III_Result;

/** The results are each actor's entries, and the increments of a plain field that were lost between them. */
public final class GuardRaces {
    private GuardRaces() {}

    static final class Guarded {
        final ContextGuard guard;
        int count;

        Guarded(boolean biased) {
            guard = new ContextGuard("the context", biased, () -> {});
        }

        void increment() {
            int seen = count;
            Thread.onSpinWait();
            count = seen + 1;
        }

        int enter(int times) {
            int entries = 0;
            for (int i = 0; i < times; i++) {
                try {
                    ContextGuard.Lease lease = guard.enter();
                    increment();
                    lease.exit();
                    entries++;
                } catch (IllegalStateException refused) {
                    // The other actor is inside.
                }
            }
            return entries;
        }
    }

    @JCStressTest
    @Outcome(id = "\\d, \\d, 0", expect = ACCEPTABLE, desc = "One at a time")
    @Outcome(expect = FORBIDDEN, desc = "Both were inside")
    @State
    public static class Biased {
        private final Guarded guarded = new Guarded(true);

        @Actor
        public void holder(III_Result r) {
            r.r1 = guarded.enter(4);
        }

        @Actor
        public void intruder(III_Result r) {
            r.r2 = guarded.enter(1);
        }

        @Arbiter
        public void judge(III_Result r) {
            r.r3 = r.r1 + r.r2 - guarded.count;
        }
    }

    @JCStressTest
    @Outcome(id = "\\d, \\d, 0", expect = ACCEPTABLE, desc = "One at a time")
    @Outcome(expect = FORBIDDEN, desc = "Both were inside")
    @State
    public static class Plain {
        private final Guarded guarded = new Guarded(false);

        @Actor
        public void first(III_Result r) {
            r.r1 = guarded.enter(2);
        }

        @Actor
        public void second(III_Result r) {
            r.r2 = guarded.enter(2);
        }

        @Arbiter
        public void judge(III_Result r) {
            r.r3 = r.r1 + r.r2 - guarded.count;
        }
    }

    @JCStressTest
    @Outcome(id = "4, [01], 0", expect = ACCEPTABLE, desc = "One at a time, and the holder is never refused")
    @Outcome(expect = FORBIDDEN, desc = "Both were inside, or the holder got an error")
    @State
    public static class Borrowed {
        private final Guarded guarded = new Guarded(true);

        @Actor
        public void holder(III_Result r) {
            r.r1 = guarded.enter(4);
        }

        @Actor
        public void service(III_Result r) {
            r.r2 = guarded.guard.tryBorrow(guarded::increment) ? 1 : 0;
        }

        @Arbiter
        public void judge(III_Result r) {
            r.r3 = r.r1 + r.r2 - guarded.count;
        }
    }
}
