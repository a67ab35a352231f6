package io.jbtl.integration.mpijava;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.JobResult;
import io.jbtl.model.RandomProgram;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The mpiJava API against a serial model, in real jobs. */
@Tag("slow")
class MpiJavaModelTest {
    @ParameterizedTest
    @CsvSource({"2, POSIX_RINGS, 1", "5, NIO_SM, 2", "3, TCP, 3"})
    void aRandomProgramAgreesWithTheModel(int ranks, ForcedTransport transport, long seed) {
        check(
                ranks,
                JobLaunch.of(ranks, MpiJavaSkin.class, RandomProgram.seed(seed)).over(transport));
    }

    @ParameterizedTest
    @CsvSource({"4, all, 4", "3, 2, 5"})
    void soDoesOneWhoseRanksShareAJvm(int ranks, String ranksPerJvm, long seed) {
        check(
                ranks,
                JobLaunch.of(ranks, MpiJavaSkin.class, RandomProgram.seed(seed)).sharingJvms(ranksPerJvm));
    }

    private static void check(int ranks, JobLaunch launch) {
        JobResult result = launch.run().assertSuccess();
        assertThat(result.out()).isEqualTo("passed\n".repeat(ranks));
        assertThat(result.err()).isEmpty();
    }

    @Test
    void groupsCommunicatorsTopologiesAndTypesGiveTheStandardsAnswers() {
        assertThat(JobLaunch.of(4, MpiJavaObjectChecks.class)
                        .run()
                        .assertSuccess()
                        .out())
                .isEqualTo("passed\n".repeat(4));
    }
}
