package io.jbtl.mpi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.PeerException;
import io.jbtl.tck.LocalJob;
import io.jbtl.tck.memory.MemoryComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tasks reach these tests' static fields, since the ranks are threads. */
@Timeout(60)
class MpiExecutorTest {
    private static final Semaphore GATE = new Semaphore(0);
    private static final AtomicReference<MemoryComponent> NETWORK = new AtomicReference<>();
    private static final ThreadLocal<Integer> RANK = new ThreadLocal<>();

    private interface Master {
        void run(MpiExecutor pool) throws Exception;
    }

    private static void withPool(int ranks, Master master) {
        Jobs.run(Jobs.plain(ranks), Threading.MULTIPLE, mpi -> {
            try (MpiExecutor pool = MpiExecutor.open(mpi.world())) {
                if (pool != null) {
                    master.run(pool);
                }
            }
            mpi.world().barrier();
        });
    }

    private static final class Opaque extends RuntimeException {
        @SuppressWarnings("UnusedVariable")
        final Object unserialisable = new Object();
    }

    private static int explode(boolean opaque) {
        throw opaque ? new IllegalStateException("a bug", new Opaque()) : new ArithmeticException("a bug");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void tasksOfEveryFormGiveTheirResultsOrTheirStacks(int ranks) {
        withPool(ranks, pool -> {
            List<MpiExecutor.Task<Integer>> squares = new ArrayList<>();
            for (int i = 0; i < 50; i++) {
                int n = i;
                squares.add(() -> n * n);
            }
            assertThat(pool.invokeAll(squares).stream()
                            .mapToInt(Future::resultNow)
                            .sum())
                    .isEqualTo(40_425);
            assertThat(pool.invokeAny(squares.subList(7, 8))).isEqualTo(49);
            assertThat(pool.submit(() -> Thread.currentThread().interrupt()).get())
                    .isNull();
            assertThat(pool.submit(() -> Thread.interrupted()).get()).isFalse();
            assertThat(pool.submit(() -> new Error("returned")).get()).hasMessage("returned");
            for (boolean opaque : List.of(false, true)) {
                assertThatThrownBy(pool.submit(() -> explode(opaque))::get)
                        .hasMessageContaining("a bug")
                        .hasStackTraceContaining(opaque ? "Opaque" : "Arithmetic")
                        .cause()
                        .satisfies(cause -> assertThat(cause.getStackTrace()[0].getMethodName())
                                .isEqualTo("explode"));
            }
            assertThatThrownBy(pool.submit(() -> new Object())::get)
                    .hasMessageContaining("java.lang.Object cannot be serialised");
            assertThatThrownBy(() -> pool.submit((Callable<Integer>) () -> 1))
                    .isInstanceOf(RejectedExecutionException.class)
                    .hasMessageContaining("MpiExecutor.Task");
        });
    }

    @Test
    void aBusyWorkerHoldsNoOtherTaskUpEvenWhenItsOwnIsCancelled() {
        withPool(3, pool -> {
            Future<Boolean> slow = pool.submit(() -> {
                GATE.acquire();
                return true;
            });
            for (int i = 0; i < 20; i++) {
                assertThat(pool.submit(() -> 1).get()).isOne();
            }
            assertThat(slow.cancel(true)).isTrue();
            GATE.release();
            for (int i = 0; i < 20; i++) {
                assertThat(pool.submit(() -> 2).get()).isEqualTo(2);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aDeadWorkersTaskFailsOrRunsElsewhere(int retries) {
        NETWORK.set(new MemoryComponent());
        LocalJob.of(3)
                .component(NETWORK.get())
                .set("btl_base_close_timeout", "50ms")
                .run(btl -> {
                    RANK.set(btl.rank());
                    try (btl;
                            Mpi mpi = Mpi.open(btl, Threading.MULTIPLE);
                            MpiExecutor pool = MpiExecutor.open(mpi.world(), retries)) {
                        if (pool != null) {
                            Future<Integer> fatal = pool.submit(() -> {
                                if (RANK.get() == 1) {
                                    NETWORK.get().kill(1);
                                }
                                return RANK.get();
                            });
                            if (retries == 0) {
                                assertThatThrownBy(fatal::get).hasCauseInstanceOf(PeerException.class);
                            } else {
                                assertThat(fatal.get()).isEqualTo(2);
                            }
                            assertThat(pool.submit(() -> RANK.get()).get()).isEqualTo(2);
                        }
                    } catch (BtlException e) {
                        if (btl.rank() != 1) {
                            throw e;
                        }
                    }
                });
    }
}
