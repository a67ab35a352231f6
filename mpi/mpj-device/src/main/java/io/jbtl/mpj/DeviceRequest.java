package io.jbtl.mpj;

import io.jbtl.mpi.Request;
import mpjdev.Status;
import org.jspecify.annotations.Nullable;

/** A send or a receive as MPJ Express sees it. Any thread may call it. */
final class DeviceRequest extends mpjdev.Request {
    private final DeviceProgress progress;
    private final @Nullable Request request;
    private final @Nullable ReceiveTarget target;
    private final Status status;
    private volatile boolean tested;
    private boolean unpacked;
    private boolean handlersRan;

    /** {@code request} is null for a send that needs no wait, and {@code landing} is null for any send. */
    DeviceRequest(DeviceProgress progress, @Nullable Request request, @Nullable ReceiveTarget target, Status status) {
        this.progress = progress;
        this.request = request;
        this.target = target;
        this.status = status;
    }

    boolean isDone() {
        return request == null || request.isDone();
    }

    @Override
    public Status iwait() {
        if (request != null) {
            request.await();
        }
        if (tested) {
            progress.forget(this);
        }
        runHandlers();
        return status;
    }

    /**
     * MPJ Express's handlers unpack into the user's array and free the buffer, so they run once, on a user's thread.
     */
    private synchronized void runHandlers() {
        if (handlersRan || (request != null && request.isCancelled())) {
            return;
        }
        unpackOnce();
        handlersRan = true;
        complete(status);
    }

    private synchronized void unpackOnce() {
        if (!unpacked && request != null && target != null && !request.isCancelled()) {
            target.unpack(request.status(), status);
            unpacked = true;
        }
    }

    /** Fills the buffer and the status, but leaves the handlers to the wait that MPJ Express makes next. */
    @Override
    public @Nullable Status itest() {
        if (progress.polled(request == null || request.test())) {
            unpackOnce();
            return status;
        }
        if (!tested) {
            tested = true;
            progress.remember(this);
        }
        return null;
    }

    /** Withdraws a receive that has not matched. */
    @Override
    public boolean cancel() {
        if (request == null || target == null) {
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
