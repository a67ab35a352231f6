package io.jbtl.uct;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Counts the operations in flight that it was passed to, and keeps the first error among them. Its callback is a native
 * function that does nothing, so finishing costs no upcall: poll {@link #isDone()} after progress.
 *
 * <p>An operation counts only if it returned {@link Ucs#INPROGRESS}; the binding does the counting. It comes from
 * {@link UctWorker#newCompletion()}, serves that worker's thread and endpoints, and is meant to be reused.
 */
public final class UctCompletion {
    private static final int RESULT = UctAbi.COMPLETION_SIZE;
    static final int SIZE = RESULT + Long.BYTES;

    /** Held so that the memory outlives this object, even after the worker has gone. */
    private final MemorySegment memory;

    private final long address;

    UctCompletion(MemorySegment memory, long callback) {
        this.memory = memory;
        this.address = memory.address();
        RawMemory.putLong(address + UctAbi.COMPLETION_FUNC, callback);
    }

    /** Whether none of its operations is in flight. */
    public boolean isDone() {
        return count() == 0;
    }

    /** {@link Ucs#OK}, or the first error that an operation in flight ended with since {@link #reset()}. */
    public int status() {
        return memory.get(JAVA_BYTE, UctAbi.COMPLETION_STATUS);
    }

    /** Forgets an error. */
    public void reset() {
        memory.set(JAVA_BYTE, UctAbi.COMPLETION_STATUS, (byte) Ucs.OK);
    }

    /** The value that the last 64-bit fetching atomic found, once that returned OK or is done. */
    public long result64() {
        return RawMemory.getLong(resultAddress());
    }

    /** The value that the last 32-bit fetching atomic found, once that returned OK or is done. */
    public int result32() {
        return RawMemory.getInt(resultAddress());
    }

    long resultAddress() {
        return address + RESULT;
    }

    /** Counts an operation before it is posted, and returns the pointer to pass. */
    static long begin(@Nullable UctCompletion completion) {
        if (completion == null) {
            return 0;
        }
        completion.setCount(completion.count() + 1);
        return completion.address;
    }

    /** Takes {@link #begin} back unless UCT kept the operation. */
    static void end(@Nullable UctCompletion completion, int status) {
        if (completion != null && status != Ucs.INPROGRESS) {
            // A connection that breaks during the call may have completed the operation as well as refused it.
            completion.setCount(Math.max(0, completion.count() - 1));
        }
    }

    private int count() {
        return RawMemory.getInt(address + UctAbi.COMPLETION_COUNT);
    }

    private void setCount(int count) {
        RawMemory.putInt(address + UctAbi.COMPLETION_COUNT, count);
    }
}
