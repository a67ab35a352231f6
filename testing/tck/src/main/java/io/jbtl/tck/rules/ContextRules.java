package io.jbtl.tck.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/** The rules about which context a message reaches, and about threads. */
public final class ContextRules {
    public static final List<Rule> ALL = List.of(
            new Rule("3.1", "Context i reaches the peer's context i modulo its count", 2, ContextRules::modulo),
            new Rule("3.2", "A context that its owner has not opened gives back-pressure", 2, ContextRules::unopened),
            new Rule("3.3", "Contexts connect and send at once, each on its own thread", 2, ContextRules::parallel),
            new Rule("3.4", "The thread in a context may change between calls", 2, ContextRules::handOver),
            new Rule("3.5", "A second thread in a context gets an error, and does no harm", 2, ContextRules::intruder));

    private static final int BACK = 10;

    private ContextRules() {}

    private static void modulo(RuleFixture fixture) {
        fixture.contextCounts(3, 2);
        assertEquals(
                List.of(3, 2),
                List.of(fixture.btl(0).contextCount(), fixture.btl(1).contextCount()));
        for (int index = 0; index < 3; index++) {
            CheckedStream there = new CheckedStream(0, index, Endpoint.NO_LEVEL)
                    .sendOn(fixture.context(0, index).endpoint(1));
            CheckedStream back =
                    new CheckedStream(1, BACK + index, Endpoint.NO_LEVEL).receiveIn(fixture.context(0, index));
            fixture.context(1, index % 2).onReceive(index, fragment -> {
                there.check(fragment);
                back.sendOn(fragment.endpoint());
            });
            fixture.carry(there, 30);
            fixture.carry(back, 30);
        }
    }

    private static void unopened(RuleFixture fixture) {
        fixture.contextCounts(2, 2);
        for (int index : List.of(0, 1)) {
            CheckedStream flow = new CheckedStream(0, 0, Endpoint.NO_LEVEL)
                    .sendOn(fixture.context(0, index).endpoint(1));
            fixture.settle();
            for (SendForm form : SendForm.values()) {
                assertFalse(flow.trySend(form, 8), "a message for context " + index + " was accepted");
            }
            assertEquals(Endpoint.State.CONNECTING, flow.endpoint().state());
            flow.receiveIn(fixture.context(1, index));
            fixture.carry(flow, 10);
            assertEquals(Endpoint.State.READY, flow.endpoint().state());
        }
    }

    private static void parallel(RuleFixture fixture) throws InterruptedException {
        int count = 300;
        fixture.contextCounts(3, 3);
        AtomicInteger unfinished = new AtomicInteger(6);
        List<Future<Long>> threads = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            Btl btl = fixture.btl(i % 2);
            int index = i / 2;
            int peer = 1 - btl.rank();
            threads.add(fixture.fork(() -> {
                Context context = btl.context(index);
                CheckedStream in = new CheckedStream(peer, index, Endpoint.NO_LEVEL).receiveIn(context);
                CheckedStream out =
                        new CheckedStream(btl.rank(), index, Endpoint.NO_LEVEL).sendOn(context.endpoint(peer));
                try {
                    fixture.until(context, List.of(out, in), () -> out.sendUpTo(count) && in.received() >= count);
                } finally {
                    unfinished.decrementAndGet();
                }
                fixture.until(context, "the other contexts", () -> unfinished.get() == 0);
                return in.received();
            }));
        }
        for (Future<Long> thread : threads) {
            assertEquals(count, fixture.join("a context's thread", thread));
        }
    }

    private static void handOver(RuleFixture fixture) throws InterruptedException {
        CheckedStream flow = fixture.flow(0, 1);
        for (int turn = 1; turn <= 24; turn++) {
            Future<Long> thread = fixture.fork(() -> {
                fixture.carry(flow, 10);
                return flow.received();
            });
            assertEquals(turn * 10L, fixture.join("the next thread", thread));
        }
    }

    private static void intruder(RuleFixture fixture) {
        CheckedStream flow = fixture.flow(0, 1);
        Context context = fixture.context(1);
        List<String> errors = new ArrayList<>();
        context.onReceive(BACK, _ -> {
            Future<String> second = fixture.fork(() -> String.valueOf(
                    assertThrows(IllegalStateException.class, context::progress).getMessage()));
            try {
                errors.add(fixture.join("the second thread", second));
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        });
        fixture.until(
                flow, () -> !flow.endpoint().trySend(BACK, 0, new byte[0], 0, 0).shouldRetry());
        fixture.carry(flow, 50);
        assertTrue(errors.size() == 1 && errors.getFirst().contains("two threads"), errors::toString);
    }
}
