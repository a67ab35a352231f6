package io.jbtl.mpi.pml;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A future whose {@code Async} stages get a virtual thread each, as do those of the futures that derive from it. In the common pool, which the
 * ranks of a JVM share, stages that wait for other ranks could take every thread from the stages that they wait for.
 */
class VirtualThreadFuture<T extends @Nullable Object> extends CompletableFuture<T> {
    @Override
    public Executor defaultExecutor() {
        return Thread::startVirtualThread;
    }

    @Override
    public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
        return new VirtualThreadFuture<>();
    }
}
