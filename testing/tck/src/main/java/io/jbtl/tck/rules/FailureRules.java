package io.jbtl.tck.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.PeerException;
import io.jbtl.spi.Region;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;

/** The rules about what rank 0 sees when rank 1 dies. */
public final class FailureRules {
    private final IntConsumer killer;

    public FailureRules(IntConsumer killer) {
        this.killer = killer;
    }

    public List<Rule> all() {
        return List.of(
                new Rule("7.1", "A dead peer is reported once, however many endpoints lead to it", 2, this::once),
                new Rule("7.2", "Its outstanding operations complete, and later ones fail at once", 2, this::later),
                new Rule("7.3", "A peer that we only receive from is reported too", 2, this::receiveOnly),
                new Rule("7.4", "So is one that dies during wire-up", 2, this::duringWireUp),
                new Rule("7.5", "The other peers carry on", 3, this::othersCarryOn));
    }

    /** Kills rank 1, and checks that rank 0 hears of it exactly once. */
    private PeerException killAndNotice(RuleFixture fixture) {
        List<PeerException> failures = new ArrayList<>();
        fixture.context(0).onPeerFailure(failures::add);
        killer.accept(1);
        fixture.until("the failure of rank 1", () -> !failures.isEmpty());
        fixture.settle();
        assertEquals(List.of(1), failures.stream().map(PeerException::rank).toList());
        assertFalse(failures.getFirst().closedInOrder());
        return failures.getFirst();
    }

    private void once(RuleFixture fixture) {
        List<CheckedStream> flows = List.of(fixture.flow(0, 1), fixture.flow(0, 1, 0, 5), fixture.flow(0, 1, 9, 6));
        flows.forEach(flow -> fixture.carry(flow, 100));
        fixture.pause(fixture.context(1));
        killAndNotice(fixture);
        flows.forEach(
                flow -> assertEquals(Endpoint.State.FAILED, flow.endpoint().state()));
    }

    private void later(RuleFixture fixture) {
        CheckedStream flow = fixture.flow(0, 1);
        fixture.carry(flow, 100);
        Region region = fixture.context(1).allocate(Long.BYTES);
        fixture.pause(fixture.context(1));
        FlowRules.fill(fixture, flow);
        // The owner makes no progress, so it cannot have granted access, and the get must be outstanding.
        List<Optional<BtlException>> ends = new ArrayList<>();
        RegionFixture window = RegionFixture.of(fixture, 0, 1, region);
        window.post(() -> window.remote().tryGetArray(0, new long[1], 0, 1, e -> ends.add(Optional.ofNullable(e))));
        window.post(() -> window.endpoint().tryFlush(e -> ends.add(Optional.ofNullable(e))));
        Optional<BtlException> failure = Optional.of(killAndNotice(fixture));
        assertEquals(List.of(failure, failure), ends, "the completions");
        assertEquals(0, flow.uncompleted(), "completions that did not fire");
        for (SendForm form : SendForm.values()) {
            assertEquals(
                    1,
                    assertThrows(PeerException.class, () -> flow.trySend(form, 8))
                            .rank());
        }
    }

    private void receiveOnly(RuleFixture fixture) {
        fixture.carry(fixture.flow(1, 0), 100);
        fixture.pause(fixture.context(1));
        killAndNotice(fixture);
    }

    private void duringWireUp(RuleFixture fixture) {
        Endpoint endpoint = fixture.context(0).endpoint(1);
        fixture.settle();
        killAndNotice(fixture);
        assertEquals(Endpoint.State.FAILED, endpoint.state());
    }

    private void othersCarryOn(RuleFixture fixture) {
        CheckedStream out = fixture.flow(0, 2);
        CheckedStream in = fixture.flow(2, 0);
        fixture.carry(fixture.flow(0, 1), 100);
        fixture.offer(out, 100);
        fixture.offer(in, 100);
        fixture.pause(fixture.context(1));
        killAndNotice(fixture);
        fixture.carry(out, 100);
        fixture.carry(in, 100);
    }
}
