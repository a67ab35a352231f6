package io.jbtl.proxy;

import io.jbtl.proxy.command.CommandFuture;
import io.jbtl.proxy.command.CommandSender;
import io.jbtl.proxy.command.ProxyCommand;
import io.jbtl.proxy.command.QueryCommand;
import io.jbtl.proxy.internal.Timeouts;
import io.jbtl.spi.Endpoint;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Hands commands to a ring for an application thread, and waits for them within a timeout. */
record CommandSubmitter(CommandSender sender, long timeout) {
    CommandSubmitter within(Duration limit) {
        return new CommandSubmitter(sender, Timeouts.nanos(limit));
    }

    /** Returns once the command is queued. */
    void queue(ProxyCommand command) throws InterruptedException {
        if (!sender.submit(command, timeout)) {
            throw new WaitTimeoutException("the ring to " + sender.address() + " stayed full: " + sender.obstacle());
        }
    }

    /** Has the proxy thread make a call of the endpoint, and returns its result. */
    <T> T query(Function<Endpoint, T> call) throws InterruptedException {
        QueryCommand<T> query = new QueryCommand<>(call);
        run(query);
        return query.answer();
    }

    /** Returns once the command is queued, with a future of its end. */
    <T extends @Nullable Object> CompletableFuture<T> start(ProxyCommand command, LongFunction<T> result)
            throws InterruptedException {
        CommandFuture<T> future = new CommandFuture<>(command, result);
        command.onEnd(future::announce);
        queue(command);
        return future;
    }

    CompletableFuture<@Nullable Void> start(ProxyCommand command) throws InterruptedException {
        return this.<@Nullable Void>start(command, _ -> null);
    }

    /** Returns once the command has ended, with its result. */
    long run(ProxyCommand command) throws InterruptedException {
        long start = Timeouts.start(timeout);
        Thread caller = Thread.currentThread();
        command.onEnd(() -> LockSupport.unpark(caller));
        queue(command);
        while (!command.hasEnded()) {
            long left = Timeouts.left(timeout, start);
            if (left <= 0 || caller.isInterrupted()) {
                giveUp(command);
            } else if (left == Timeouts.NEVER) {
                LockSupport.park(command);
            } else {
                LockSupport.parkNanos(command, left);
            }
        }
        RuntimeException error = command.error();
        if (error != null) {
            throw error;
        }
        return command.result;
    }

    /** Throws if the command can be withdrawn. Otherwise the transport has its buffer, so this waits for its end. */
    private void giveUp(ProxyCommand command) throws InterruptedException {
        boolean interrupted = Thread.interrupted();
        if (command.withdraw()) {
            String what = "a command to " + sender.address() + " was given up: " + sender.obstacle();
            if (interrupted) {
                throw new InterruptedException(what);
            }
            throw new WaitTimeoutException(what);
        }
        while (!command.hasEnded()) {
            LockSupport.park(command);
            interrupted |= Thread.interrupted();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
