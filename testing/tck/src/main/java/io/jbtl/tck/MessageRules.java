package io.jbtl.tck;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jbtl.spi.Claim;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** What arrives. */
final class MessageRules {
    static final List<Rule> ALL = List.of(
            new Rule("1.1", "A message of any size arrives with its tag, header and bytes", 2, MessageRules::intact),
            new Rule("1.2", "Messages arrive once and in order, whichever form sent each", 2, MessageRules::ordered),
            new Rule("1.3", "That holds while all ranks connect and send at once", 3, MessageRules::allToAll),
            new Rule("1.4", "The receiver learns the source, and can answer from its handler", 3, MessageRules::source),
            new Rule("1.5", "A rank reaches itself, and its handlers run only in progress", 1, MessageRules::self),
            new Rule(
                    "1.6", "A send of exactly the limit passes, and one byte more is refused", 2, MessageRules::limits),
            new Rule("1.7", "The bytes of an immediate send are the caller's again at once", 2, MessageRules::copies),
            new Rule("1.8", "A claim that is given up, or a send that throws, sends nothing", 2, MessageRules::aborts));

    private static final int ASK = 100;
    private static final int ANSWER = Context.MAX_TAG;
    private static final byte[] NOTHING = {};

    private MessageRules() {}

    private static void intact(Stage stage) {
        Flow flow = stage.flow(0, 1, Endpoint.NO_LEVEL, Context.MAX_TAG);
        for (Form form : Form.values()) {
            IntStream nearPowers =
                    IntStream.range(8, 21).flatMap(bit -> IntStream.of(-1, 0, 1).map(d -> (1 << bit) + d));
            IntStream.concat(IntStream.rangeClosed(0, 130), nearPowers)
                    .filter(length -> length <= form.limit(flow.endpoint()))
                    .forEach(length -> stage.until(flow, () -> flow.trySend(form, length)));
        }
        stage.carry(flow, 0);
    }

    private static void ordered(Stage stage) {
        Flow flow = stage.flow(0, 1);
        for (int burst = 1; burst <= 1024; burst *= 2) {
            stage.carry(flow, burst);
        }
        stage.settle();
        stage.checkRoute(flow.endpoint());
    }

    private static void allToAll(Stage stage) {
        int count = 400;
        stage.ranks().run(btl -> {
            Context context = btl.context(0);
            List<Flow> incoming = IntStream.range(0, btl.size())
                    .mapToObj(rank -> new Flow(rank, rank, Endpoint.NO_LEVEL).receiveIn(context))
                    .toList();
            List<Flow> outgoing = IntStream.range(0, btl.size())
                    .mapToObj(
                            rank -> new Flow(btl.rank(), btl.rank(), Endpoint.NO_LEVEL).sendOn(context.endpoint(rank)))
                    .toList();
            stage.until(
                    context,
                    outgoing,
                    () -> outgoing.stream()
                                    .filter(flow -> !flow.sendUpTo(count))
                                    .count()
                            == 0);
            stage.until(context, incoming, () -> incoming.stream().allMatch(flow -> flow.received() == count));
            btl.close();
        });
    }

    private static void source(Stage stage) {
        List<Endpoint> askers = new ArrayList<>();
        List<String> answers = new ArrayList<>();
        stage.context(2).onReceive(ASK, fragment -> {
            assertEquals(fragment.header(), fragment.source(), "the source");
            if (fragment.endpoint()
                    .trySend(ANSWER, fragment.source(), NOTHING, 0, 0)
                    .shouldRetry()) {
                askers.add(fragment.endpoint());
            }
        });
        for (int rank : List.of(0, 1)) {
            Context context = stage.context(rank);
            context.onReceive(ANSWER, f -> answers.add(f.source() + " answers " + f.header() + " at " + rank));
            stage.until(
                    "a send",
                    () -> !context.endpoint(2).trySend(ASK, rank, NOTHING, 0, 0).shouldRetry());
        }
        stage.until("both answers", () -> {
            askers.removeIf(
                    asker -> !asker.trySend(ANSWER, asker.rank(), NOTHING, 0, 0).shouldRetry());
            return askers.isEmpty() && answers.size() >= 2;
        });
        assertEquals(
                List.of("2 answers 0 at 0", "2 answers 1 at 1"),
                answers.stream().sorted().toList());
    }

    private static void self(Stage stage) {
        Flow flow = stage.flow(0, 0);
        stage.until(flow, () -> {
            long before = flow.received();
            boolean done = flow.sendUpTo(1000);
            assertEquals(before, flow.received(), "messages handled inside a send");
            return done;
        });
        stage.carry(flow, 0);
    }

    private static void limits(Stage stage) {
        for (Flow flow : List.of(stage.flow(0, 1), stage.flow(1, 1))) {
            Endpoint endpoint = flow.endpoint();
            List<Integer> first = List.of(endpoint.eagerLimit(), endpoint.maxSendSize());
            for (int warmUp : List.of(0, 200)) { // A provider may move a busy endpoint to another path.
                stage.carry(flow, warmUp);
                assertEquals(first, List.of(endpoint.eagerLimit(), endpoint.maxSendSize()), "the limits");
                for (Form form : Form.values()) {
                    int limit = form.limit(endpoint);
                    stage.until(flow, () -> flow.trySend(form, limit));
                    assertThrows(IllegalArgumentException.class, () -> flow.trySend(form, limit + 1));
                }
            }
            stage.carry(flow, 1);
        }
    }

    private static void copies(Stage stage) {
        int count = 100;
        int[] arrived = {0};
        Endpoint endpoint = stage.context(0).endpoint(1);
        stage.context(1).onReceive(ASK, fragment -> {
            assertEquals(arrived[0], fragment.getByte(0), "the first byte");
            assertEquals(arrived[0]++, fragment.getByte(fragment.length() - 1), "the last byte");
        });
        for (int i = 0; i < count; i++) {
            int length = i % 2 == 0 ? 8 : endpoint.eagerLimit();
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment data = arena.allocate(length).fill((byte) i);
                stage.until(
                        "a send",
                        () -> !endpoint.trySend(ASK, 0, data, 0, length).shouldRetry());
                data.fill((byte) -1);
            }
        }
        stage.until("the messages", () -> arrived[0] == count);
    }

    private static void aborts(Stage stage) {
        Flow flow = stage.flow(0, 1);
        Endpoint endpoint = flow.endpoint();
        MemorySegment freed;
        try (Arena arena = Arena.ofConfined()) {
            freed = arena.allocate(endpoint.maxSendSize());
        }
        for (int length : List.of(1, 32, endpoint.eagerLimit(), 8, endpoint.eagerLimit())) {
            stage.until("a claim", () -> {
                try (Claim claim = endpoint.tryClaim(0, -1, length)) {
                    return claim != null && claim.putByte(length - 1, (byte) -1) != null;
                }
            });
            stage.offer(flow, 1);
            stage.until("a send to throw", () -> sendThrows(endpoint, freed, length));
            stage.offer(flow, 1);
            stage.until("a send to throw", () -> sendThrows(endpoint, freed, endpoint.maxSendSize()));
            stage.carry(flow, 50);
        }
        assertTrue(flow.isDrained());
    }

    private static boolean sendThrows(Endpoint endpoint, MemorySegment freed, int length) {
        try {
            boolean accepted =
                    !endpoint.trySend(0, -1, freed, 0, length, _ -> {}).shouldRetry();
            assertFalse(accepted, "a send from freed memory was accepted");
            return false;
        } catch (IllegalStateException expected) {
            return true;
        }
    }
}
