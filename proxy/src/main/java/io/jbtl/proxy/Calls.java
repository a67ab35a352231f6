package io.jbtl.proxy;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The three ways in which an application thread hands a command to a ring. */
record Calls(Sender sender, long timeout) {
    Calls within(Duration limit) {
        return new Calls(sender, Deadline.nanos(limit));
    }

    /** Returns once the command is queued. */
    void queue(Command command) throws InterruptedException {
        sender.submit(command, timeout);
    }

    /** Returns once the command is queued, with a future of its end. */
    <T extends @Nullable Object> CompletableFuture<T> start(Command command, LongFunction<T> result)
            throws InterruptedException {
        CommandFuture<T> future = new CommandFuture<>(command, result);
        command.onEnd(future::announce);
        sender.submit(command, timeout);
        return future;
    }

    CompletableFuture<@Nullable Void> start(Command command) throws InterruptedException {
        return this.<@Nullable Void>start(command, _ -> null);
    }

    /** Returns once the command has ended, with its result. */
    long run(Command command) throws InterruptedException {
        long start = Deadline.start(timeout);
        Thread caller = Thread.currentThread();
        command.onEnd(() -> LockSupport.unpark(caller));
        sender.submit(command, timeout);
        while (!command.hasEnded()) {
            long left = Deadline.left(timeout, start);
            if (left <= 0 || caller.isInterrupted()) {
                giveUp(command);
            } else if (left == Deadline.NEVER) {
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

    /** Throws if the command can be withdrawn. Otherwise the transport has its buffer, and the call must see it out. */
    private void giveUp(Command command) throws InterruptedException {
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
