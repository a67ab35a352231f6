package io.jbtl.proxy.command;

import io.jbtl.spi.Endpoint;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A call of the endpoint that never meets back-pressure, made by the proxy thread that owns the context. */
public final class QueryCommand<T> extends ProxyCommand {
    private final Function<Endpoint, T> call;
    private @Nullable T answer;

    public QueryCommand(Function<Endpoint, T> call) {
        this.call = call;
    }

    public T answer() {
        return Objects.requireNonNull(answer);
    }

    @Override
    Posted post(CommandSender sender) {
        answer = call.apply(sender.endpoint());
        return Posted.ENDED;
    }
}
