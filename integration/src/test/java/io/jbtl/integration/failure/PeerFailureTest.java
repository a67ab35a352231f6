package io.jbtl.integration.failure;

import static io.jbtl.integration.failure.FailureScenario.BYSTANDER;
import static io.jbtl.integration.failure.FailureScenario.KILLED;
import static io.jbtl.integration.failure.FailureScenario.STOPPED;
import static io.jbtl.integration.failure.FailureScenario.TIMEOUT;

import io.jbtl.integration.failure.FailureScenario.Kind;
import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.RankChecks;
import io.jbtl.integration.harness.RankSupport;
import io.jbtl.spi.Btl;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/**
 * Peers that compute, die, fall silent and close, in real processes. Starting processes and waiting for timeouts is
 * slow, so every rank opens a layer for each {@link FailureScenario}, and all of them go through the steps together.
 */
@Tag("slow")
public class PeerFailureTest {
    private static final Duration PATIENCE = TIMEOUT.multipliedBy(8);

    private enum Claim {
        COMPUTING("a peer that computes for longer than every timeout is not dead", true),
        KILLED("a killed peer is reported once, and ends its operations", false),
        SILENT("a silent peer is reported once, and ends its operations", false),
        OTHERS("other peers carry on", true),
        CLOSING("a peer that closes is not dead, and its last messages arrive", true),
        SURVIVING("the survivor closes", true);

        private final String text;
        private final boolean holdsUnwatched;

        Claim(String text, boolean holdsUnwatched) {
            this.text = text;
            this.holdsUnwatched = holdsUnwatched;
        }

        boolean holdsIn(FailureScenario scenario) {
            return holdsUnwatched || scenario.kind() != Kind.UNWATCHED;
        }
    }

    @TestFactory
    Stream<DynamicTest> story() {
        List<String> names = Stream.of(Claim.values())
                .flatMap(claim ->
                        FailureScenario.ALL.stream().filter(claim::holdsIn).map(scenario -> scenario.name(claim.text)))
                .toList();
        return RankChecks.tests(
                names,
                ucx -> JobLaunch.of(FailureScenario.RANKS, PeerFailureTest.class)
                        .options("--keep-going")
                        .ucx(ucx));
    }

    public static void main(String[] args) throws Exception {
        FileNotes.postProcess();
        Map<FailureScenario, Btl> layers = new LinkedHashMap<>();
        FailureScenario.ALL.forEach(scenario -> layers.put(scenario, scenario.open()));
        switch (RankSupport.rank()) {
            case FailureScenario.SURVIVOR -> survive(layers);
            case BYSTANDER -> SurvivorPeers.standBy(layers);
            default -> SurvivorPeers.awaitDeath(layers);
        }
    }

    private static void survive(Map<FailureScenario, Btl> layers) throws Exception {
        RankSupport.barrier();
        List<SurvivorChecks> watches = new ArrayList<>();
        try {
            layers.forEach((scenario, btl) -> watches.add(new SurvivorChecks(scenario, btl)));
            stepUntil(watches, PATIENCE, watch -> watch.isWarm() && FileNotes.has("back from computing"));
            watches.forEach(SurvivorChecks::markBystander);
            stepUntil(watches, PATIENCE, SurvivorChecks::bystanderCarriedOn);
            check(watches, Claim.COMPUTING, SurvivorChecks::checkNobodyFailed);

            FileNotes.signal(STOPPED, "STOP");
            FileNotes.signal(KILLED, "KILL");
            watches.forEach(SurvivorChecks::leaveOperationsOutstanding);
            stepUntil(watches, PATIENCE, SurvivorChecks::hasNoticedBoth);
            // One that was given up may come back, and write to whatever it still has mapped.
            FileNotes.signal(STOPPED, "CONT");
            stepUntil(watches, TIMEOUT.dividedBy(4), _ -> false);
        } finally {
            Stream.of(KILLED, STOPPED)
                    .flatMap(victim -> ProcessHandle.of(FileNotes.pid(victim)).stream())
                    .forEach(ProcessHandle::destroyForcibly);
        }
        watches.forEach(SurvivorChecks::markBystander);
        stepUntil(watches, PATIENCE, SurvivorChecks::bystanderCarriedOn);
        check(watches, Claim.OTHERS, SurvivorChecks::checkBystander);

        watches.forEach(SurvivorChecks::dismissBystander);
        FileNotes.post("dismissed", 0);
        stepUntil(watches, PATIENCE, watch -> watch.bystanderHasClosed() && FileNotes.has("closed"));
        stepUntil(watches, TIMEOUT.multipliedBy(5).dividedBy(4), _ -> false);
        check(watches, Claim.CLOSING, SurvivorChecks::checkLastMessages);
        check(watches, Claim.KILLED, watch -> watch.checkReported(KILLED));
        check(watches, Claim.SILENT, watch -> watch.checkReported(STOPPED));

        List<Future<?>> closes =
                watches.stream().<Future<?>>map(watch -> fork(watch::close)).toList();
        for (int i = 0; i < closes.size(); i++) {
            Future<?> close = closes.get(i);
            RankChecks.check(
                    FailureScenario.ALL.get(i).name(Claim.SURVIVING.text), () -> close.get(1, TimeUnit.MINUTES));
        }
    }

    static Future<?> fork(Runnable task) {
        FutureTask<Void> future = new FutureTask<>(task, null);
        Thread.ofPlatform().daemon().start(future);
        return future;
    }

    /** It does not fail when the time is up: the checks that follow say which scenario failed. */
    private static void stepUntil(List<SurvivorChecks> watches, Duration limit, Predicate<SurvivorChecks> done) {
        long start = System.nanoTime();
        while (!watches.stream().allMatch(done) && System.nanoTime() - start < limit.toNanos()) {
            watches.forEach(SurvivorChecks::step);
            nap();
        }
    }

    static void nap() {
        LockSupport.parkNanos(10_000_000);
    }

    private static void check(List<SurvivorChecks> watches, Claim claim, Consumer<SurvivorChecks> check) {
        for (SurvivorChecks watch : watches) {
            if (claim.holdsIn(watch.scenario)) {
                RankChecks.check(watch.scenario.name(claim.text), () -> check.accept(watch));
            }
        }
    }
}
