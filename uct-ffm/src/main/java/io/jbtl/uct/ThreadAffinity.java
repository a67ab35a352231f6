package io.jbtl.uct;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.BitSet;

/** Binds threads to processors. It needs no UCX. Any thread may call it. */
public final class ThreadAffinity {
    private ThreadAffinity() {}

    /** Lets the calling platform thread run on these processors only, and returns whether the kernel agreed. */
    public static boolean bind(BitSet processors) {
        long[] words = processors.toLongArray();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment mask = arena.allocateFrom(ValueLayout.JAVA_LONG, words);
            return (int) Native.call(Native.libc("sched_setaffinity"), 0, mask.byteSize(), mask.address()) == 0;
        }
    }
}
