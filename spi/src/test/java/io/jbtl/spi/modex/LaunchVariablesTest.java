package io.jbtl.spi.modex;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LaunchVariablesTest {
    private static LaunchVariables of(String variables) {
        return new LaunchVariables(Stream.of(variables.split(" ", -1))
                .map(variable -> variable.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            PMI_RANK=0 PMI_SIZE=4                                 | PMI_SIZE=4              | --mpi=pmix
            PMI_PORT=a:1 PMI_ID=0 MPI_LOCALNRANKS=2               | MPI_LOCALNRANKS=2       | jbtl-bootstrap
            PMI_PORT=a:1 PMI_ID=1 MPI_LOCALNRANKS=1               | PMI_ID=1                | jbtl-bootstrap
            SLURM_PROCID=0 SLURM_NTASKS=8 SLURM_STEP_NUM_TASKS=2  | SLURM_STEP_NUM_TASKS=2  | --mpi=pmix
            OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=2   | OMPI_COMM_WORLD_SIZE=2  | jbtl-bootstrap
            PMIX_RANK=0 PMIX_NAMESPACE=a SLURM_STEP_NUM_TASKS=2   | SLURM_STEP_NUM_TASKS=2  | jbtl-bootstrap
            JBTL_RANK=0 JBTL_SIZE=2                               | JBTL_SIZE=2             | JBTL_JOB_DIR
            """)
    void oneOfSeveralRanksIsRefusedUnlessItOptsOut(String variables, String sign, String fix) {
        assertThat(of(variables).isOnItsOwn()).isFalse();
        assertThatThrownBy(of(variables)::refuseIfOneOfMany).hasMessageContainingAll(sign, fix, "JBTL_SIZE=1");
        assertThat(of(variables.replace(" JBTL_SIZE=2", "") + " JBTL_SIZE=1").isOnItsOwn())
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HOME=/",
                "JOB_COMPLETION_INDEX=3",
                "SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_NTASKS=8",
                "SLURM_PROCID=0 SLURM_NTASKS=8 SLURM_STEP_NUM_TASKS=1",
                "PMI_RANK=0 PMI_SIZE=1 SLURM_PROCID=3 SLURM_STEP_NUM_TASKS=4",
                "PMI_SIZE=many"
            })
    void aBatchScriptAndAStepOfOneAreJobsOfOne(String variables) {
        assertThatCode(of(variables)::refuseIfOneOfMany).doesNotThrowAnyException();
    }
}
