package io.jbtl.proxy.progress;

import io.jbtl.proxy.Proxy;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lets the module for GPUs reach the inside of a proxy. Any thread may call it. */
public final class ProxyAccess {
    private static volatile @Nullable Function<Proxy, ProxyState> accessor;

    private ProxyAccess() {}

    /** {@link Proxy} calls it when that class is initialized. */
    public static void install(Function<Proxy, ProxyState> stateOf) {
        accessor = stateOf;
    }

    public static ProxyState stateOf(Proxy proxy) {
        return Objects.requireNonNull(accessor).apply(proxy);
    }
}
