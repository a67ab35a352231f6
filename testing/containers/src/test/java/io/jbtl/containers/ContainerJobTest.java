package io.jbtl.containers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.params.ParamException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.testcontainers.DockerClientFactory;

/** The fixture itself, with ranks that use no transport. */
class ContainerJobTest {
    private static final String AWKWARD = "two words; $HOME 'é'";

    static final class Probe {
        public static void main(String[] arguments) throws Exception {
            String rank = System.getenv("JBTL_RANK");
            for (String namespace : List.of("net", "ipc", "pid")) {
                System.out.println(Files.readSymbolicLink(Path.of("/proc/self/ns", namespace)));
            }
            System.err.print(rank + " of " + System.getenv("JBTL_NODES") + " " + arguments[0]);
            System.out.println("up");
            if (System.getenv("STAY") != null) {
                Thread.sleep(Duration.ofMinutes(5));
            }
            System.exit(Integer.getInteger("status", 0));
        }
    }

    @Test
    @Tag("slow")
    void gathersEachRanksOutputAndStatusAndLeavesNothing() {
        ContainerJob description = ContainerJob.of(Probe.class, AWKWARD)
                .ranks(3)
                .nodes(2)
                .rank(1, rank -> rank.jvmOption("-Dstatus=3"))
                .rank(2, rank -> rank.env("STAY", "yes"));
        try (RunningJob job = description.start()) {
            RankResult first = job.awaitExit(0);
            RankResult second = job.awaitExit(1);
            assertThat(first.status()).isZero();
            assertThat(first.err()).isEqualTo("0 of 0,0,1 " + AWKWARD);
            assertThat(second.status()).isEqualTo(3);
            assertThat(second.out()).as("the namespaces of one node").isEqualTo(first.out());

            job.awaitOutput(2, "up");
            assertThatThrownBy(job::awaitSuccess)
                    .isInstanceOf(AssertionError.class)
                    .hasMessageStartingWith("rank 1 exited with status 3")
                    .hasMessageContainingAll("rank 2 is running", "1 of 0,0,1");
            assertThatThrownBy(() -> job.awaitOutput(0, "never")).hasMessageStartingWith("rank 0 ended without");

            job.kill(2);
            RankResult killed = job.awaitExit(2);
            assertThat(killed.status()).isEqualTo(137);
            assertThat(killed.out().lines().limit(3))
                    .hasSize(3)
                    .doesNotContainAnyElementsOf(first.out().lines().toList());
        }
        assertNothingIsLeft();
    }

    @Test
    @Tag("slow")
    void aWaitEndsAtTheTimeoutAndAPausedRankIsRemoved() {
        ContainerJob description = ContainerJob.of(Probe.class, "").ranks(1).everyRank(rank -> rank.env("STAY", "yes"));
        try (RunningJob job = description.timeout(Duration.ofMillis(100)).start()) {
            job.pause(0);
            assertThatThrownBy(() -> job.awaitExit(0))
                    .hasMessageStartingWith("waited 100 ms for rank 0 to end\nrank 0 is paused");
        }
        assertThatThrownBy(description.everyRank(rank -> rank.tune(Path.of("absent.conf")))::start)
                .isInstanceOf(ParamException.class)
                .hasMessageContaining("absent.conf");
        assertNothingIsLeft();
    }

    @Test
    void anImpossibleLayoutIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ContainerJob.of(Probe.class).ranks(2).nodes(3).start())
                .withMessage("the number of nodes must be from 1 to 2, but is 3");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ContainerJob.of(Probe.class).rank(2, _ -> {}).start())
                .withMessageContaining("a rank that is set up");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ContainerJob.of(Probe.class).sideNetwork(1).start())
                .withMessageContaining("side network");
    }

    private static void assertNothingIsLeft() {
        var docker = DockerClientFactory.instance().client();
        String session = DockerClientFactory.TESTCONTAINERS_SESSION_ID_LABEL + "=" + DockerClientFactory.SESSION_ID;
        assertThat(docker.listContainersCmd()
                        .withShowAll(true)
                        .withLabelFilter(List.of(session))
                        .exec())
                .isEmpty();
        assertThat(docker.listNetworksCmd()
                        .withFilter("label", List.of(session))
                        .exec())
                .isEmpty();
    }
}
