package io.jbtl.tck;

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

/** What rank 0 sees when rank 1 dies. */
final class FailureRules {
    private final IntConsumer killer;

    FailureRules(IntConsumer killer) {
        this.killer = killer;
    }

    List<Rule> all() {
        return List.of(
                new Rule("7.1", "A dead peer is reported once, however many endpoints lead to it", 2, this::once),
                new Rule("7.2", "Its outstanding operations complete, and later ones fail at once", 2, this::later),
                new Rule("7.3", "A peer that we only receive from is reported too", 2, this::receiveOnly),
                new Rule("7.4", "So is one that dies during wire-up", 2, this::duringWireUp),
                new Rule("7.5", "The other peers carry on", 3, this::othersCarryOn));
    }

    /** Kills rank 1, and checks that rank 0 hears of it exactly once. */
    private PeerException killAndNotice(Stage stage) {
        List<PeerException> failures = new ArrayList<>();
        stage.context(0).onPeerFailure(failures::add);
        killer.accept(1);
        stage.until("the failure of rank 1", () -> !failures.isEmpty());
        stage.settle();
        assertEquals(List.of(1), failures.stream().map(PeerException::rank).toList());
        assertFalse(failures.getFirst().closedInOrder());
        return failures.getFirst();
    }

    private void once(Stage stage) {
        List<Flow> flows = List.of(stage.flow(0, 1), stage.flow(0, 1, 0, 5), stage.flow(0, 1, 9, 6));
        flows.forEach(flow -> stage.carry(flow, 100));
        stage.pause(stage.context(1));
        killAndNotice(stage);
        flows.forEach(
                flow -> assertEquals(Endpoint.State.FAILED, flow.endpoint().state()));
    }

    private void later(Stage stage) {
        Flow flow = stage.flow(0, 1);
        stage.carry(flow, 100);
        Region region = stage.context(1).allocate(Long.BYTES);
        stage.pause(stage.context(1));
        FlowRules.fill(stage, flow);
        // The owner makes no progress, so it cannot have granted access, and the get must be outstanding.
        List<Optional<BtlException>> ends = new ArrayList<>();
        Window window = Window.of(stage, 0, 1, region);
        window.post(() -> window.remote().tryGetArray(0, new long[1], 0, 1, e -> ends.add(Optional.ofNullable(e))));
        window.post(() -> window.endpoint().tryFlush(e -> ends.add(Optional.ofNullable(e))));
        Optional<BtlException> failure = Optional.of(killAndNotice(stage));
        assertEquals(List.of(failure, failure), ends, "the completions");
        assertEquals(0, flow.uncompleted(), "completions that did not fire");
        for (Form form : Form.values()) {
            assertEquals(
                    1,
                    assertThrows(PeerException.class, () -> flow.trySend(form, 8))
                            .rank());
        }
    }

    private void receiveOnly(Stage stage) {
        stage.carry(stage.flow(1, 0), 100);
        stage.pause(stage.context(1));
        killAndNotice(stage);
    }

    private void duringWireUp(Stage stage) {
        Endpoint endpoint = stage.context(0).endpoint(1);
        stage.settle();
        killAndNotice(stage);
        assertEquals(Endpoint.State.FAILED, endpoint.state());
    }

    private void othersCarryOn(Stage stage) {
        Flow out = stage.flow(0, 2);
        Flow in = stage.flow(2, 0);
        stage.carry(stage.flow(0, 1), 100);
        stage.offer(out, 100);
        stage.offer(in, 100);
        stage.pause(stage.context(1));
        killAndNotice(stage);
        stage.carry(out, 100);
        stage.carry(in, 100);
    }
}
