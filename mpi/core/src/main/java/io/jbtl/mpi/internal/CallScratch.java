package io.jbtl.mpi.internal;

import io.jbtl.mpi.Request;
import io.jbtl.mpi.SpanView;
import io.jbtl.mpi.Status;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The objects that one thread's calls to a skin reuse, so that they allocate nothing. */
public final class CallScratch {
    private static final ThreadLocal<CallScratch> OF_THREAD = ThreadLocal.withInitial(CallScratch::new);

    public final Status status = Status.create();
    public final SpanView send = new SpanView();
    public final SpanView receive = new SpanView();
    public final SpanView compare = new SpanView();
    private final Thread thread = Thread.currentThread();
    private @Nullable Request[] requests = {};
    private int[] indices = {};

    private CallScratch() {}

    /** Returns the calling thread's. */
    public static CallScratch get() {
        return OF_THREAD.get();
    }

    @SuppressWarnings("ReferenceEquality") // A thread is its identity.
    public boolean isOfThisThread() {
        return thread == Thread.currentThread();
    }

    /** Lets go of the program's arrays. */
    public void clear() {
        send.clear();
        receive.clear();
        compare.clear();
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
