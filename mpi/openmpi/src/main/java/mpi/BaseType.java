package mpi;

import java.lang.reflect.Array;

/** The predefined datatypes. A derived one keeps that of its items, or {@link #BYTE} if it is a struct. */
@SuppressWarnings("ImmutableEnumChecker")
enum BaseType {
    BYTE(io.jbtl.mpi.Datatype.BYTE, byte.class),
    CHAR(io.jbtl.mpi.Datatype.CHAR, char.class),
    SHORT(io.jbtl.mpi.Datatype.SHORT, short.class),
    BOOLEAN(io.jbtl.mpi.Datatype.BOOLEAN, boolean.class),
    INT(io.jbtl.mpi.Datatype.INT, int.class),
    LONG(io.jbtl.mpi.Datatype.LONG, long.class),
    FLOAT(io.jbtl.mpi.Datatype.FLOAT, float.class),
    DOUBLE(io.jbtl.mpi.Datatype.DOUBLE, double.class),
    PACKED(io.jbtl.mpi.Datatype.BYTE, byte.class),
    FLOAT_COMPLEX(io.jbtl.mpi.Datatype.FLOAT.pair(), FLOAT),
    DOUBLE_COMPLEX(io.jbtl.mpi.Datatype.DOUBLE.pair(), DOUBLE),
    INT2(io.jbtl.mpi.Datatype.INT.pair(), BYTE),
    SHORT_INT(withIndex(io.jbtl.mpi.Datatype.SHORT), BYTE),
    LONG_INT(withIndex(io.jbtl.mpi.Datatype.LONG), BYTE),
    FLOAT_INT(withIndex(io.jbtl.mpi.Datatype.FLOAT), BYTE),
    DOUBLE_INT(withIndex(io.jbtl.mpi.Datatype.DOUBLE), BYTE);

    final io.jbtl.mpi.Datatype layout;

    /** What the arrays of the type hold, and so the unit of its sizes and bounds in the API. */
    final BaseType element;

    final Class<?> arrayClass;

    BaseType(io.jbtl.mpi.Datatype layout, Class<?> carrier) {
        this.layout = layout;
        this.element = this;
        this.arrayClass = Array.newInstance(carrier, 0).getClass();
    }

    BaseType(io.jbtl.mpi.Datatype layout, BaseType element) {
        this.layout = layout;
        this.element = element;
        this.arrayClass = element.arrayClass;
    }

    /** As in a C struct, the int is aligned to its size. */
    private static io.jbtl.mpi.Datatype withIndex(io.jbtl.mpi.Datatype value) {
        return io.jbtl.mpi.Datatype.struct(
                new long[] {1, 1},
                new long[] {0, Math.max(value.size(), Integer.BYTES)},
                new io.jbtl.mpi.Datatype[] {value, io.jbtl.mpi.Datatype.INT});
    }

    int elementBytes() {
        return (int) element.layout.size();
    }

    Object newArray(int length) {
        return Array.newInstance(arrayClass.getComponentType(), length);
    }
}
