package mpi;

import io.jbtl.mpi.SpanView;

/** The objects that one thread's blocking calls reuse, so that they allocate nothing. */
final class ThreadScratch {
    private static final ThreadLocal<ThreadScratch> OF_THREAD = ThreadLocal.withInitial(ThreadScratch::new);

    /** Most programs call from one thread, which so need not look its own up. */
    private static final ThreadScratch OF_FIRST_THREAD = new ThreadScratch();

    final io.jbtl.mpi.Status status = io.jbtl.mpi.Status.create();
    final SpanView in = new SpanView();
    final SpanView out = new SpanView();
    final SpanView other = new SpanView();

    private final Thread thread = Thread.currentThread();

    @SuppressWarnings("ReferenceEquality") // A thread is its identity.
    static ThreadScratch get() {
        return OF_FIRST_THREAD.thread == Thread.currentThread() ? OF_FIRST_THREAD : OF_THREAD.get();
    }

    /** Lets go of the program's buffers. */
    void clear() {
        in.clear();
        out.clear();
    }
}
