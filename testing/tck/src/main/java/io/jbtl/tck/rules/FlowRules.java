package io.jbtl.tck.rules;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.provider.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;

/** The rules of flow control: back-pressure, completions, levels and sleep. */
public final class FlowRules {
    public static final List<Rule> ALL = List.of(
            new Rule("2.1", "Queues are bounded, and back-pressure accepts nothing", 2, FlowRules::backPressure),
            new Rule("2.2", "A completion fires exactly once, and never inside a send", 2, FlowRules::completions),
            new Rule("2.3", "An accepted message leaves even if its sender makes no progress", 2, FlowRules::leaves),
            new Rule("2.4", "Each level has its own queue and its own order", 2, FlowRules::levels),
            new Rule("2.5", "Of the messages that wait, those of higher levels come first", 2, FlowRules::priority),
            new Rule("2.6", "A busy level does not starve a lower one", 2, FlowRules::fairness),
            new Rule("2.7", "A message, or a wake-up from any thread, ends a sleep", 2, FlowRules::sleep));

    private static final long MOST_QUEUED_BYTES = 1 << 28;
    private static final int MOST_QUEUED_MESSAGES = 1 << 20;
    private static final int REFUSALS_WHEN_FULL = 200;
    private static final int WARM_UP = 100;
    private static final byte[] NOTHING = {};

    private FlowRules() {}

    /** Sends until the endpoint refuses for good. The receiver must be paused. */
    static void fill(RuleFixture fixture, CheckedStream flow) {
        SendForm[] forms = SendForm.values();
        int length = flow.endpoint().eagerLimit();
        long most = flow.sent() + Math.min(MOST_QUEUED_MESSAGES, MOST_QUEUED_BYTES / length);
        for (int refusals = 0; refusals < REFUSALS_WHEN_FULL; fixture.step()) {
            refusals = flow.trySend(forms[refusals % forms.length], length) ? 0 : refusals + 1;
            assertTrue(flow.sent() < most, () -> "no back-pressure came: " + flow);
        }
    }

    private static void backPressure(RuleFixture fixture) {
        CheckedStream flow = fixture.flow(0, 1);
        for (int warmUp : List.of(1, WARM_UP)) {
            fixture.carry(flow, warmUp);
            fixture.pause(fixture.context(1));
            fill(fixture, flow);
            fixture.context(1);
            fixture.carry(flow, 1);
        }
    }

    private static void completions(RuleFixture fixture) {
        CheckedStream flow = fixture.flow(0, 1);
        for (int i = 0; i < 300; i++) {
            int length = i % 10 == 0 ? flow.endpoint().maxSendSize() : i % 32;
            fixture.until(flow, () -> flow.trySend(SendForm.COMPLETION, length));
        }
        fixture.carry(flow, 0);
        fixture.settle();
        assertTrue(flow.isDrained(), flow::toString);
    }

    private static void leaves(RuleFixture fixture) {
        CheckedStream flow = fixture.flow(0, 1);
        for (int warmUp : List.of(1, WARM_UP)) {
            fixture.context(0);
            fixture.carry(flow, warmUp);
            fixture.until(flow, () -> flow.trySend(SendForm.ARRAY, 8));
            fixture.pause(fixture.context(0));
            for (int i = 0; i < 5; i++) { // A burst, which a provider may want to pack.
                var _ = flow.trySend(SendForm.ARRAY, 8);
            }
            fixture.until(flow, flow::isDrained);
        }
    }

    private static void levels(RuleFixture fixture) {
        List<CheckedStream> flows = List.of(
                fixture.flow(0, 1, Endpoint.LOWEST_LEVEL, 0),
                fixture.flow(0, 1, Endpoint.NO_LEVEL, 1),
                fixture.flow(0, 1, 0, 2));
        flows.forEach(flow -> fixture.carry(flow, WARM_UP));
        fixture.pause(fixture.context(1));
        for (CheckedStream flow : flows) {
            fixture.offer(flow, 1);
            fill(fixture, flow);
        }
        fixture.context(1);
        flows.forEach(flow -> fixture.carry(flow, 1));
    }

