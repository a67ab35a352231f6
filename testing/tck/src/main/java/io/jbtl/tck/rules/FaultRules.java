package io.jbtl.tck.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.PeerException;
import java.util.ArrayList;
import java.util.List;

/** The rules about handlers that throw, unknown tags and peers that are declared failed. */
public final class FaultRules {
    public static final List<Rule> ALL = List.of(
            new Rule("5.1", "A handler that throws loses no other message", 2, FaultRules::throwingHandler),
            new Rule("5.2", "A message whose tag has no handler is reported, and loses no other", 2, FaultRules::noTag),
            new Rule("5.3", "A handler may not make progress or close", 2, FaultRules::reentry),
            new Rule("5.4", "A rank can be given up from a handler, and the others carry on", 3, FaultRules::givenUp),
            new Rule(
                    "5.5", "A rank that is given up is heard no more, and learns of it", 3, FaultRules::givenUpSender));

    private static final int ODD = 77;

    private FaultRules() {}

    /** Sends one message with the odd tag amid a flow, and returns what the receiver's progress threw. */
    private static BtlException errorAmid(RuleFixture fixture, CheckedStream flow) {
        List<BtlException> errors = new ArrayList<>();
        Context receiver = fixture.context(1);
        fixture.pause(receiver);
        long middle = flow.sent() + 50;
        boolean[] sent = {false};
        fixture.until(flow, () -> {
            try {
                receiver.progress();
            } catch (BtlException e) {
                errors.add(e);
            }
            sent[0] = sent[0]
                    || (flow.sendUpTo(middle)
                            && !flow.endpoint()
                                    .trySend(ODD, 0, new byte[8], 0, 8)
                                    .shouldRetry());
            return sent[0] && flow.sendUpTo(middle + 50) && flow.isDrained();
        });
        assertEquals(1, errors.size(), errors::toString);
        assertEquals(List.of(), List.of(errors.getFirst().getSuppressed()));
        return errors.getFirst();
    }

    private static void throwingHandler(RuleFixture fixture) {
        Error thrown = new StackOverflowError("the handler's own");
        fixture.context(1).onReceive(ODD, _ -> {
            throw thrown;
        });
        assertSame(thrown, errorAmid(fixture, fixture.flow(0, 1)).getCause());
    }

    private static void noTag(RuleFixture fixture) {
        String message = String.valueOf(errorAmid(fixture, fixture.flow(0, 1)).getMessage());
        assertTrue(message.contains("tag " + ODD) && message.contains("rank 0"), message);
    }

    private static void reentry(RuleFixture fixture) {
        Context context = fixture.context(1);
        context.onReceive(ODD, _ -> {
            assertThrows(IllegalStateException.class, fixture.btl(1)::close);
            context.progress();
        });
        Throwable cause = errorAmid(fixture, fixture.flow(0, 1)).getCause();
        assertTrue(cause instanceof IllegalStateException, () -> String.valueOf(cause));
    }

    private static void givenUp(RuleFixture fixture) {
        Context context = fixture.context(0);
        List<PeerException> failures = new ArrayList<>();
        context.onPeerFailure(failures::add);
        fixture.context(1).onPeerFailure(_ -> {});
        context.onReceive(ODD, fragment -> context.declareFailed(fragment.source(), "it was too slow"));
        CheckedStream flow = fixture.flow(0, 1);
        fixture.carry(flow, 100);
        fixture.offer(
                new CheckedStream(1, ODD, Endpoint.NO_LEVEL)
                        .sendOn(fixture.context(1).endpoint(0)),
                1);
        fixture.until("the failure", () -> !failures.isEmpty());
        assertSame(failures.getFirst(), assertThrows(PeerException.class, () -> flow.trySend(SendForm.ARRAY, 8)));
        assertEquals(Endpoint.State.FAILED, context.endpoint(1, 3).state());
        fixture.carry(fixture.flow(0, 2), 100);
        assertEquals(List.of(1), failures.stream().map(PeerException::rank).toList());
    }

    private static void givenUpSender(RuleFixture fixture) {
        Context receiver = fixture.context(0);
        int[] delivered = {0};
        receiver.onPeerFailure(_ -> {});
        receiver.onReceive(ODD, fragment -> {
            delivered[0]++;
            receiver.declareFailed(fragment.source(), "it was not wanted");
        });
        List<PeerException> failures = new ArrayList<>();
        fixture.context(1).onPeerFailure(failures::add);
        Endpoint endpoint = fixture.context(1).endpoint(0);
        int[] unsent = {3};
        fixture.until("the sender to hear that it was given up", () -> {
            while (unsent[0] > 0
                    && endpoint.state() == Endpoint.State.READY
                    && !endpoint.trySend(ODD, 0, 0).shouldRetry()) {
                unsent[0]--;
            }
            return !failures.isEmpty();
        });
        assertEquals(1, delivered[0]);

        // This one is given up before it makes contact, and only waits.
        receiver.declareFailed(2, "it was not wanted either");
        fixture.context(2).onPeerFailure(failures::add);
        var _ = fixture.context(2).endpoint(0);
        fixture.until("the rank that waits to hear that it was given up", () -> failures.size() == 2);
    }
}
