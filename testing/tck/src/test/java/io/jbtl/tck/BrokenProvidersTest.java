package io.jbtl.tck;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.provider.Component;
import io.jbtl.spi.provider.Inbox;
import io.jbtl.spi.provider.Link;
import io.jbtl.spi.provider.Peer;
import io.jbtl.spi.provider.Port;
import io.jbtl.spi.provider.Worker;
import io.jbtl.tck.memory.MemoryComponent;
import io.jbtl.tck.rules.ProviderInterceptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;

/** Each provider here is the in-memory one with a single fault, which the kit must pin on the right rule. */
class BrokenProvidersTest {
    private static final int VICTIM = 700;
    private static final String DISORDER = "lost, doubled or out of order";

    private final MemoryComponent memory = new MemoryComponent();
    private final AtomicInteger deliveries = new AtomicInteger();

    @Test
    void oneThatDrops() {
        assertBreaks("1.2", DISORDER, onDelivery((_, _, call) -> isVictim() ? null : call.proceed()));
    }

    @Test
    void oneThatDoubles() {
        assertBreaks("1.2", DISORDER, onDelivery((_, _, call) -> {
            call.proceed();
            return isVictim() ? call.proceed() : null;
        }));
    }

    @Test
    void oneThatReorders() {
        AtomicReference<ProviderInterceptor.Call> held = new AtomicReference<>();
        assertBreaks("1.2", DISORDER, onDelivery((_, given, call) -> {
            if (isVictim()) {
                given[2] = MemorySegment.ofArray(((MemorySegment) given[2]).toArray(ValueLayout.JAVA_BYTE));
                held.set(call);
                return null;
            }
            call.proceed();
            return held.get() == null ? null : held.getAndSet(null).proceed();
        }));
    }

    @Test
    void oneThatFlipsABit() {
        assertBreaks("1.1", "the bytes", onDelivery((_, given, call) -> {
            if ((int) given[4] == 4097) {
                ((MemorySegment) given[2]).asByteBuffer().put(4096, (byte) 0x55);
            }
            return call.proceed();
        }));
    }

    @Test
    void oneThatCutsTheHeader() {
        assertBreaks("1.1", "the header", onDelivery((_, given, call) -> {
            given[1] = (long) given[1] & Long.MAX_VALUE;
            return call.proceed();
        }));
    }

    @Test
    void oneThatSendsAnAbortedClaim() {
        assertBreaks("1.8", DISORDER, onLinks((link, method, call) -> {
            if (method.equals("abort")) {
                link.commit();
            }
            return call.proceed();
        }));
    }

    @Test
    void oneThatSendsWhatItRefused() {
        assertBreaks("2.1", DISORDER, onLinks((_, method, call) -> {
            Object result = call.proceed();
            return method.equals("trySend") && deliveries.incrementAndGet() == 20 ? false : result;
        }));
    }

    @Test
    void oneWithASingleQueueForAllLevels() {
        assertBreaks("2.4", "the level", onWorkers((method, given, call) -> {
            if (method.equals("connect") && given[1] instanceof Peer peer) {
                given[1] = new Peer(peer.rank(), peer.context(), -1);
            }
            return call.proceed();
        }));
    }

    @Test
    void oneThatSleepsThroughWakeUps() {
        assertBreaks(
                "2.7",
                "to end a sleep",
                onWorkers((method, _, call) -> method.equals("wakeUp") ? null : call.proceed()));
    }

    @Test
    void oneThatTakesACloseForAFailure() {
        assertBreaks("4.3", "rank 1 failed", onPorts(port -> (method, _, call) -> {
            if (method.equals("closed")) {
                port.failed("its connection ended");
            }
            return call.proceed();
        }));
    }

    @Test
    void oneThatKeepsADeathToItself() {
        Component quiet = onPorts(_ -> (method, _, call) -> method.equals("failed") ? null : call.proceed());
        FailureKit kit = new FailureKit(factory(quiet)) {
            @Override
            protected void kill(int rank) {
                memory.kill(rank);
            }
        };
        assertBreaks("7.3", "the failure of rank 1", kit::rules);
    }

    private boolean isVictim() {
        return deliveries.incrementAndGet() == VICTIM;
    }

    private static ProviderFactory factory(Component component) {
        return new MemoryFactory(component, Map.of(), Duration.ofSeconds(2));
    }

    private static void assertBreaks(String rule, String symptom, Component broken) {
        assertBreaks(rule, symptom, new ProviderKit(factory(broken)) {}::rules);
    }

    private static void assertBreaks(String rule, String symptom, Supplier<Stream<DynamicTest>> kit) {
        DynamicTest test = kit.get()
                .filter(candidate -> candidate.getDisplayName().startsWith(rule + " "))
                .findFirst()
                .orElseThrow();
        assertThatThrownBy(test.getExecutable()::execute)
                .hasMessageContaining("rule " + rule + " is broken")
                .hasMessageContaining(symptom);
    }

    private interface PortAdvice {
        ProviderInterceptor.Advice on(Port port);
    }

    private interface LinkAdvice {
        Object around(Link link, String method, ProviderInterceptor.Call call) throws Throwable;
    }

    private Component onDelivery(ProviderInterceptor.Advice advice) {
        return onPorts(_ -> (method, given, call) ->
                method.equals("deliver") ? advice.around(method, given, call) : call.proceed());
    }

    private Component onPorts(PortAdvice advice) {
        return ProviderInterceptor.onProviders(memory, (method, given, open) -> {
            if (method.equals("openWorker")) {
                given[1] = ProviderInterceptor.on(Inbox.class, (Inbox) given[1], (_, _, call) -> {
                    Object result = call.proceed();
                    return result instanceof Port port
                            ? ProviderInterceptor.on(Port.class, port, advice.on(port))
                            : result;
                });
            }
            return open.proceed();
        });
    }

    private Component onWorkers(ProviderInterceptor.Advice advice) {
        return ProviderInterceptor.onWorkers(memory, worker -> ProviderInterceptor.on(Worker.class, worker, advice));
    }

    private Component onLinks(LinkAdvice advice) {
        return onWorkers((_, _, connect) -> {
            Object result = connect.proceed();
            return result instanceof Link link
                    ? ProviderInterceptor.on(Link.class, link, (method, _, call) -> advice.around(link, method, call))
                    : result;
        });
    }
}
