package io.jbtl.proxy.command;

import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A command's future. It is never done while the command may still touch its buffer: cancelling it, or ending it with
 * {@code orTimeout}, works only if the command can be withdrawn.
 */
public final class CommandFuture<T extends @Nullable Object> extends CompletableFuture<T> {
    private final ProxyCommand command;
    private final LongFunction<T> result;

    public CommandFuture(ProxyCommand command, LongFunction<T> result) {
        this.command = command;
        this.result = result;
    }

    /** Completes on a thread of its own, since what the user has chained may block, which a proxy thread must not. */
    public void announce() {
        Thread.startVirtualThread(() -> {
            RuntimeException error = command.error();
            if (error == null) {
                super.complete(result.apply(command.result));
            } else {
                super.completeExceptionally(error);
            }
        });
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return command.withdraw() && super.cancel(mayInterruptIfRunning);
    }

    @Override
    public boolean complete(T value) {
        return command.withdraw() && super.complete(value);
    }

    @Override
    public boolean completeExceptionally(Throwable error) {
        return command.withdraw() && super.completeExceptionally(error);
    }
}
