package io.jbtl.memory;

import java.lang.reflect.Field;
import java.nio.Buffer;

/** Finds what a direct buffer is a part of, which the JDK keeps to itself. Any thread may call it. */
public final class DirectBuffers {
    private DirectBuffers() {}

    /** Returns the buffer that this one was sliced from, through any number of slices and views. Without {@code Unsafe} that is the buffer itself. */
    public static Buffer rootOf(Buffer buffer) {
        if (!RawSegment.UNSAFE_EXPORTED || !buffer.isDirect()) {
            return buffer;
        }
        // A view in the other byte order has its bytes in "bb", and any other direct buffer its root in "att".
        for (Class<?> type = buffer.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if ((field.getName().equals("att") || field.getName().equals("bb"))
                        && RawSegment.UNSAFE.getReference(buffer, RawSegment.UNSAFE.objectFieldOffset(field))
                                instanceof Buffer parent) {
                    return rootOf(parent);
                }
            }
        }
        return buffer;
    }
}
