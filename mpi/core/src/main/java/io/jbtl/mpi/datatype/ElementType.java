package io.jbtl.mpi.datatype;

import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/** The primitive types. */
public enum ElementType {
    BYTE(byte.class, 1),
    BOOLEAN(boolean.class, 1),
    SHORT(short.class, 2),
    CHAR(char.class, 2),
    INT(int.class, 4),
    FLOAT(float.class, 4),
    LONG(long.class, 8),
    DOUBLE(double.class, 8);

    private final Class<?> carrier;
    private final int bytes;

    ElementType(Class<?> carrier, int bytes) {
        this.carrier = carrier;
        this.bytes = bytes;
    }

    static ElementType of(ValueLayout layout) {
        for (ElementType type : values()) {
            if (type.carrier == layout.carrier() && layout.order() == ByteOrder.nativeOrder()) {
                return type;
            }
        }
        throw new IllegalArgumentException(layout + " is not a primitive type in the machine's byte order");
    }

    public int bytes() {
        return bytes;
    }

    public Object newArray(int length) {
        return java.lang.reflect.Array.newInstance(carrier, length);
    }

    @Override
    public String toString() {
        return carrier.getName();
    }
}
