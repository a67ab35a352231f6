import static org.junit.jupiter.api.Assertions.assertLinesMatch;

import io.jbtl.containers.ContainerJob;
import io.jbtl.containers.RankResult;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs TinyMpi's ring on two nodes: ranks 0 and 1 share one, and ranks 2 and 3 the other. */
@Tag("slow")
class TinyMpiContainerTest {
    @Test
    void ringUsesSharedMemoryWithinANodeAndTcpBetweenNodes() {
        List<RankResult> ranks =
                ContainerJob.of(TinyMpi.class).ranks(4).nodes(2).run();

        // A job that fell back to tcp everywhere would still exit with 0.
        assertLinesMatch(
                List.of(
                        "rank 0: the ring is right, and reached rank 1 over (posix|sysv)",
                        "rank 1: the ring is right, and reached rank 2 over tcp",
                        "rank 2: the ring is right, and reached rank 3 over (posix|sysv)",
                        "rank 3: the ring is right, and reached rank 0 over tcp"),
                ranks.stream().map(rank -> rank.out().strip()).toList());
    }
}
