package io.jbtl.integration.cards;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.bench.cards.CardsCheck;
import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.JobResult;
import io.jbtl.integration.harness.UcxVersion;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Two tcp devices between two network namespaces. */
@Tag("slow")
class TwoLinksTest {
    @ParameterizedTest
    @EnumSource
    void putsAndArraysUseBothLinksAndFencesHold(UcxVersion ucx) {
        JobLaunch.onTwoLinks("4gbit", TwoLinks.class, "shares").ucx(ucx).run().assertSuccess();
    }

    @ParameterizedTest
    @CsvSource({"SYSTEM,0,30", "RECENT,30,100"})
    void aLinkThatIsCutLosesAndReordersNothing(UcxVersion ucx, int firstSeed, int endSeed) {
        JobResult result = JobLaunch.onTwoLinks("4gbit", TwoLinks.class, "cuts", "" + firstSeed, "" + endSeed)
                .env("JBTL_MCA_btl_uct_lane_timeout", "80ms")
                .ucx(ucx)
                .run()
                .assertSuccess();
        assertThat(result.lines()).containsExactly(endSeed - firstSeed + " cuts");
        assertThat(result.err()).contains("The other lanes have taken its work");
    }

    @ParameterizedTest
    @EnumSource
    void withTheFirstLinkUnreachableAJobRunsOnTheSecond(UcxVersion ucx) {
        JobResult result = JobLaunch.onTwoLinks("4gbit", TwoLinks.class, "route")
                .env("SETUP", "ip neigh replace 198.51.100.$((2 - JBTL_RANK)) lladdr 02:00:00:00:00:01 dev link1")
                .ucx(ucx)
                .run()
                .assertSuccess();
        assertThat(result.lines()).containsExactly("link2");
    }

    @Test
    void theOwnersCheckReports() {
        assertThat(JobLaunch.onTwoLinks("10gbit", CardsCheck.class, "1")
                        .run()
                        .assertSuccess()
                        .lines())
                .hasSize(2)
                .allMatch(line ->
                        line.matches("16 MiB .*: correct.*over tcp.*link.*1 further lanes opened, 0 replaced.*"));
    }
}
