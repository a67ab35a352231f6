package io.jbtl.integration.failure;

import static io.jbtl.integration.failure.Scene.BYSTANDER;
import static io.jbtl.integration.failure.Scene.KILLED;
import static io.jbtl.integration.failure.Scene.STOPPED;
import static io.jbtl.integration.failure.Scene.TIMEOUT;

import io.jbtl.integration.failure.Scene.Kind;
import io.jbtl.integration.harness.Launch;
import io.jbtl.integration.harness.Ranks;
import io.jbtl.integration.harness.Verdicts;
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
 * Peers that compute, die, fall silent and close, in real processes that nobody tells. Processes and timeouts are what
 * cost, so every rank opens a layer for each {@link Scene}, and all of them go through the story together.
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

        boolean holdsIn(Scene scene) {
            return holdsUnwatched || scene.kind() != Kind.UNWATCHED;
        }
    }

    @TestFactory
    Stream<DynamicTest> story() {
        List<String> names = Stream.of(Claim.values())
                .flatMap(claim -> Scene.ALL.stream().filter(claim::holdsIn).map(scene -> scene.name(claim.text)))
                .toList();
        return Verdicts.tests(
                names,
                ucx -> Launch.of(Scene.RANKS, PeerFailureTest.class)
                        .options("--keep-going")
                        .ucx(ucx)
                        .deadline(Duration.ofMinutes(2)));
    }

    public static void main(String[] args) throws Exception {
        Board.postProcess();
        Map<Scene, Btl> layers = new LinkedHashMap<>();
        Scene.ALL.forEach(scene -> layers.put(scene, scene.open()));
        switch (Ranks.rank()) {
            case Scene.SURVIVOR -> survive(layers);
            case BYSTANDER -> Extras.standBy(layers);
            default -> Extras.awaitDeath(layers);
        }
    }

    private static void survive(Map<Scene, Btl> layers) throws Exception {
        Ranks.barrier();
        List<Watch> watches = new ArrayList<>();
        try {
            layers.forEach((scene, btl) -> watches.add(new Watch(scene, btl)));
            stepUntil(watches, PATIENCE, watch -> watch.isWarm() && Board.has("back from computing"));
            watches.forEach(Watch::markBystander);
            stepUntil(watches, PATIENCE, Watch::bystanderCarriedOn);
            check(watches, Claim.COMPUTING, Watch::checkNobodyFailed);

            Board.signal(STOPPED, "STOP");
            Board.signal(KILLED, "KILL");
            watches.forEach(Watch::leaveOperationsOutstanding);
            stepUntil(watches, PATIENCE, Watch::hasNoticedBoth);
            // One that was given up may come back, and write to whatever it still has mapped.
            Board.signal(STOPPED, "CONT");
            stepUntil(watches, TIMEOUT.dividedBy(4), _ -> false);
        } finally {
            Stream.of(KILLED, STOPPED)
                    .flatMap(victim -> ProcessHandle.of(Board.pid(victim)).stream())
                    .forEach(ProcessHandle::destroyForcibly);
        }
        watches.forEach(Watch::markBystander);
        stepUntil(watches, PATIENCE, Watch::bystanderCarriedOn);
        check(watches, Claim.OTHERS, Watch::checkBystander);

        watches.forEach(Watch::dismissBystander);
        Board.post("dismissed", 0);
        stepUntil(watches, PATIENCE, watch -> watch.bystanderHasClosed() && Board.has("closed"));
        stepUntil(watches, TIMEOUT.multipliedBy(5).dividedBy(4), _ -> false);
        check(watches, Claim.CLOSING, Watch::checkLastMessages);
        check(watches, Claim.KILLED, watch -> watch.checkReported(KILLED));
        check(watches, Claim.SILENT, watch -> watch.checkReported(STOPPED));

        List<Future<?>> closes =
                watches.stream().<Future<?>>map(watch -> fork(watch::close)).toList();
        for (int i = 0; i < closes.size(); i++) {
            Future<?> close = closes.get(i);
            Verdicts.check(Scene.ALL.get(i).name(Claim.SURVIVING.text), () -> close.get(1, TimeUnit.MINUTES));
        }
    }

    static Future<?> fork(Runnable task) {
        FutureTask<Void> future = new FutureTask<>(task, null);
        Thread.ofPlatform().daemon().start(future);
        return future;
    }

    /** It does not fail when the time is up: the checks that follow say which scene fell short. */
    private static void stepUntil(List<Watch> watches, Duration limit, Predicate<Watch> done) {
        long start = System.nanoTime();
        while (!watches.stream().allMatch(done) && System.nanoTime() - start < limit.toNanos()) {
            watches.forEach(Watch::step);
            nap();
        }
    }

    static void nap() {
        LockSupport.parkNanos(10_000_000);
    }

    private static void check(List<Watch> watches, Claim claim, Consumer<Watch> check) {
        for (Watch watch : watches) {
            if (claim.holdsIn(watch.scene)) {
                Verdicts.check(watch.scene.name(claim.text), () -> check.accept(watch));
            }
        }
    }
}
