package io.jbtl.spi.internal;

import io.jbtl.memory.ArrayBytes;

/** Checks the arguments of the methods that count an array in elements. */
public final class NumericArrays {
    private NumericArrays() {}

    /** Returns the binary logarithm of an element's size, for an array of a numeric type or of char. */
    public static int shift(Object array) {
        if (array instanceof boolean[]) {
            throw new IllegalArgumentException("cannot copy a boolean[]: use an array of a numeric type or of char");
        }
        return ArrayBytes.shift(array);
    }
}
