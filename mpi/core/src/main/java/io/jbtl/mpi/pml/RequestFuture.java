package io.jbtl.mpi.pml;

import io.jbtl.mpi.Status;
import io.jbtl.mpi.internal.DiagnosisOptions;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What {@link io.jbtl.mpi.Request#future} returns. It never completes under the progress lock, since its dependent stages are the program's code. */
final class RequestFuture extends VirtualThreadFuture<Status> {
    private final AbstractRequest request;

    // The progress lock guards these. Once the operation has ended, the request may be reused for another.
    private @Nullable Status status;
    private @Nullable Throwable failure;
    private boolean withdrawn;

    /** Ends this future if the operation is withdrawn. */
    private BooleanSupplier whenWithdrawn = () -> super.completeExceptionally(new CancellationException());

    private RequestFuture(AbstractRequest request) {
        this.request = request;
    }

    static RequestFuture of(AbstractRequest request) {
        ProgressEngine engine = request.engine;
        if (!engine.lock.isShared()) {
            throw new IllegalStateException("a future completes in the background, and so needs Threading.MULTIPLE");
        }
        var future = new RequestFuture(request);
        engine.lock.enter();
        try {
            if (request.isDone()) {
                future.noteEnd();
                future.settle();
            } else {
                request.awaited = true;
                engine.background.futureBegan(request);
                request.listen(() -> {
                    engine.background.futureEnded(request);
                    future.noteEnd();
                    Thread.startVirtualThread(future::settle);
                });
            }
        } finally {
            engine.lock.exit();
        }
        return future;
    }

    private void noteEnd() {
        status = request.status();
        failure = request.error();
        withdrawn = request.isCancelled();
        if (DiagnosisOptions.CHECK) {
            request.engine.observer.released(request);
        }
    }

    private void settle() {
        var _ = withdrawn
                ? whenWithdrawn.getAsBoolean()
                : failure != null ? super.completeExceptionally(failure) : super.complete(status);
    }

    @Override
    public boolean cancel(boolean mayInterrupt) {
        return completeExceptionally(new CancellationException()) || isCancelled();
    }

    @Override
    public boolean complete(Status substitute) {
        return withdraw(() -> super.complete(substitute));
    }

    @Override
    public boolean completeExceptionally(Throwable reason) {
        return withdraw(() -> super.completeExceptionally(reason));
    }

    /** A send whose receiver has been told of it is withdrawn only once that has answered. This then returns false, and the future ends later. */
    private boolean withdraw(BooleanSupplier end) {
        boolean atOnce = false;
        request.engine.lock.enter();
        try {
            if (status == null) {
                whenWithdrawn = end;
                request.withdraw();
                atOnce = request.isCancelled();
            }
        } finally {
            request.engine.lock.exit();
        }
        if (atOnce) {
            settle();
        }
        return atOnce;
    }
}
