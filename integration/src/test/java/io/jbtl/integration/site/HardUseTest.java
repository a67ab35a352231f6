package io.jbtl.integration.site;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.Checkout;
import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.JobResult;
import io.jbtl.integration.harness.UcxVersion;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs in small containers, under a site's settings, and short of resources. */
@Tag("slow")
class HardUseTest {
    private static JobLaunch job(int ranks, String program) {
        return JobLaunch.of(ranks, HardUse.class, program);
    }

    private static JobLaunch withSharedMemory(JobLaunch job, String size) {
        return job.unshared("-m", "mount -t tmpfs -o size=" + size + " tmpfs /dev/shm");
    }

    private static String succeeds(JobLaunch job) {
        JobResult result = job.run().assertSuccess();
        assertThat(result.lines()).as("%s", result).containsExactly("ok");
        return result.err();
    }

    @ParameterizedTest
    @EnumSource
    void sixteenRanksRunInAContainersSharedMemoryWithOneWarning(UcxVersion ucx) {
        assertThat(succeeds(withSharedMemory(job(16, "exchange"), "64m").ucx(ucx)))
                .containsOnlyOnce("MiB of /dev/shm");
    }

    @ParameterizedTest
    @EnumSource
    void whereNothingFitsTheErrorNamesTheFolderAndTheSize(UcxVersion ucx) {
        withSharedMemory(job(2, "exchange"), "256k")
                .ucx(ucx)
                .mca("btl_uct_memory_domains", "posix")
                .run()
                .assertFailure("2 ranks need", "MiB of /dev/shm");
    }

    @ParameterizedTest
    @EnumSource
    void sharedMemoryMayFillUpLater(UcxVersion ucx) {
        assertThat(succeeds(withSharedMemory(job(2, "fullAfterContact"), "64m").ucx(ucx)))
                .contains("/dev/shm");
        succeeds(withSharedMemory(job(2, "fullBeforeContact"), "64m").ucx(ucx));
    }

    @ParameterizedTest
    @EnumSource
    void aShortageOfDescriptorsFailsOnlyTheCallThatLacksOne(UcxVersion ucx) {
        assertThat(succeeds(job(2, "manyAllocations")
                        .unshared("-m", "ulimit -n 256")
                        .ucx(ucx)))
                .isEmpty();
        succeeds(job(3, "noDescriptors").unshared("-m", "ulimit -n 256").ucx(ucx));
    }

    @Test
    void theServiceThreadOutlivesAnOutOfMemoryErrorThatTheProgramCatches() {
        succeeds(job(2, "outOfMemory").options("-J-Xmx32m").mca("btl_uct_peer_timeout", "4s"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"posix", "tcp"})
    void aWildcardReceiveWaitsWhileAnyMemberCanSend(String domain) {
        succeeds(job(3, "earlyLeaver").mca("btl_uct_memory_domains", domain));
    }

    @Test
    void freeReturnsWhileAPeerComputes() {
        succeeds(job(2, "lateFree"));
    }

    @Test
    void virtualThreadsGetTheirTurnsBesideOneInBlockingCalls() {
        succeeds(job(2, "virtualThreads").options("-Djdk.virtualThreadScheduler.parallelism=1"));
    }

    @ParameterizedTest
    @EnumSource
    void firstContactOutlastsANetworkOutage(UcxVersion ucx) {
        succeeds(job(2, "outage")
                .unshared("-n", "ip link set lo up")
                .mca("btl_uct_memory_domains", "tcp")
                .ucx(ucx));
    }

    @ParameterizedTest
    @EnumSource
    void aQueueThatAKilledWriterBlockedEndsItsLinks(UcxVersion ucx) {
        succeeds(job(3, "killedWriter")
                .mca("btl_uct_memory_domains", "posix")
                .mca("btl_uct_rings", false)
                .ucx(ucx));
    }

    @Test
    void aSitesVariablesForOpenMpiAndUcxArePassedOverWithOneWarningEach() {
        assertThat(succeeds(job(2, "exchange").env("OMPI_MCA_btl", "^uct").env("UCX_TLS", "rc")))
                .containsOnlyOnce("passed over")
                .containsOnlyOnce("UCX_TLS");
        job(1, "exchange").env("JBTL_MCA_btl", "^uct,memory,nio").run().assertFailure("leaves it out");
    }

    @Test
    void thePlainGuardServesToo() {
        succeeds(job(2, "virtualThreads").mca("btl_base_biased_guard", false));
    }

    @Test
    void anotherUcxThatWasLoadedFirstIsUsed() {
        String err = succeeds(job(2, "exchange")
                .ucx(UcxVersion.RECENT)
                .options("-x", "LD_PRELOAD=libucs.so.0", "-x", "UCX_HANDLE_ERRORS=none", "-x", "UCX_MEM_EVENTS=no"));
        assertThat(err).contains("JBTL_UCX_HOME", "had loaded", "libucs.so");
    }

    @Test
    void theExampleLosesARankAndFinishes() {
        JobResult result = JobLaunch.of(
                        4, Checkout.ROOT.resolve("examples/Survivors.java").toString())
                .options("--keep-going")
                .run();
        assertThat(result.out()).as("%s", result).contains("3 of 4 ranks finished, and the sum is 499999500000");
    }
}