    private static void priority(RuleFixture fixture) {
        int rounds = 20;
        List<Integer> order = new ArrayList<>();
        List<Endpoint> endpoints = new ArrayList<>();
        Context receiver = fixture.context(1);
        receiver.onReceive(0, fragment -> order.add(fragment.endpoint().level()));
        for (int level : List.of(Endpoint.LOWEST_LEVEL, 16, Endpoint.NO_LEVEL, 15, 0)) {
            endpoints.add(fixture.context(0).endpoint(1, level));
        }
        fixture.until(endpoints, () -> endpoints.stream().allMatch(e -> e.state() == Endpoint.State.READY));
        int right = 0;
        for (int round = 0; round < rounds; round++) {
            order.clear();
            fixture.step();
            fixture.pause(receiver);
            for (Endpoint endpoint : endpoints) {
                fixture.until(
                        endpoint, () -> !endpoint.trySend(0, 0, NOTHING, 0, 0).shouldRetry());
            }
            fixture.step();
            RuleFixture.nap();
            fixture.context(1);
            fixture.until("a message at each level", () -> order.size() == endpoints.size());
            right += order.equals(List.of(0, 15, Endpoint.NO_LEVEL, 16, Endpoint.LOWEST_LEVEL)) ? 1 : 0;
        }
        // From outside, a message that is still on its way cannot be told from one that waits.
        assertTrue(right >= rounds / 4, "the levels came in order in " + right + " rounds; the last was " + order);
    }

    private static void fairness(RuleFixture fixture) {
        CheckedStream high = fixture.flow(0, 1, 0, 0);
        CheckedStream low = fixture.flow(0, 1, Endpoint.LOWEST_LEVEL, 1);
        fixture.carry(high, WARM_UP);
        fixture.carry(low, 1);
        fixture.until(low, () -> {
            var _ = high.sendUpTo(high.sent() + 1000);
            return low.sendUpTo(3) && low.isDrained();
        });
        fixture.carry(high, 0);
    }

    /**
     * The layer cuts a sleep short, which would hide a lost wake-up, so here a sleep is as long as the worker likes.
     */
    private static void sleep(RuleFixture fixture) throws InterruptedException {
        AtomicBoolean slept = new AtomicBoolean();
        fixture.wrap(component -> ProviderInterceptor.onWorkers(
                component,
                worker -> ProviderInterceptor.on(Worker.class, worker, (method, given, call) -> {
                    if (method.equals("sleep")) {
                        given[0] = Duration.ofMinutes(5).toNanos();
                        slept.set(true);
                    }
                    return call.proceed();
                })));
        CheckedStream flow = fixture.flow(0, 1);
        Context sleeper = fixture.context(1);
        for (int warmUp : List.of(1, WARM_UP)) {
            fixture.context(1);
            fixture.carry(flow, warmUp);
            fixture.pause(sleeper);
            AtomicBoolean told = new AtomicBoolean();
            long target = flow.received() + 1;
            AtomicBoolean arrived = new AtomicBoolean();
            slept.set(false);
            Future<Long> waiting = fixture.fork(() -> {
                fixture.until(sleeper, "a message to end a sleep", () -> flow.received() == target);
                slept.set(false);
                arrived.set(true);
                fixture.until(sleeper, "a wake-up", told::get);
                return flow.received();
            });
            try {
                fixture.until("a sleep", slept::get);
                fixture.settle();
                fixture.offer(flow, 1);
                fixture.until("a message to end a sleep", () -> arrived.get() && slept.get());
                fixture.settle();
            } finally {
                told.set(true);
                sleeper.wakeUp();
            }
            assertEquals(target, fixture.join("a wake-up to end a sleep", waiting));
        }
    }
}
