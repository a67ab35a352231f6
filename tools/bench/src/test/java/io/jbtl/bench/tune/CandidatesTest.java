package io.jbtl.bench.tune;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.mpi.internal.CollectiveParams;
import io.jbtl.params.Setting;
import java.util.List;
import org.junit.jupiter.api.Test;

class CandidatesTest {
    private static final String ALL = "barrier,bcast,reduce,allreduce,allgather,alltoall";

    private static List<String> from(String collectives) {
        return Candidates.of(new Setting(CollectiveParams.SM, collectives, null, null), 2);
    }

    @Test
    void eachCollectiveIsTriedOnItsOtherSide() {
        assertThat(from("none")).containsExactly(ALL, "barrier", "bcast", "allreduce", "allgather", "alltoall");
        assertThat(from("bcast,reduce"))
                .containsExactly(
                        ALL,
                        "barrier,bcast,reduce",
                        "reduce",
                        "bcast,reduce,allreduce",
                        "bcast,reduce,allgather",
                        "bcast,reduce,alltoall");
        assertThat(from(ALL)).hasSize(5).contains("barrier,bcast,reduce,allgather,alltoall");
    }
}
