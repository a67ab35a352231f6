package io.jbtl.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jbtl.spi.Claim;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fragment;
import io.jbtl.spi.PeerException;
import java.util.ArrayList;
import java.util.List;

/** How it ends. The layer's progress throws if a peer is reported as failed, so each of these checks that none is. */
final class CloseRules {
    static final List<Rule> ALL = List.of(
            new Rule("4.1", "The last messages of a rank that closes still arrive", 2, CloseRules::lastMessages),
            new Rule("4.2", "So does a lone message that is followed by close at once", 2, CloseRules::loneMessage),
            new Rule("4.3", "A rank that closed has not failed, and sends to it throw", 3, CloseRules::noFailure),
            new Rule("4.4", "Close does not wait for a peer that has all its messages", 2, CloseRules::notCollective),
            new Rule("4.5", "Close does not wait for a wire-up that carried nothing", 2, CloseRules::unanswered),
            new Rule("4.6", "A send to a rank that closed before any wire-up ends in an error", 2, CloseRules::late),
            new Rule("4.7", "Use after close throws, and a second close does nothing", 2, CloseRules::useAfterClose));

    private CloseRules() {}

    private static void lastMessages(Stage stage) throws InterruptedException {
        Flow flow = stage.flow(0, 1);
        stage.carry(flow, 100);
        stage.pause(stage.context(1));
        FlowRules.fill(stage, flow);
        stage.context(1);
        stage.offer(flow, 20);
        stage.until(flow, () -> flow.trySend(Form.COMPLETION, flow.endpoint().maxSendSize()));
        closeSender(stage, flow);
    }

    private static void loneMessage(Stage stage) throws InterruptedException {
        Flow flow = stage.flow(0, 1);
        stage.until(flow, () -> flow.trySend(Form.COMPLETION, 8));
        closeSender(stage, flow);
    }

    private static void closeSender(Stage stage, Flow flow) throws InterruptedException {
        stage.closeRank(0);
        assertEquals(0, flow.uncompleted(), "completions that close left out");
        Endpoint back = stage.context(1).endpoint(0);
        stage.until(back, () -> back.state() == Endpoint.State.CLOSED);
        assertTrue(flow.isDrained(), () -> "the endpoint closed before " + flow);
    }

    private static void noFailure(Stage stage) throws InterruptedException {
        Flow flow = stage.flow(0, 1);
        Flow other = stage.flow(0, 2);
        stage.carry(flow, 100);
        stage.closeRank(1);
        stage.until(flow, () -> flow.endpoint().state() == Endpoint.State.CLOSED);
        for (Form form : Form.values()) {
            PeerException error = assertThrows(PeerException.class, () -> flow.trySend(form, 8));
            assertTrue(error.closedInOrder() && error.rank() == 1, error::getMessage);
        }
        stage.carry(other, 100);
    }

    private static void notCollective(Stage stage) throws InterruptedException {
        Flow flow = stage.flow(0, 1);
        stage.carry(flow, 100);
        stage.settle();
        stage.pause(stage.context(1));
        closeSender(stage, flow);
    }

    private static void unanswered(Stage stage) throws InterruptedException {
        Endpoint endpoint = stage.context(0).endpoint(1);
        stage.settle();
        assertEquals(Endpoint.State.CONNECTING, endpoint.state());
        stage.closeRank(0);
        stage.context(1);
        stage.settle();
    }

    /** A rank that never heard of us could not tell us, so here it may count as failed. */
    private static void late(Stage stage) throws InterruptedException {
        stage.closeRank(1);
        Context context = stage.context(0);
        context.onPeerFailure(_ -> {});
        Flow flow = new Flow(0, 0, Endpoint.NO_LEVEL).sendOn(context.endpoint(1));
        PeerException error =
                assertThrows(PeerException.class, () -> stage.until(flow, () -> flow.trySend(Form.ARRAY, 8)));
        assertEquals(1, error.rank());
    }

    private static void useAfterClose(Stage stage) throws InterruptedException {
        Context context = stage.context(0);
        List<Fragment> kept = new ArrayList<>();
        context.onReceive(1, kept::add);
        stage.offer(new Flow(1, 1, Endpoint.NO_LEVEL).sendOn(stage.context(1).endpoint(0)), 1);
        stage.until("a message", () -> !kept.isEmpty());
        Flow flow = stage.flow(0, 1);
        stage.carry(flow, 100);
        List<Claim> claims = new ArrayList<>();
        stage.until("a claim", () -> {
            try (Claim claim = flow.endpoint().tryClaim(0, 0, 8)) {
                return claim != null && claims.add(claim);
            }
        });
        stage.closeRank(0);
        for (Form form : Form.values()) {
            assertThrows(IllegalStateException.class, () -> flow.trySend(form, 8));
        }
        assertThrows(IllegalStateException.class, context::progress);
        assertThrows(IllegalStateException.class, () -> context.endpoint(1));
        assertThrows(IllegalStateException.class, () -> stage.btl(0).context(0));
        assertThrows(IllegalStateException.class, () -> kept.getFirst().getByte(0));
        assertThrows(IllegalStateException.class, () -> claims.getFirst().putLong(0, 0));
        context.wakeUp();
        assertTrue(flow.endpoint().toString().contains("rank 1"));
        assertTrue(stage.btl(0).counters().values().stream().anyMatch(c -> c.getOrDefault("messages_sent", 0L) == 100));
        stage.btl(0).close();
    }
}
