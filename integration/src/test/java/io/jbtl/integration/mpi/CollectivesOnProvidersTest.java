package io.jbtl.integration.mpi;

import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Threading;
import io.jbtl.tck.LocalJob;
import io.jbtl.tck.memory.MemoryComponent;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every collective, with ranks as threads: on real shared memory, and on the provider that injects faults. */
@Tag("slow")
class CollectivesOnProvidersTest {
    private static void run(LocalJob job, Consumer<Mpi> program) {
        job.run(btl -> {
            try (Mpi mpi = Mpi.open(btl, Threading.SINGLE)) {
                program.accept(mpi);
            }
        });
    }

    private static LocalJob inMemory(int size) {
        return LocalJob.of(size).component(new MemoryComponent());
    }

    @ParameterizedTest
    @CsvSource({"1,true", "2,true", "3,true", "5,true", "8,true", "1,false", "2,false", "3,false", "5,false", "8,false"
    })
    void onEveryTeamOverPosix(int size, boolean cached) {
        LocalJob job = LocalJob.of(size)
                .set("btl", "uct")
                .set("btl_uct_memory_domains", "posix")
                .set("btl_uct_tcp_devices", "lo")
                .set("mpi_team_cache", cached);
        run(
                job,
                mpi -> CollectiveChecks.onEveryTeam(
                        mpi, cached, cached ? new int[] {0, 3, 4500} : new int[] {1, 17_001}));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 5})
    void onEveryTeamWithTinyLimitsRefusalsAndDelays(int size) {
        LocalJob job = inMemory(size)
                .set("btl_memory_eager_limit", 32)
                .set("btl_memory_max_send_size", 100)
                .set("btl_memory_retry_percent", 20)
                .set("btl_memory_delay_percent", 20)
                .set("mpi_eager_credit", 0)
                .set("mpi_team_cache", true);
        run(job, mpi -> CollectiveChecks.onEveryTeam(mpi, true, 1, 70));
    }

    @ParameterizedTest
    @CsvSource({"7,3,true", "7,3,false", "11,1,false", "12,5,true"})
    void acrossNodes(int size, int divisor, boolean interleaved) {
        LocalJob job = inMemory(size).placement(rank -> interleaved ? rank % divisor : rank / divisor);
        run(job, mpi -> CollectiveChecks.check(mpi.world(), interleaved, 1, 0, 5, 60, 600, 10_300));
    }
}
