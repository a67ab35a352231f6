package io.jbtl.integration.failure;

import static io.jbtl.integration.failure.FailureScenario.SURVIVOR;

import io.jbtl.integration.failure.FailureScenario.Kind;
import io.jbtl.integration.harness.RankSupport;
import io.jbtl.spi.Btl;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Context;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** The ranks around the survivor of {@link PeerFailureTest}. */
final class SurvivorPeers {
    private static final long LIFE_NANOS = TimeUnit.SECONDS.toNanos(100);

    private record Part(FailureScenario scenario, Btl btl, Context context, NumberedStream stream) {
        Part(FailureScenario scenario, Btl btl) {
            this(scenario, btl, btl.context(0), new NumberedStream());
            context.onReceive(NumberedStream.TAG, stream);
            context.onReceive(InFlightOperations.TAG, _ -> {});
        }

        void step() {
            stream.send(context.endpoint(SURVIVOR), 20);
            context.progress();
        }
    }

    private SurvivorPeers() {}

    private static void stepUntil(Runnable step, BooleanSupplier done) {
        for (long start = System.nanoTime(); !done.getAsBoolean(); PeerFailureTest.nap()) {
            if (System.nanoTime() - start > LIFE_NANOS) {
                throw new AssertionError("rank " + RankSupport.rank() + " has been forgotten");
            }
            step.run();
        }
    }

    /** Computes while connected, halfway through wire-up or with its context unopened; then talks, and closes. */
    static void standBy(Map<FailureScenario, Btl> layers) throws Exception {
        List<Part> parts = new ArrayList<>();
        RankSupport.barrier();
        open(layers, parts, Kind.BUSY, Kind.UNWATCHED);
        stepUntil(() -> parts.forEach(Part::step), () -> parts.stream().allMatch(p -> p.stream.received() > 100));
        open(layers, parts, Kind.ONLY_RECEIVING);
        parts.forEach(part -> part.context.endpoint(SURVIVOR));
        Thread.sleep(FailureScenario.TIMEOUT.multipliedBy(3).dividedBy(2));
        open(layers, parts, Kind.WIRING_UP);
        FileNotes.post("back from computing", 0);
        stepUntil(() -> parts.forEach(Part::step), () -> FileNotes.has("dismissed"));
        for (Part part : parts) {
            long expected = FileNotes.number("sent to the bystander " + part.scenario);
            stepUntil(() -> parts.forEach(p -> p.context.progress()), () -> part.stream.received() == expected);
        }
        List<Future<?>> closes = new ArrayList<>();
        for (Part part : parts) {
            closes.add(PeerFailureTest.fork(() -> {
                part.stream.send(part.context.endpoint(SURVIVOR), 500);
                FileNotes.post("sent by the bystander " + part.scenario, part.stream.sent());
                part.btl.close();
            }));
        }
        for (Future<?> close : closes) {
            close.get();
        }
        FileNotes.post("closed", 0);
    }

    static void awaitDeath(Map<FailureScenario, Btl> layers) {
        List<Part> parts = new ArrayList<>();
        open(layers, parts, Kind.BUSY, Kind.UNWATCHED, Kind.ONLY_RECEIVING);
        for (Part part : parts) {
            for (String key : List.of("key ", "spare key ")) {
                FileNotes.post(
                        key + RankSupport.rank() + " " + part.scenario,
                        part.context.allocate(InFlightOperations.BYTES).key());
            }
        }
        RankSupport.barrier();
        stepUntil(() -> parts.forEach(SurvivorPeers::stepWhateverHappens), () -> false);
    }

    private static void stepWhateverHappens(Part part) {
        try {
            part.step();
        } catch (BtlException e) {
            // The rank that was stopped finds itself given up, and keeps trying.
        }
    }

    private static void open(Map<FailureScenario, Btl> layers, List<Part> parts, Kind... kinds) {
        layers.forEach((scenario, btl) -> {
            if (List.of(kinds).contains(scenario.kind())) {
                parts.add(new Part(scenario, btl));
            }
        });
    }
}
