package io.jbtl.integration.failure;

import static io.jbtl.integration.failure.FailureScenario.BYSTANDER;
import static io.jbtl.integration.failure.FailureScenario.KILLED;
import static io.jbtl.integration.failure.FailureScenario.STOPPED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.integration.failure.FailureScenario.Kind;
import io.jbtl.spi.Btl;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.PeerException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What the survivor does and sees in one scenario. */
final class SurvivorChecks {
    private static final List<Integer> VICTIMS = List.of(KILLED, STOPPED);
    private static final int WARM = 100;

    final FailureScenario scenario;
    final Btl btl;

    private final Context context;
    private final List<NumberedStream> streams =
            Stream.generate(NumberedStream::new).limit(FailureScenario.RANKS).toList();
    private final Map<Integer, InFlightOperations> accessors = new HashMap<>();
    private final Map<Integer, Long> receivedAtFailure = new HashMap<>();
    private final List<PeerException> failures = new ArrayList<>();
    private final List<BtlException> surprises = new ArrayList<>();
    private boolean feedsBystander = true;
    private long bystanderMark;

    SurvivorChecks(FailureScenario scenario, Btl btl) {
        this.scenario = scenario;
        this.btl = btl;
        context = btl.context(0);
        context.onReceive(
                NumberedStream.TAG, fragment -> streams.get(fragment.source()).onReceive(fragment));
        context.onPeerFailure(failure -> {
            failures.add(failure);
            receivedAtFailure.put(failure.rank(), streams.get(failure.rank()).received());
        });
        if (scenario.kind().isTwoWay()) {
            for (int victim : VICTIMS) {
                byte[] key = FileNotes.bytes("key " + victim + " " + scenario);
                accessors.put(
                        victim,
                        new InFlightOperations(
                                context.endpoint(victim), key, context.allocate(InFlightOperations.BYTES)));
            }
        }
    }

    void step() {
        if (feedsBystander) {
            attempt(() -> streams.get(BYSTANDER).send(context.endpoint(BYSTANDER), 20));
        }
        for (int victim : scenario.kind() == Kind.ONLY_RECEIVING ? List.<Integer>of() : VICTIMS) {
            attempt(() -> {
                streams.get(victim).send(context.endpoint(victim), 20);
                if (accessors.containsKey(victim)) {
                    accessors.get(victim).keepBusy();
                }
            });
        }
        try {
            context.progress();
        } catch (BtlException e) {
            surprises.add(e);
        }
    }

    private void attempt(Runnable operations) {
        try {
            operations.run();
        } catch (PeerException reportedElsewhere) {
            // The handler has it too, and the checks look there.
        } catch (BtlException e) {
            surprises.add(e);
        }
    }

    boolean isWarm() {
        return scenario.kind() == Kind.WIRING_UP
                || (VICTIMS.stream().allMatch(victim -> streams.get(victim).received() > WARM)
                        && accessors.values().stream().allMatch(accessor -> accessor.succeeded() > 10));
    }

    void markBystander() {
        bystanderMark = streams.get(BYSTANDER).received();
    }

    boolean bystanderCarriedOn() {
        return streams.get(BYSTANDER).received() > bystanderMark + WARM;
    }

    /** Starts operations after the victims are gone, and before this rank can know. */
    void leaveOperationsOutstanding() {
        accessors.forEach((victim, accessor) -> {
            attempt(() -> accessor.getThrough(FileNotes.bytes("spare key " + victim + " " + scenario)));
            attempt(accessor::start);
        });
    }

    boolean hasNoticedBoth() {
        return scenario.kind() == Kind.UNWATCHED || receivedAtFailure.keySet().containsAll(VICTIMS);
    }

    /** Sends no more to the bystander, and tells it how much to expect. */
    void dismissBystander() {
        feedsBystander = false;
        FileNotes.post(
                "sent to the bystander " + scenario, streams.get(BYSTANDER).sent());
    }

    boolean bystanderHasClosed() {
        return context.endpoint(BYSTANDER).state() == Endpoint.State.CLOSED;
    }

    void checkBystander() {
        assertThat(failures).noneMatch(failure -> failure.rank() == BYSTANDER);
        assertThat(bystanderCarriedOn()).as("messages from the bystander").isTrue();
        scenario.transport().assertCarried(context.endpoint(BYSTANDER).route());
        assertThat(surprises).isEmpty();
    }

    void checkNobodyFailed() {
        assertThat(failures).isEmpty();
        assertThat(isWarm()).as("traffic with the victims").isTrue();
        checkBystander();
    }

    void checkReported(int victim) {
        List<PeerException> reports =
                failures.stream().filter(failure -> failure.rank() == victim).toList();
        assertThat(reports).singleElement().returns(false, PeerException::closedInOrder);
        PeerException report = reports.getFirst();
        if (victim == STOPPED) {
            assertThat(report)
                    .hasMessageContaining(
                            scenario.transport().isUct() ? "btl_uct_peer_timeout" : "btl_nio_peer_timeout");
        }
        assertThat(streams.get(victim).received()).as("messages after it").isEqualTo(receivedAtFailure.get(victim));
        Endpoint endpoint = context.endpoint(victim);
        assertThat(endpoint.state()).isEqualTo(Endpoint.State.FAILED);
        assertThatThrownBy(() -> streams.get(victim).send(endpoint, 1)).isSameAs(report);
        InFlightOperations accessor = accessors.get(victim);
        if (accessor != null) {
            assertThat(accessor.owed()).as("outstanding operations").isZero();
            assertThat(accessor.errors()).containsExactly(report);
            assertThatThrownBy(accessor::start).isSameAs(report);
        }
    }

    void checkLastMessages() {
        assertThat(context.endpoint(BYSTANDER).state()).isEqualTo(Endpoint.State.CLOSED);
        assertThat(streams.get(BYSTANDER).received()).isEqualTo(FileNotes.number("sent by the bystander " + scenario));
        checkBystander();
    }

    void close() {
        try {
            btl.close();
        } catch (BtlException e) {
            // Without detection, close cannot know that waiting for the dead is in vain.
            assertThat(scenario.kind()).withFailMessage(e::toString).isEqualTo(Kind.UNWATCHED);
            assertThat(e).hasMessageContaining("btl_base_close_timeout").hasMessageFindingMatch("rank [23]");
        }
        assertThat(accessors.values()).allMatch(accessor -> accessor.owed() == 0);
    }
}
