package io.jbtl.mpj;

import io.jbtl.mpi.Request;
import io.jbtl.mpi.internal.MpiParams;
import io.jbtl.params.Params;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Standard sends that have returned while the core still waits for their receivers. MPJ Express's own device never
 * makes a short send wait, and many programs would deadlock otherwise. Any thread may call it.
 */
final class DeviceSendBuffer {
    /** What a send costs beyond its bytes, so that empty ones are bounded too. */
    private static final int OVERHEAD = 256;

    /** Long enough for a receiver that is ready, even over tcp. */
    private static final long POLL_NANOS = 200_000;

    private final DeviceProgress progress;
    private final long longest;
    private final long capacity;
    private final AtomicLong kept = new AtomicLong();

    DeviceSendBuffer(Params params, DeviceProgress progress) {
        this.progress = progress;
        this.longest = params.get(MpiParams.LENIENT_LIMIT) + MpjMessageFormat.HEAD;
        this.capacity = params.get(MpiParams.LENIENT_BUFFER);
    }

    /** Returns the length of the longest message that it takes. */
    long longest() {
        return longest;
    }

    /** Takes over a send from an array that nobody else has, or returns false if its caller must wait for it. */
    boolean keep(Request request, int length) {
        if (length > longest) {
            return false;
        }
        if (kept.get() == 0 && pollBriefly(request)) {
            return false;
        }
        long cost = (long) length + OVERHEAD;
        if (kept.addAndGet(cost) > capacity) {
            kept.addAndGet(-cost);
            return false;
        }
        request.whenDone(() -> kept.addAndGet(-cost));
        return true;
    }

    /** Returns whether the send ended meanwhile. That spares its receiver the wait for the core's background thread. */
    private boolean pollBriefly(Request request) {
        long start = System.nanoTime();
        while (!progress.polled(request.test())) {
            if (System.nanoTime() - start > POLL_NANOS) {
                return false;
            }
        }
        return true;
    }
}
