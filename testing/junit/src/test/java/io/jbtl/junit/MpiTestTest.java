package io.jbtl.junit;

import static io.jbtl.junit.MpiTest.Place.CONTAINERS;
import static io.jbtl.junit.MpiTest.Place.PROCESSES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import io.jbtl.mpi.Span;
import io.jbtl.mpi.Team;
import java.util.stream.Stream;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;

class MpiTestTest {
    /** JUnit runs these only when a test below asks. */
    @SuppressWarnings("JUnit4TestNotRun")
    static final class Samples {
        private static int starts;

        @BeforeEach
        void countStarts() {
            starts++;
        }

        @AfterEach
        void haveOwnStatics() {
            assertThat(starts).isOne();
        }

        @MpiTest(ranks = 4)
        void skin() throws MPIException {
            MPI.Init(new String[0]);
            int[] sum = {MPI.COMM_WORLD.getRank()};
            MPI.COMM_WORLD.allReduce(sum, 1, MPI.INT, MPI.SUM);
            assertThat(sum).containsExactly(6);
            MPI.Finalize();
        }

        @MpiTest(ranks = 4, in = PROCESSES)
        void skinApart() throws MPIException {
            skin();
        }

        @MpiTest(ranks = 4, in = CONTAINERS, params = "btl_uct_memory_domains = sysv")
        void containers(Team world) {
            world.barrier();
            assertThat(world.route(world.rank() ^ 1).domain()).isEqualTo("sysv");
            assertThat(world.route(world.rank() ^ 2).domain()).isEqualTo("nio_tcp");
        }

        @MpiTest(ranks = 3)
        void fails(Team world) {
            assertNotEquals(1, world.rank());
            world.recv(Span.empty(), 2 - world.rank(), 0);
        }

        @MpiTest(ranks = 3, in = PROCESSES)
        void failsApart(Team world) {
            fails(world);
        }

        @MpiTest(timeoutSeconds = 10)
        void hangs(Team world) {
            world.recv(Span.empty(), 1 - world.rank(), 7);
        }

        @MpiTest(timeoutSeconds = 20, in = PROCESSES)
        void hangsApart(Team world) {
            hangs(world);
        }

        @MpiTest
        void aborts() throws MPIException {
            MPI.Init(new String[0]);
            if (MPI.COMM_WORLD.getRank() == 1) {
                MPI.COMM_WORLD.abort(5);
            }
            MPI.COMM_WORLD.barrier();
        }

        @MpiTest
        void skips() {
            assumeTrue(false);
        }
    }

    private static TestExecutionResult run(String name) {
        return EngineTestKit.engine("junit-jupiter")
                .selectors(selectMethod(
                        Samples.class,
                        Stream.of(Samples.class.getDeclaredMethods())
                                .filter(method -> method.getName().equals(name))
                                .findFirst()
                                .orElseThrow()))
                .execute()
                .testEvents()
                .finished()
                .list()
                .getFirst()
                .getRequiredPayload(TestExecutionResult.class);
    }

    private static Throwable failureOf(String name) {
        return run(name).getThrowable().orElseThrow();
    }

    @ParameterizedTest
    @ValueSource(strings = {"skin", "skinApart", "containers"})
    @Tag("slow")
    void aTestPassesInEachPlace(String name) throws Throwable {
        Throwable failure = run(name).getThrowable().orElse(null);
        if (failure != null) {
            throw failure;
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"fails", "failsApart"})
    @Tag("slow")
    void aFailureHasItsRankAndItsOwnStack(String name) {
        Throwable failure = failureOf(name);
        assertThat(failure).isInstanceOf(AssertionError.class).hasMessageStartingWith("rank 1 failed");
        assertThat(failure.getCause().getStackTrace())
                .anyMatch(frame -> frame.getMethodName().equals("fails"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"hangs", "hangsApart"})
    @Tag("slow")
    void aHangSaysWhatEachRankWaitsFor(String name) {
        assertThat(failureOf(name))
                .hasMessageContainingAll("timeout", "ranks 0-1: in recv", "MpiTestTest.java", "from rank 0 with tag 7");
    }

    @Test
    void anAbortEndsOnlyTheTestAndAnAssumptionSkipsIt() {
        assertThat(failureOf("aborts")).hasMessageContainingAll("rank 1 failed", "status 5");
        assertThat(run("skips").getStatus()).isEqualTo(TestExecutionResult.Status.ABORTED);
    }
}
