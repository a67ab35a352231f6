package io.jbtl.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLongArray;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** MPI's locks, in shared memory and by messages. */
class WindowLocksTest {
    private static final long PATIENCE_NANOS = 30_000_000_000L;

    /** Two readers hand the lock on so that one always holds it, unless a writer's turn stops the second from getting it. */
    @ParameterizedTest
    @ValueSource(strings = {"mapped", "created"})
    void readersThatOverlapDoNotStarveAWriter(String kind) {
        Jobs.run(WindowModelTest.job(kind, 3), Threading.MULTIPLE, mpi -> {
            int me = mpi.world().rank();
            long[] flag = {me == 2 ? 1 : 0};
            try (Window window = WindowModelTest.window(mpi.world(), kind, 8)) {
                Thread.sleep(me == 2 ? 100 : 15 * me);
                long start = System.nanoTime();
                while (flag[0] == 0) {
                    assertThat(System.nanoTime() - start).isLessThan(PATIENCE_NANOS);
                    window.lock(0, false);
                    window.get(Span.of(flag), 0, 0, 1, Datatype.LONG);
                    Thread.sleep(30);
                    window.unlock(0);
                }
                if (me == 2) {
                    window.lock(0, true);
                    window.put(Span.of(flag), 0, 0, 1, Datatype.LONG);
                    window.unlock(0);
                }
            }
        });
    }

    /** Ranks 0 and 1 each hold their own lock, for which a writer waits, and then ask for each other's. */
    @ParameterizedTest
    @ValueSource(strings = {"mapped", "created"})
    void lockAllDoesNotDeadlockBehindWriters(String kind) {
        Jobs.run(WindowModelTest.job(kind, 4), Threading.MULTIPLE, mpi -> {
            Team world = mpi.world();
            int me = world.rank();
            Span one = Span.of(new long[] {1});
            try (Window window = WindowModelTest.window(world, kind, 8)) {
                if (me < 2) {
                    window.lockAll();
                    world.barrier();
                    Thread.sleep(100);
                    window.accumulate(one, 1 - me, 0, 1, Datatype.LONG, Op.SUM);
                    window.unlockAll();
                } else {
                    world.barrier();
                    window.lock(me - 2, true);
                    window.accumulate(one, me - 2, 0, 1, Datatype.LONG, Op.SUM);
                    window.unlock(me - 2);
                }
                window.fence(false);
                assertThat(window.memory().get(ValueLayout.JAVA_LONG, 0)).isEqualTo(me < 2 ? 2 : 0);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"mapped", "created"})
    void threadsLockDifferentTargetsAtOnce(String kind) {
        // On a crowded machine each hand-over of a fair lock may take a turn of the scheduler, so time bounds the loop
        // too.
        long end = System.nanoTime() + 2_000_000_000L;
        var increments = new AtomicLongArray(2);
        Jobs.run(WindowModelTest.job(kind, 2), Threading.MULTIPLE, mpi -> {
            try (Window window = WindowModelTest.window(mpi.world(), kind, 8);
                    var threads = Executors.newFixedThreadPool(2)) {
                List<Future<?>> both = new ArrayList<>();
                for (int target : new int[] {0, 1}) {
                    both.add(threads.submit(() -> {
                        long[] count = {0};
                        for (int i = 0; i < 100_000 && (i < 100 || System.nanoTime() < end); i++) {
                            window.lock(target, true);
                            window.get(Span.of(count), target, 0, 1, Datatype.LONG);
                            window.flush(target);
                            count[0]++;
                            window.put(Span.of(count), target, 0, 1, Datatype.LONG);
                            window.unlock(target);
                            increments.incrementAndGet(target);
                        }
                    }));
                }
                for (Future<?> thread : both) {
                    thread.get();
                }
                window.fence(false);
                assertThat(window.memory().get(ValueLayout.JAVA_LONG, 0))
                        .isEqualTo(increments.get(mpi.world().rank()));
            }
        });
    }
}
