package io.jbtl.tck.rules;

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

/** The rules of closing. The layer's progress throws if a peer is reported as failed, so each of these checks that none is. */
public final class CloseRules {
    public static final List<Rule> ALL = List.of(
            new Rule("4.1", "The last messages of a rank that closes still arrive", 2, CloseRules::lastMessages),
            new Rule("4.2", "So does a lone message that is followed by close at once", 2, CloseRules::loneMessage),
            new Rule("4.3", "A rank that closed has not failed, and sends to it throw", 3, CloseRules::noFailure),
            new Rule("4.4", "Close does not wait for a peer that has all its messages", 2, CloseRules::notCollective),
            new Rule("4.5", "Close does not wait for a wire-up that carried nothing", 2, CloseRules::unanswered),
            new Rule("4.6", "A send to a rank that closed before any wire-up ends in an error", 2, CloseRules::late),
            new Rule("4.7", "Use after close throws, and a second close does nothing", 2, CloseRules::useAfterClose));

    private CloseRules() {}

    private static void lastMessages(RuleFixture fixture) throws InterruptedException {
        CheckedStream flow = fixture.flow(0, 1);
        fixture.carry(flow, 100);
        fixture.pause(fixture.context(1));
        FlowRules.fill(fixture, flow);
        fixture.context(1);
        fixture.offer(flow, 20);
        fixture.until(
                flow, () -> flow.trySend(SendForm.COMPLETION, flow.endpoint().maxSendSize()));
        closeSender(fixture, flow);
    }

    private static void loneMessage(RuleFixture fixture) throws InterruptedException {
        CheckedStream flow = fixture.flow(0, 1);
        fixture.until(flow, () -> flow.trySend(SendForm.COMPLETION, 8));
        closeSender(fixture, flow);
    }

    private static void closeSender(RuleFixture fixture, CheckedStream flow) throws InterruptedException {
        fixture.closeRank(0);
        assertEquals(0, flow.uncompleted(), "completions that close left out");
        Endpoint back = fixture.context(1).endpoint(0);
        fixture.until(back, () -> back.state() == Endpoint.State.CLOSED);
        assertTrue(flow.isDrained(), () -> "the endpoint closed before " + flow);
    }

    private static void noFailure(RuleFixture fixture) throws InterruptedException {
        CheckedStream flow = fixture.flow(0, 1);
        CheckedStream other = fixture.flow(0, 2);
        fixture.carry(flow, 100);
        fixture.closeRank(1);
        fixture.until(flow, () -> flow.endpoint().state() == Endpoint.State.CLOSED);
        for (SendForm form : SendForm.values()) {
            PeerException error = assertThrows(PeerException.class, () -> flow.trySend(form, 8));
            assertTrue(error.closedInOrder() && error.rank() == 1, error::getMessage);
        }
        fixture.carry(other, 100);
    }

    private static void notCollective(RuleFixture fixture) throws InterruptedException {
        CheckedStream flow = fixture.flow(0, 1);
        fixture.carry(flow, 100);
        fixture.settle();
        fixture.pause(fixture.context(1));
        closeSender(fixture, flow);
    }

    private static void unanswered(RuleFixture fixture) throws InterruptedException {
        Endpoint endpoint = fixture.context(0).endpoint(1);
        fixture.settle();
        assertEquals(Endpoint.State.CONNECTING, endpoint.state());
        fixture.closeRank(0);
        fixture.context(1);
        fixture.settle();
    }

    /** A rank that never heard of us could not tell us, so here it may count as failed. */
    private static void late(RuleFixture fixture) throws InterruptedException {
        fixture.closeRank(1);
        Context context = fixture.context(0);
        context.onPeerFailure(_ -> {});
        CheckedStream flow = new CheckedStream(0, 0, Endpoint.NO_LEVEL).sendOn(context.endpoint(1));
        PeerException error =
                assertThrows(PeerException.class, () -> fixture.until(flow, () -> flow.trySend(SendForm.ARRAY, 8)));
        assertEquals(1, error.rank());
    }

    private static void useAfterClose(RuleFixture fixture) throws InterruptedException {
        Context context = fixture.context(0);
        List<Fragment> kept = new ArrayList<>();
        context.onReceive(1, kept::add);
        fixture.offer(
                new CheckedStream(1, 1, Endpoint.NO_LEVEL)
                        .sendOn(fixture.context(1).endpoint(0)),
                1);
        fixture.until("a message", () -> !kept.isEmpty());
        CheckedStream flow = fixture.flow(0, 1);
        fixture.carry(flow, 100);
        List<Claim> claims = new ArrayList<>();
        fixture.until("a claim", () -> {
            try (Claim claim = flow.endpoint().tryClaim(0, 0, 8)) {
                return claim != null && claims.add(claim);
            }
        });
        fixture.closeRank(0);
        for (SendForm form : SendForm.values()) {
            assertThrows(IllegalStateException.class, () -> flow.trySend(form, 8));
        }
        assertThrows(IllegalStateException.class, context::progress);
        assertThrows(IllegalStateException.class, () -> context.endpoint(1));
        assertThrows(IllegalStateException.class, () -> fixture.btl(0).context(0));
        assertThrows(IllegalStateException.class, () -> kept.getFirst().getByte(0));
        assertThrows(IllegalStateException.class, () -> claims.getFirst().putLong(0, 0));
        context.wakeUp();
        assertTrue(flow.endpoint().toString().contains("rank 1"));
        assertTrue(
                fixture.btl(0).counters().values().stream().anyMatch(c -> c.getOrDefault("messages_sent", 0L) == 100));
        fixture.btl(0).close();
    }
}
