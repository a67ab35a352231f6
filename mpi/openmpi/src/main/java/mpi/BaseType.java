package mpi;

import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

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
    SHORT_INT(io.jbtl.mpi.Datatype.SHORT, BYTE, 4),
    LONG_INT(io.jbtl.mpi.Datatype.LONG, BYTE, 8),
    FLOAT_INT(io.jbtl.mpi.Datatype.FLOAT, BYTE, 4),
    DOUBLE_INT(io.jbtl.mpi.Datatype.DOUBLE, BYTE, 8);

    final io.jbtl.mpi.Datatype layout;

    /** What the arrays of the type hold, and so the unit of its sizes and bounds in the API. */
    final BaseType element;

    final Class<?> arrayClass;

    /** The type of the value, if this is a pair of an int and a value of another type. */
    final io.jbtl.mpi.@Nullable Datatype located;

    BaseType(io.jbtl.mpi.Datatype layout, Class<?> carrier) {
        this.layout = layout;
        this.element = this;
        this.located = null;
        this.arrayClass = Array.newInstance(carrier, 0).getClass();
    }

    BaseType(io.jbtl.mpi.Datatype layout, BaseType element) {
        this.layout = layout;
        this.element = element;
        this.located = null;
        this.arrayClass = element.arrayClass;
    }

    /** Makes a pair of a value and an int, which is aligned to its size, as in a C struct. */
    BaseType(io.jbtl.mpi.Datatype value, BaseType element, long indexAt) {
        this.layout = io.jbtl.mpi.Datatype.struct(
                new long[] {1, 1}, new long[] {0, indexAt}, new io.jbtl.mpi.Datatype[] {value, io.jbtl.mpi.Datatype.INT
                });
        this.element = element;
        this.located = value;
        this.arrayClass = element.arrayClass;
    }

    int elementBytes() {
        return (int) element.layout.size();
    }

    Object newArray(int length) {
        return Array.newInstance(arrayClass.getComponentType(), length);
    }
}
