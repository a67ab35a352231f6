package io.jbtl.mpj;

import io.jbtl.mpi.Request;
import mpjdev.Status;
import org.jspecify.annotations.Nullable;

/** A send or a receive as MPJ Express sees it. Any thread may call it. */
final class Transfer extends mpjdev.Request {
    private final Waits waits;
    private final @Nullable Request request;
    private final @Nullable Landing landing;
    private final Status status;
    private volatile boolean tested;
    private boolean landed;
    private boolean concluded;

    /** {@code request} is null for a send that needs no wait, and {@code landing} is null for any send. */
    Transfer(Waits waits, @Nullable Request request, @Nullable Landing landing, Status status) {
        this.waits = waits;
        this.request = request;
        this.landing = landing;
        this.status = status;
    }

    boolean isDone() {
        return request == null || request.isDone();
    }

    @Override
    public Status iwait() {
        if (request != null) {
            waits.await(request);
        }
        if (tested) {
            waits.forget(this);
        }
        conclude();
        return status;
    }

    /**
     * MPJ Express's handlers unpack into the user's array and free the buffer, so they run once, on a user's thread.
     */
    private synchronized void conclude() {
        if (concluded || (request != null && request.isCancelled())) {
            return;
        }
        land();
        concluded = true;
        complete(status);
    }

    private synchronized void land() {
        if (!landed && request != null && landing != null && !request.isCancelled()) {
            landing.unpack(request.status(), status);
            landed = true;
        }
    }

    /** Fills the buffer and the status, but leaves the handlers to the wait that MPJ Express makes next. */
    @Override
    public @Nullable Status itest() {
        if (waits.polled(request == null || request.test())) {
            land();
            return status;
        }
        if (!tested) {
            tested = true;
            waits.remember(this);
        }
        return null;
    }

    /** Withdraws a receive that has not matched. */
    @Override
    public boolean cancel() {
        if (request == null || landing == null) {
            return false;
        }
        request.cancel();
        return request.isCancelled();
    }

    @Override
    public void free() {}

    @Override
    public boolean isnull() {
        return false;
    }
}
