package io.jbtl.spi.progress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.progress.ContextGuard.Lease;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("ThreadPriorityCheck") // A yield lets the rival run where the two share a core.
class ContextGuardTest {
    private static final int PLAIN = -1;

    private ContextGuard guard = newGuard();

    /** Plain, so that an update is lost if two threads are ever inside at once. */
    private long count;

    private static ContextGuard newGuard() {
        return new ContextGuard("the context", true, () -> {});
    }

    private static <T> FutureTask<T> start(Callable<T> task) {
        FutureTask<T> future = new FutureTask<>(task);
        Thread.ofPlatform().daemon().start(future);
        return future;
    }

    private static <T> T elsewhere(Callable<T> task) throws Exception {
        return start(task).get(30, TimeUnit.SECONDS);
    }

    private boolean visit(ContextGuard visited) {
        Lease lease;
        try {
            lease = visited.enter();
        } catch (IllegalStateException e) {
            assertThat(e).hasMessageContaining("two threads are in the context");
            return false;
        }
        count++;
        lease.exit();
        return true;
    }

    /** After many hand-overs the guard becomes plain. With {@link #PLAIN} it is so from the start. */
    private void handOver(int times) throws Exception {
        if (times == PLAIN) {
            guard = new ContextGuard("the context", false, () -> {});
        }
        for (int i = 0; i < times; i++) {
            assertThat(elsewhere(() -> visit(guard))).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {PLAIN, 0, 1, 40})
    void aSecondThreadIsRefusedUntilTheFirstHasLeft(int handOvers) throws Exception {
        handOver(handOvers);
        Lease outer = guard.enter();
        assertThat(outer.depth).isEqualTo(1);
        Lease inner = guard.enter();
        assertThat(inner.depth).isEqualTo(2);
        inner.exit();
        assertThat(elsewhere(() -> visit(guard))).isFalse();
        assertThat(elsewhere(() -> guard.tryBorrow(() -> {}))).isFalse();
        outer.exit();
        assertThat(elsewhere(() -> guard.tryBorrow(() -> {}))).isTrue();
        assertThat(elsewhere(() -> visit(guard))).isTrue();
        assertThat(visit(guard)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {PLAIN, 0, 40})
    void aClosedGuardLetsNobodyIn(int handOvers) throws Exception {
        handOver(handOvers);
        Lease lease = guard.enter();
        guard.close();
        lease.exit();
        assertThatThrownBy(guard::enter).hasMessageContaining("is closed");
        assertThat(guard.tryBorrow(() -> {})).isFalse();
    }

    @Test
    void threadsThatLetGoKeepTheGuardBiased() throws Exception {
        for (int turn = 0; turn < 40; turn++) {
            assertThat(elsewhere(() -> {
                        boolean entered = visit(guard);
                        guard.letGo();
                        return entered;
                    }))
                    .isTrue();
        }
        Lease lease = guard.enter();
        guard.letGo();
        assertThat(elsewhere(() -> visit(guard)))
                .as("letting go from inside does nothing")
                .isFalse();
        lease.exit();
        assertThat(lease.isMine())
                .as("a plain guard has no holder between calls")
                .isTrue();
    }

    @Test
    void racingThreadsAreNeverInsideTogether() throws Exception {
        // A guard is biased only while it is young, so the race moves from one to the next.
        List<ContextGuard> guards = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            guards.add(newGuard());
        }
        long entered = 0;
        for (ContextGuard raced : guards) {
            AtomicBoolean over = new AtomicBoolean();
            FutureTask<Long> rival = start(() -> {
                long visits = 0;
                while (!over.get()) {
                    visits += visit(raced) ? 1 : 0;
                }
                return visits;
            });
            for (int i = 0; i < 100; i++) {
                entered += visit(raced) ? 1 : 0;
                Thread.yield();
            }
            over.set(true);
            entered += rival.get(30, TimeUnit.SECONDS);
        }
        assertThat(count).isPositive().isEqualTo(entered);
    }

    @ParameterizedTest
    @ValueSource(ints = {PLAIN, 0, 40})
    void aBorrowerExcludesTheHolderAndNeverFailsIt(int handOvers) throws Exception {
        handOver(handOvers);
        count = 0;
        FutureTask<Integer> borrower = start(() -> {
            int borrowed = 0;
            while (borrowed < 500) {
                borrowed += guard.tryBorrow(() -> count++) ? 1 : 0;
            }
            return borrowed;
        });
        long visits = 0;
        for (long start = System.nanoTime(); !borrower.isDone() && System.nanoTime() - start < 30e9; visits++) {
            assertThat(visit(guard)).isTrue();
        }
        assertThat(borrower.get(1, TimeUnit.SECONDS) + visits).isEqualTo(count);
    }
}
