package io.jbtl.uct;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/**
 * Calls C functions whose arguments and result are integers or pointers.
 *
 * <p>Linking a signature costs milliseconds, so there are just two. On 64-bit Linux every such argument takes a whole
 * register or stack slot and the caller cleans up, so a function may be handed wider and more arguments than it
 * declares. The upper bits of a narrow result are garbage: cast it to the declared width.
 */
final class Native {
    private static final MethodHandle SIX = Linker.nativeLinker().downcallHandle(longs(6));

    private static final class Wide {
        static final MethodHandle EIGHT = Linker.nativeLinker().downcallHandle(longs(8));
    }

    private Native() {}

    static FunctionDescriptor longs(int count) {
        MemoryLayout[] arguments = new MemoryLayout[count];
        Arrays.fill(arguments, JAVA_LONG);
        return FunctionDescriptor.of(JAVA_LONG, arguments);
    }

    static MemorySegment libc(String name) {
        return Linker.nativeLinker().defaultLookup().findOrThrow(name);
    }

    static long call(MemorySegment function, long a, long b, long c) {
        return call(function, a, b, c, 0, 0, 0);
    }

    static long call(MemorySegment function, long a, long b, long c, long d, long e, long f) {
        try {
            return (long) SIX.invokeExact(function, a, b, c, d, e, f);
        } catch (Throwable t) {
            throw unchecked(t);
        }
    }

    static long call(MemorySegment function, long a, long b, long c, long d, long e, long f, long g, long h) {
        try {
            return (long) Wide.EIGHT.invokeExact(function, a, b, c, d, e, f, g, h);
        } catch (Throwable t) {
            throw unchecked(t);
        }
    }

    static RuntimeException unchecked(Throwable t) {
        if (t instanceof Error error) {
            throw error;
        }
        return t instanceof RuntimeException e ? e : new IllegalStateException(t);
    }
}
