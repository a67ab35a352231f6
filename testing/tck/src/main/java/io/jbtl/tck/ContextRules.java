package io.jbtl.tck;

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

/** Where it arrives, and on which threads. */
final class ContextRules {
    static final List<Rule> ALL = List.of(
            new Rule("3.1", "Context i reaches the peer's context i modulo its count", 2, ContextRules::modulo),
            new Rule("3.2", "A context that its owner has not opened gives back-pressure", 2, ContextRules::unopened),
            new Rule("3.3", "Contexts connect and send at once, each on its own thread", 2, ContextRules::parallel),
            new Rule("3.4", "The thread in a context may change between calls", 2, ContextRules::handOver),
            new Rule("3.5", "A second thread in a context gets an error, and does no harm", 2, ContextRules::intruder));

    private static final int BACK = 10;

    private ContextRules() {}

    private static void modulo(Stage stage) {
        stage.contextCounts(3, 2);
        assertEquals(
                List.of(3, 2), List.of(stage.btl(0).contextCount(), stage.btl(1).contextCount()));
        for (int index = 0; index < 3; index++) {
            Flow there = new Flow(0, index, Endpoint.NO_LEVEL)
                    .sendOn(stage.context(0, index).endpoint(1));
            Flow back = new Flow(1, BACK + index, Endpoint.NO_LEVEL).receiveIn(stage.context(0, index));
            stage.context(1, index % 2).onReceive(index, fragment -> {
                there.check(fragment);
                back.sendOn(fragment.endpoint());
            });
            stage.carry(there, 30);
            stage.carry(back, 30);
        }
    }

    private static void unopened(Stage stage) {
        stage.contextCounts(2, 2);
        for (int index : List.of(0, 1)) {
            Flow flow = new Flow(0, 0, Endpoint.NO_LEVEL)
                    .sendOn(stage.context(0, index).endpoint(1));
            stage.settle();
            for (Form form : Form.values()) {
                assertFalse(flow.trySend(form, 8), "a message for context " + index + " was accepted");
            }
            assertEquals(Endpoint.State.CONNECTING, flow.endpoint().state());
            flow.receiveIn(stage.context(1, index));
            stage.carry(flow, 10);
            assertEquals(Endpoint.State.READY, flow.endpoint().state());
        }
    }

    private static void parallel(Stage stage) throws InterruptedException {
        int count = 300;
        stage.contextCounts(3, 3);
        AtomicInteger unfinished = new AtomicInteger(6);
        List<Future<Long>> threads = new ArrayList<>();
        for (int i = 0; i < 6; i++) {
            Btl btl = stage.btl(i % 2);
            int index = i / 2;
            int peer = 1 - btl.rank();
            threads.add(stage.fork(() -> {
                Context context = btl.context(index);
                Flow in = new Flow(peer, index, Endpoint.NO_LEVEL).receiveIn(context);
                Flow out = new Flow(btl.rank(), index, Endpoint.NO_LEVEL).sendOn(context.endpoint(peer));
                try {
                    stage.until(context, List.of(out, in), () -> out.sendUpTo(count) && in.received() >= count);
                } finally {
                    unfinished.decrementAndGet();
                }
                stage.until(context, "the other contexts", () -> unfinished.get() == 0);
                return in.received();
            }));
        }
        for (Future<Long> thread : threads) {
            assertEquals(count, stage.join("a context's thread", thread));
        }
    }

    private static void handOver(Stage stage) throws InterruptedException {
        Flow flow = stage.flow(0, 1);
        for (int turn = 1; turn <= 24; turn++) {
            Future<Long> thread = stage.fork(() -> {
                stage.carry(flow, 10);
                return flow.received();
            });
            assertEquals(turn * 10L, stage.join("the next thread", thread));
        }
    }

    private static void intruder(Stage stage) {
        Flow flow = stage.flow(0, 1);
        Context context = stage.context(1);
        List<String> errors = new ArrayList<>();
        context.onReceive(BACK, _ -> {
            Future<String> second = stage.fork(() -> String.valueOf(
                    assertThrows(IllegalStateException.class, context::progress).getMessage()));
            try {
                errors.add(stage.join("the second thread", second));
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        });
        stage.until(
                flow, () -> !flow.endpoint().trySend(BACK, 0, new byte[0], 0, 0).shouldRetry());
        stage.carry(flow, 50);
        assertTrue(errors.size() == 1 && errors.getFirst().contains("two threads"), errors::toString);
    }
}
