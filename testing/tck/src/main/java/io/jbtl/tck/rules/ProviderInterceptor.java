package io.jbtl.tck.rules;

import io.jbtl.spi.provider.Component;
import io.jbtl.spi.provider.Provider;
import io.jbtl.spi.provider.Worker;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Stands between the layer and a provider. It goes by reflection, so it forwards methods that the SPI gains later. */
public final class ProviderInterceptor {
    public interface Call {
        @Nullable
        Object proceed() throws Throwable;
    }

    /** Runs in place of each method. It may change the arguments before it proceeds. */
    public interface Advice {
        @Nullable
        Object around(String method, @Nullable Object[] arguments, Call call) throws Throwable;
    }

    private ProviderInterceptor() {}

    public static <T> T on(Class<T> type, T target, Advice advice) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (_, method, arguments) -> {
                    @Nullable Object[] given = arguments == null ? new Object[0] : arguments;
                    return advice.around(method.getName(), given, () -> {
                        try {
                            return method.invoke(target, given);
                        } catch (InvocationTargetException e) {
                            throw e.getCause();
                        }
                    });
                }));
    }

    public static Component onProviders(Component component, Advice advice) {
        return on(Component.class, component, (_, _, call) -> {
            Object result = call.proceed();
            return result instanceof Provider provider ? on(Provider.class, provider, advice) : result;
        });
    }

    public static Component onWorkers(Component component, UnaryOperator<Worker> wrap) {
        return onProviders(
                component,
                (method, _, call) -> method.equals("openWorker")
                        ? wrap.apply((Worker) Objects.requireNonNull(call.proceed()))
                        : call.proceed());
    }
}
