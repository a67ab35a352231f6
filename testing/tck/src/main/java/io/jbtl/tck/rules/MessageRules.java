package io.jbtl.tck.rules;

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

/** The rules about the content, size and order of messages. */
public final class MessageRules {
    public static final List<Rule> ALL = List.of(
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

    private static void intact(RuleFixture fixture) {
        CheckedStream flow = fixture.flow(0, 1, Endpoint.NO_LEVEL, Context.MAX_TAG);
        for (SendForm form : SendForm.values()) {
            IntStream nearPowers =
                    IntStream.range(8, 21).flatMap(bit -> IntStream.of(-1, 0, 1).map(d -> (1 << bit) + d));
            IntStream.concat(IntStream.rangeClosed(0, 130), nearPowers)
                    .filter(length -> length <= form.limit(flow.endpoint()))
                    .forEach(length -> fixture.until(flow, () -> flow.trySend(form, length)));
        }
        fixture.carry(flow, 0);
    }

    private static void ordered(RuleFixture fixture) {
        CheckedStream flow = fixture.flow(0, 1);
        for (int burst = 1; burst <= 1024; burst *= 2) {
            fixture.carry(flow, burst);
        }
        fixture.settle();
        fixture.checkRoute(flow.endpoint());
    }

    private static void allToAll(RuleFixture fixture) {
        int count = 400;
        fixture.ranks().run(btl -> {
            Context context = btl.context(0);
            List<CheckedStream> incoming = IntStream.range(0, btl.size())
                    .mapToObj(rank -> new CheckedStream(rank, rank, Endpoint.NO_LEVEL).receiveIn(context))
                    .toList();
            List<CheckedStream> outgoing = IntStream.range(0, btl.size())
                    .mapToObj(rank ->
                            new CheckedStream(btl.rank(), btl.rank(), Endpoint.NO_LEVEL).sendOn(context.endpoint(rank)))
                    .toList();
            fixture.until(
                    context,
                    outgoing,
                    () -> outgoing.stream()
                                    .filter(flow -> !flow.sendUpTo(count))
                                    .count()
                            == 0);
            fixture.until(context, incoming, () -> incoming.stream().allMatch(flow -> flow.received() == count));
            btl.close();
        });
    }

    private static void source(RuleFixture fixture) {
        List<Endpoint> askers = new ArrayList<>();
        List<String> answers = new ArrayList<>();
        fixture.context(2).onReceive(ASK, fragment -> {
            assertEquals(fragment.header(), fragment.source(), "the source");
            if (fragment.endpoint()
                    .trySend(ANSWER, fragment.source(), NOTHING, 0, 0)
                    .shouldRetry()) {
                askers.add(fragment.endpoint());
            }
        });
        for (int rank : List.of(0, 1)) {
            Context context = fixture.context(rank);
            context.onReceive(ANSWER, f -> answers.add(f.source() + " answers " + f.header() + " at " + rank));
            fixture.until(
                    "a send",
                    () -> !context.endpoint(2).trySend(ASK, rank, NOTHING, 0, 0).shouldRetry());
        }
        fixture.until("both answers", () -> {
            askers.removeIf(
                    asker -> !asker.trySend(ANSWER, asker.rank(), NOTHING, 0, 0).shouldRetry());
            return askers.isEmpty() && answers.size() >= 2;
        });
        assertEquals(
                List.of("2 answers 0 at 0", "2 answers 1 at 1"),
                answers.stream().sorted().toList());
    }

    private static void self(RuleFixture fixture) {
        CheckedStream flow = fixture.flow(0, 0);
        fixture.until(flow, () -> {
            long before = flow.received();
            boolean done = flow.sendUpTo(1000);
            assertEquals(before, flow.received(), "messages handled inside a send");
            return done;
        });
        fixture.carry(flow, 0);
    }

    private static void limits(RuleFixture fixture) {
        for (CheckedStream flow : List.of(fixture.flow(0, 1), fixture.flow(1, 1))) {
            Endpoint endpoint = flow.endpoint();
            List<Integer> first = List.of(endpoint.eagerLimit(), endpoint.maxSendSize());
            for (int warmUp : List.of(0, 200)) { // A provider may move a busy endpoint to another path.
                fixture.carry(flow, warmUp);
                assertEquals(first, List.of(endpoint.eagerLimit(), endpoint.maxSendSize()), "the limits");
                for (SendForm form : SendForm.values()) {
                    int limit = form.limit(endpoint);
                    fixture.until(flow, () -> flow.trySend(form, limit));
                    assertThrows(IllegalArgumentException.class, () -> flow.trySend(form, limit + 1));
                }
            }
            fixture.carry(flow, 1);
        }
    }

    private static void copies(RuleFixture fixture) {
        int count = 100;
        int[] arrived = {0};
        Endpoint endpoint = fixture.context(0).endpoint(1);
        fixture.context(1).onReceive(ASK, fragment -> {
            assertEquals(arrived[0], fragment.getByte(0), "the first byte");
            assertEquals(arrived[0]++, fragment.getByte(fragment.length() - 1), "the last byte");
        });
        for (int i = 0; i < count; i++) {
            int length = i % 2 == 0 ? 8 : endpoint.eagerLimit();
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment data = arena.allocate(length).fill((byte) i);
                fixture.until(
                        "a send",
                        () -> !endpoint.trySend(ASK, 0, data, 0, length).shouldRetry());
                data.fill((byte) -1);
            }
        }
        fixture.until("the messages", () -> arrived[0] == count);
    }

    private static void aborts(RuleFixture fixture) {
        CheckedStream flow = fixture.flow(0, 1);
        Endpoint endpoint = flow.endpoint();
        MemorySegment freed;
        try (Arena arena = Arena.ofConfined()) {
            freed = arena.allocate(endpoint.maxSendSize());
        }
        for (int length : List.of(1, 32, endpoint.eagerLimit(), 8, endpoint.eagerLimit())) {
            fixture.until("a claim", () -> {
                try (Claim claim = endpoint.tryClaim(0, -1, length)) {
                    return claim != null && claim.putByte(length - 1, (byte) -1) != null;
                }
            });
            fixture.offer(flow, 1);
            fixture.until("a send to throw", () -> sendThrows(endpoint, freed, length));
            fixture.offer(flow, 1);
            fixture.until("a send to throw", () -> sendThrows(endpoint, freed, endpoint.maxSendSize()));
            fixture.carry(flow, 50);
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
