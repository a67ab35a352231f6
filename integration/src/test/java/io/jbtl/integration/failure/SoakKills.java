package io.jbtl.integration.failure;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.RankSupport;
import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.PeerException;
import io.jbtl.spi.Region;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * The ranks of one job of the soak's kills. Rank 0 takes the victims in turn: it connects, trades messages and
 * one-sided operations, and kills each at a seeded moment from the start of wire-up on. Then it checks that rank 1
 * still answers.
 */
public final class SoakKills {
    static final Duration PEER_TIMEOUT = Duration.ofSeconds(5);
    static final int FIRST_VICTIM = 2;
    static final String NOTICED = "microseconds until the report: ";
    static final String BLOCKED = "the queue was blocked by rank ";
    static final String PROCESS = "process: ";

    private static final int BYSTANDER = 1;
    private static final int ECHO = 4;
    private static final byte[] NOTHING = {};
    private static final double EARLIEST_NANOS = 1e5;
    private static final double LATEST_NANOS = 5e8;

    private final Context context;
    private final Region local;
    private final List<PeerException> failures = new ArrayList<>();
    private final List<Endpoint> echoes = new ArrayList<>();
    private NumberedStream stream = new NumberedStream();
    private Endpoint caller;

    private SoakKills(Context context, Region local) {
        this.context = context;
        this.local = local;
        context.onPeerFailure(failures::add);
        context.onReceive(InFlightOperations.TAG, _ -> {});
        context.onReceive(ECHO, fragment -> echoes.add(fragment.endpoint()));
        context.onReceive(NumberedStream.TAG, fragment -> {
            caller = fragment.endpoint();
            stream.onReceive(fragment);
        });
    }

    public static void main(String[] args) {
        FileNotes.postProcess();
        Params.Builder params = FailureScenario.params(ForcedTransport.valueOf(args[0]), PEER_TIMEOUT)
                .set("btl_uct_num_contexts_per_module", RankSupport.rank() == 0 ? RankSupport.size() : 1);
        if (RankSupport.rank() == BYSTANDER) {
            params.set("btl_uct_rings", false); // So that its answers come through the queue that the victims write to.
        }
        try (Btl btl = Btl.builder().params(params.build()).open()) {
            SoakKills rank = new SoakKills(btl.context(0), btl.context(0).allocate(InFlightOperations.BYTES));
            FileNotes.post("key " + btl.rank(), rank.local.key());
            RankSupport.barrier();
            if (btl.rank() == 0) {
                killAll(btl, rank, new SplittableRandom(Long.parseLong(args[1])));
            } else {
                rank.serve();
            }
        }
        System.out.println("rank " + RankSupport.rank() + " closed");
    }

    /** Echoes, and floods whoever sends a stream, until it is killed or rank 0 is done. */
    private void serve() {
        InFlightOperations accessor = null;
        long start = System.nanoTime();
        while (caller != null || !FileNotes.has("done")) {
            assertThat(System.nanoTime() - start).as("this rank's life").isLessThan(PEER_TIMEOUT.toNanos() * 60);
            context.progressOrIdle();
            echoes.removeIf(asker -> !asker.trySend(ECHO, 0, NOTHING, 0, 0).shouldRetry());
            if (caller != null) {
                accessor =
                        accessor == null ? new InFlightOperations(caller, FileNotes.bytes("key 0"), local) : accessor;
                stream.send(caller, 100);
                accessor.keepBusy();
            }
        }
    }

    private static void killAll(Btl btl, SoakKills first, SplittableRandom random) {
        IntStream.range(0, btl.size()).forEach(rank -> System.out.println(PROCESS + FileNotes.pid(rank)));
        SoakKills survivor = first;
        try {
            for (int victim = FIRST_VICTIM; victim < btl.size(); victim++) {
                assertThat(survivor.bystanderAnswers())
                        .as("an answer before the kill")
                        .isTrue();
                survivor.kill(victim, EARLIEST_NANOS * Math.pow(LATEST_NANOS / EARLIEST_NANOS, random.nextDouble()));
                if (!survivor.bystanderAnswers()) {
                    // UCX's known limit. Each context has a queue of its own, so the next takes over.
                    assertThat(survivor.failures).singleElement().asString().contains("died while it wrote");
                    System.out.println(BLOCKED + victim);
                    survivor = new SoakKills(btl.context(survivor.context.index() + 1), first.local);
                }
            }
        } finally {
            FileNotes.post("done", 0);
        }
    }

    private boolean bystanderAnswers() {
        echoes.clear();
        context.endpoint(BYSTANDER).send(ECHO, 0, NOTHING, 0, 0);
        RankSupport.await(context, "the bystander's answer", () -> !echoes.isEmpty() || !failures.isEmpty());
        return failures.isEmpty();
    }

    private void kill(int victim, double moment) {
        ProcessHandle process = ProcessHandle.of(FileNotes.pid(victim)).orElseThrow();
        stream = new NumberedStream();
        long start = System.nanoTime();
        Endpoint endpoint = context.endpoint(victim);
        InFlightOperations accessor = new InFlightOperations(endpoint, FileNotes.bytes("key " + victim), local);
        while (System.nanoTime() - start < moment) {
            step(endpoint, accessor);
        }
        assertThat(failures).as("failures before the kill").isEmpty();
        long killed = System.nanoTime();
        process.destroyForcibly();
        while (failures.isEmpty() && System.nanoTime() - killed < PEER_TIMEOUT.toNanos()) {
            step(endpoint, accessor);
        }
        String what = "a kill after " + (long) moment + " ns, on the " + endpoint;
        assertThat(failures).as(what).singleElement().returns(victim, PeerException::rank);
        System.out.println(NOTICED + (System.nanoTime() - killed) / 1000);
        PeerException failure = failures.removeFirst();
        RankSupport.await(context, "the operations of " + what, () -> accessor.owed() == 0);
        assertThat(accessor.errors()).as(what).isSubsetOf(List.of(failure));
    }

    private void step(Endpoint endpoint, InFlightOperations accessor) {
        try {
            stream.send(endpoint, 100);
            accessor.keepBusy();
        } catch (PeerException reportedToTheHandler) {
            // A send may be the first to notice.
        }
        context.progressOrIdle();
    }
}
