package io.jbtl.tck;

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

/** What the user gets wrong, or gives up on. */
final class FaultRules {
    static final List<Rule> ALL = List.of(
            new Rule("5.1", "A handler that throws loses no other message", 2, FaultRules::throwingHandler),
            new Rule("5.2", "A message whose tag has no handler is reported, and loses no other", 2, FaultRules::noTag),
            new Rule("5.3", "A handler may not make progress or close", 2, FaultRules::reentry),
            new Rule("5.4", "A rank can be given up from a handler, and the others carry on", 3, FaultRules::givenUp),
            new Rule(
                    "5.5", "A rank that is given up is heard no more, and learns of it", 3, FaultRules::givenUpSender));

    private static final int ODD = 77;

    private FaultRules() {}

    /** Sends one message with the odd tag amid a flow, and returns what the receiver's progress threw. */
    private static BtlException errorAmid(Stage stage, Flow flow) {
        List<BtlException> errors = new ArrayList<>();
        Context receiver = stage.context(1);
        stage.pause(receiver);
        long middle = flow.sent() + 50;
        boolean[] sent = {false};
        stage.until(flow, () -> {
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

    private static void throwingHandler(Stage stage) {
        Error thrown = new StackOverflowError("the handler's own");
        stage.context(1).onReceive(ODD, _ -> {
            throw thrown;
        });
        assertSame(thrown, errorAmid(stage, stage.flow(0, 1)).getCause());
    }

    private static void noTag(Stage stage) {
        String message = String.valueOf(errorAmid(stage, stage.flow(0, 1)).getMessage());
        assertTrue(message.contains("tag " + ODD) && message.contains("rank 0"), message);
    }

    private static void reentry(Stage stage) {
        Context context = stage.context(1);
        context.onReceive(ODD, _ -> {
            assertThrows(IllegalStateException.class, stage.btl(1)::close);
            context.progress();
        });
        Throwable cause = errorAmid(stage, stage.flow(0, 1)).getCause();
        assertTrue(cause instanceof IllegalStateException, () -> String.valueOf(cause));
    }

    private static void givenUp(Stage stage) {
        Context context = stage.context(0);
        List<PeerException> failures = new ArrayList<>();
        context.onPeerFailure(failures::add);
        stage.context(1).onPeerFailure(_ -> {});
        context.onReceive(ODD, fragment -> context.declareFailed(fragment.source(), "it was too slow"));
        Flow flow = stage.flow(0, 1);
        stage.carry(flow, 100);
        stage.offer(new Flow(1, ODD, Endpoint.NO_LEVEL).sendOn(stage.context(1).endpoint(0)), 1);
        stage.until("the failure", () -> !failures.isEmpty());
        assertSame(failures.getFirst(), assertThrows(PeerException.class, () -> flow.trySend(Form.ARRAY, 8)));
        assertEquals(Endpoint.State.FAILED, context.endpoint(1, 3).state());
        stage.carry(stage.flow(0, 2), 100);
        assertEquals(List.of(1), failures.stream().map(PeerException::rank).toList());
    }

    private static void givenUpSender(Stage stage) {
        Context receiver = stage.context(0);
        int[] delivered = {0};
        receiver.onPeerFailure(_ -> {});
        receiver.onReceive(ODD, fragment -> {
            delivered[0]++;
            receiver.declareFailed(fragment.source(), "it was not wanted");
        });
        List<PeerException> failures = new ArrayList<>();
        stage.context(1).onPeerFailure(failures::add);
        Endpoint endpoint = stage.context(1).endpoint(0);
        int[] unsent = {3};
        stage.until("the sender to hear that it was given up", () -> {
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
        stage.context(2).onPeerFailure(failures::add);
        var _ = stage.context(2).endpoint(0);
        stage.until("the rank that waits to hear that it was given up", () -> failures.size() == 2);
    }
}
