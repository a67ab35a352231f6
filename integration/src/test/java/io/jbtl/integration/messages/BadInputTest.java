package io.jbtl.integration.messages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.jbtl.integration.harness.CaseMatrix;
import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.RankSupport;
import io.jbtl.integration.messages.CheckedMessages.Form;
import io.jbtl.params.ParamException;
import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fragment;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.BootstrapFactory;
import io.jbtl.spi.provider.Component;
import io.jbtl.spi.provider.Modex;
import io.jbtl.spi.provider.Provider;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.ServiceLoader;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each mistake gives an error that names its cause, and none crashes or hangs. Oversize messages: {@link DeliveryTest}.
 */
@Tag("slow")
class BadInputTest {
    private static final int TAG = 77;
    private static final byte[] WORD = new byte[8];

    @Test
    void noUcx(@TempDir Path empty) {
        JobLaunch.jbtl("bench", "latency", "-n", "1", "--size", "8")
                .env("JBTL_UCX_HOME", empty.toString())
                .run()
                .assertFailure("JBTL_UCX_HOME is " + empty, "libucx0");
    }

    @TestFactory
    Stream<DynamicTest> refused() {
        return new CaseMatrix(2)
                .addUnopened(
                        "no usable domain",
                        params -> assertThatThrownBy(() -> open(params.set("btl_uct_memory_domains", "mlx5_77")))
                                .isInstanceOf(ParamException.class)
                                .hasMessageContainingAll("btl_uct_memory_domains", "mlx5_77", "posix"))
                .addUnopened("no connection TL", BadInputTest::noConnectionTl)
                .addUnopened("an unreachable peer", BadInputTest::unreachable)
                .addUnopened("a modex with a wrong byte", BadInputTest::damagedModex)
                .addUnopened("a modex whose UCT part is cut short", BadInputTest::shortAddress)
                .add("an unregistered tag", ForcedTransport.MAIN, (btl, _) -> unregisteredTag(btl))
                .add("a handler that throws", ForcedTransport.MAIN, (btl, _) -> throwingHandler(btl))
                .add("use after close", ForcedTransport.MAIN, (btl, _) -> useAfterClose(btl))
                .tests();
    }

    private static Btl open(Params.Builder params) {
        return Btl.builder().params(params.build()).open();
    }

    private static void noConnectionTl(Params.Builder params) {
        params.set("btl_uct_memory_domains", "tcp")
                .set("btl_uct_tcp_connect_mode", "endpoint")
                .set("btl_uct_connection_domains", "cma");
        assertThatThrownBy(() -> open(params)).hasMessageContainingAll("tcp", "btl_uct_connection_domains");
    }

    private static void unreachable(Params.Builder params) {
        String domain = RankSupport.rank() == 0 ? "posix" : "sysv";
        try (Btl btl = open(params.set("btl_uct_memory_domains", domain))) {
            assertThatThrownBy(() -> CheckedMessages.next(btl))
                    .isInstanceOf(BtlException.class)
                    .hasMessageContainingAll("no module reaches rank " + (1 - btl.rank()), domain);
            RankSupport.barrier();
        }
    }

    private static void damagedModex(Params.Builder params) {
        try (Bootstrap real = ServiceLoader.load(BootstrapFactory.class).stream()
                .flatMap(factory -> factory.get().open().stream())
                .findFirst()
                .orElseThrow()) {
            Bootstrap damaging = altering(Bootstrap.class, real, Modex.class, modex -> rank -> {
                byte[] bytes = modex.get(rank);
                bytes[bytes.length / 2] ^= (byte) (rank == real.rank() ? 0 : 1);
                return bytes;
            });
            assertReachingFails(Btl.builder().params(params.build()).bootstrap(damaging));
        }
    }

