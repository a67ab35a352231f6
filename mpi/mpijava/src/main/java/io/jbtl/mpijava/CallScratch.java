package io.jbtl.mpijava;

import io.jbtl.mpi.Request;
import io.jbtl.mpi.SpanView;
import io.jbtl.mpi.Status;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The objects that one thread's calls reuse, so that they allocate nothing. */
public final class CallScratch {
    private static final AtomicInteger USERS = new AtomicInteger();
    private static final ThreadLocal<CallScratch> OF_THREAD = ThreadLocal.withInitial(CallScratch::new);

    /** Most programs call from the thread that started MPI, which so need not look its own up. */
    private static final CallScratch OF_FIRST_THREAD = new CallScratch();

    public final Status status = Status.create();
    public final SpanView send = new SpanView();
    public final SpanView receive = new SpanView();
    private final Thread thread = Thread.currentThread();
    private @Nullable Request[] requests = {};
    private int[] indices = {};

    private CallScratch() {
        USERS.incrementAndGet();
    }

    /** Makes visible all that other threads have stored, if any other has called {@link #get}, by stopping them for a moment. */
    public static void fenceOtherThreads() {
        var _ = get();
        if (USERS.get() > 1) {
            var _ = Thread.getAllStackTraces();
        }
    }

    @SuppressWarnings("ReferenceEquality") // A thread is its identity.
    public static CallScratch get() {
        return OF_FIRST_THREAD.thread == Thread.currentThread() ? OF_FIRST_THREAD : OF_THREAD.get();
    }

    /** Lets go of the program's arrays. */
    public void clear() {
        send.clear();
        receive.clear();
    }

    /** Returns an array of at least this length, and not much more, that holds nothing from there on. */
    public @Nullable Request[] requests(int length) {
        if (requests.length < length || requests.length > 4 * length + 64) {
            requests = new Request[length];
            indices = new int[length];
        }
        Arrays.fill(requests, length, requests.length, null);
        return requests;
    }

    /** Returns an array as long as the last of {@link #requests}. */
    public int[] indices() {
        return indices;
    }
}
