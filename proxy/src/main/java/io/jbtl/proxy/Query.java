package io.jbtl.proxy;

import io.jbtl.spi.Endpoint;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A call of the endpoint that never meets back-pressure, made by the thread that has the right to. */
final class Query<T> extends Command {
    private final Function<Endpoint, T> call;
    private @Nullable T answer;

    private Query(Function<Endpoint, T> call) {
        this.call = call;
    }

    static <T> T ask(Calls calls, Function<Endpoint, T> call) throws InterruptedException {
        Query<T> query = new Query<>(call);
        calls.run(query);
        return Objects.requireNonNull(query.answer);
    }

    @Override
    Posted post(Sender sender) {
        answer = call.apply(sender.endpoint());
        return Posted.ENDED;
    }
}
