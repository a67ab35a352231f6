package io.jbtl.integration.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.JobLaunch;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * C threads post through the header, in real processes. Device memory is that of a double of the driver, or of the first GPU
 * if {@code JBTL_TEST_GPU} is set.
 */
@Tag("slow")
class ProducersTest {
    @TempDir
    static Path folder;

    private static String producers;

    @BeforeAll
    static void compile() throws Exception {
        producers = Compilers.library(folder, "producers.c");
    }

    private static JobLaunch job(String check) {
        return JobLaunch.of(2, ProducerChecks.class, producers, check).mca("btl_uct_num_contexts_per_module", 3);
    }

    private static JobLaunch onDouble(JobLaunch job) throws Exception {
        return job.env("JBTL_CUDA_LIB", Compilers.library(folder, "driver_double.c", Compilers.cudaHeaders()));
    }

    @ParameterizedTest
    @EnumSource(names = {"POSIX_RINGS", "TCP"})
    void aMillionCommandsArriveAndNoSignalPassesItsData(ForcedTransport transport) {
        assertThat(job("stream")
                        .over(transport)
                        .optimized()
                        .run()
                        .assertSuccess()
                        .err())
                .isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"POSIX_RINGS", "TCP"})
    void aBadCommandFailsAlone(ForcedTransport transport) {
        assertThat(job("badCommands")
                        .over(transport)
                        .mca("proxy_threads", 2)
                        .mca("proxy_ring_depth", 4)
                        .run()
                        .assertSuccess()
                        .err())
                .contains("a native command to rank 1 on channel 0 has failed: its opcode is unknown");
    }

    @Test
    void aFullRingPushesBackAndAStuckProducerCannotHangAClose() {
        job("stuck")
                .mca("proxy_ring_depth", 8)
                .mca("proxy_drain_timeout", "3s")
                .run()
                .assertSuccess();
    }

    @ParameterizedTest
    @EnumSource(names = {"POSIX_RINGS", "TCP"})
    void aDeadPeerEndsEveryWaitAndLeavesDirectPointersHarmless(ForcedTransport transport) {
        assertThat(job("deadPeer").over(transport).options("--keep-going").run().lines())
                .containsExactly("survived");
    }

    @Test
    void countersThatNoPathAllowsAreRefusedWithTheView() {
        job("noAtomics")
                .over(ForcedTransport.TCP)
                .mca("btl_uct_tcp_flags", "send,put,put-am")
                .run()
                .assertSuccess();
    }

    @ParameterizedTest
    @EnumSource(names = {"POSIX_RINGS", "TCP"})
    void deviceMemoryIsStaged(ForcedTransport transport) throws Exception {
        JobLaunch job = job("device").over(transport);
        (System.getenv("JBTL_TEST_GPU") == null ? onDouble(job) : job).run().assertSuccess();
    }

    @ParameterizedTest
    @CsvSource({
        "deviceSecondKernel, POSIX_RINGS",
        "deviceRegionCloses, POSIX_RINGS",
        "deviceHostRegionCloses, POSIX_RINGS",
        "deviceHostRegionCloses, TCP",
        "deviceViewCloses, POSIX_RINGS",
        "deviceOtherProxyCloses, POSIX_RINGS"
    })
    void nothingWaitsForAKernelThatWaitsForTheProxy(String check, ForcedTransport transport) throws Exception {
        onDouble(job(check)).over(transport).run().assertSuccess();
    }

    @Test
    void theProxysThreadsPinNoMemory() throws Exception {
        onDouble(job("devicePinning")).over(ForcedTransport.POSIX_RINGS).run().assertSuccess();
    }

    @Test
    void deviceRegionsAreRefusedIfTheDriverHadStartedWithLazyLoading() throws Exception {
        onDouble(job("deviceTooLate")).run().assertSuccess();
    }

    @ParameterizedTest
    @ValueSource(strings = {"CUDA_MODULE_LOADING", "CUDA_MODULE_DATA_LOADING"})
    void deviceRegionsAreRefusedIfTheUserAsksForLazyLoading(String variable) throws Exception {
        onDouble(job("deviceLazy")).env(variable, "LAZY").run().assertSuccess();
    }

    @Test
    void theErrorSaysWhetherTheDriverOrTheGpuIsMissing() throws Exception {
        job("device").env("JBTL_CUDA_LIB", "/no/libcuda.so").run().assertFailure("there is no CUDA driver here");
        onDouble(job("device")).env("DOUBLE_HAS_NO_GPU", "1").run().assertFailure("the CUDA driver finds no GPU");
    }
}