    /** The outer checksum is right, so only the provider's own checks stand between this and UCT. */
    private static void shortAddress(Params.Builder params) {
        Component uct = ServiceLoader.load(Component.class).stream()
                .map(ServiceLoader.Provider::get)
                .filter(component -> component.name().equals("uct"))
                .findFirst()
                .orElseThrow();
        Component cutting = altering(
                Component.class,
                uct,
                Provider.class,
                provider -> altering(
                        Provider.class, provider, byte[].class, bytes -> Arrays.copyOf(bytes, bytes.length / 2)));
        assertReachingFails(Btl.builder().params(params.build()).component(cutting));
    }

    private static void assertReachingFails(Btl.Builder builder) {
        assertThatThrownBy(() -> {
                    try (Btl btl = builder.open()) {
                        CheckedMessages.next(btl);
                    }
                })
                .isInstanceOf(BtlException.class)
                .hasMessageContainingAll("modex of rank", "damaged");
    }

    /** Returns {@code real}, except that whatever it returns of type {@code result} is changed. */
    private static <T, R> T altering(Class<T> type, T real, Class<R> result, UnaryOperator<R> change) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (_, method, args) -> {
            try {
                Object value = method.invoke(real, args);
                return method.getReturnType() == result ? change.apply(result.cast(value)) : value;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }));
    }

    private static void unregisteredTag(Btl btl) {
        assertThat(errorOfOneMessage(btl))
                .isInstanceOf(BtlException.class)
                .hasMessageContainingAll("tag " + TAG + " has no handler", "from rank " + (1 - btl.rank()));
    }

    private static void throwingHandler(Btl btl) {
        Error mistake = new StackOverflowError("the handler's own");
        btl.context(0).onReceive(TAG, _ -> {
            throw mistake;
        });
        assertThat(errorOfOneMessage(btl))
                .isInstanceOf(BtlException.class)
                .hasMessageContaining("handler of tag " + TAG)
                .hasCauseReference(mistake);
    }

    /** Returns what progress throws for a message with {@link #TAG}, and checks that its neighbours arrive. */
    private static Throwable errorOfOneMessage(Btl btl) {
        CheckedMessages mail = new CheckedMessages(btl);
        Endpoint peer = CheckedMessages.next(btl);
        for (int i = 0; i < 50; i++) {
            mail.send(peer, Form.ARRAY, i);
        }
        mail.finish(peer);
        RankSupport.barrier();
        assertThat(peer.trySend(TAG, 0, WORD, 0, WORD.length).shouldRetry()).isFalse();
        assertThat(mail.trySend(peer, Form.ARRAY, 8)).isTrue();
        Throwable thrown = catchThrowable(() -> RankSupport.await(mail.context, "an error", () -> false));
        mail.finish(peer);
        return thrown;
    }

    private static void useAfterClose(Btl btl) {
        CheckedMessages mail = new CheckedMessages(btl);
        Context context = mail.context;
        Endpoint peer = CheckedMessages.next(btl);
        AtomicReference<Fragment> kept = new AtomicReference<>();
        context.onReceive(TAG, kept::set);
        for (int i = 0; i < 50; i++) {
            mail.send(peer, CheckedMessages.FORMS[i % CheckedMessages.FORMS.length], i);
        }
        peer.send(TAG, 0, WORD, 0, WORD.length);
        mail.finish(peer);
        btl.close();

        for (Form form : CheckedMessages.FORMS) {
            assertThatIllegalStateException()
                    .isThrownBy(() -> mail.trySend(peer, form, 8))
                    .withMessageContaining("closed");
        }
        assertThatIllegalStateException().isThrownBy(context::progress).withMessageContaining("closed");
        assertThatIllegalStateException().isThrownBy(() -> context.endpoint(0)).withMessageContaining("closed");
        assertThatIllegalStateException().isThrownBy(() -> btl.context(0)).withMessageContaining("closed");
        assertThatIllegalStateException()
                .isThrownBy(() -> kept.get().getLong(0))
                .withMessageContaining("valid only");
        context.wakeUp();
    }
}
