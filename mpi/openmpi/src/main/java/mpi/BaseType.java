package mpi;



/** The predefined datatypes. A derived one keeps that of its items, or {@link #BYTE} if it is a struct. */
@SuppressWarnings("ImmutableEnumChecker")
enum BaseType {
BYTE(io.jbtl.mpi.Datatype.BYTE),
CHAR(io.jbtl.mpi.Datatype.CHAR),
SHORT(io.jbtl.mpi.Datatype.SHORT),
BOOLEAN(io.jbtl.mpi.Datatype.BOOLEAN),
INT(io.jbtl.mpi.Datatype.INT),
LONG(io.jbtl.mpi.Datatype.LONG),
FLOAT(io.jbtl.mpi.Datatype.FLOAT),
DOUBLE(io.jbtl.mpi.Datatype.DOUBLE),
PACKED(io.jbtl.mpi.Datatype.BYTE),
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

BaseType(io.jbtl.mpi.Datatype layout) { this.layout = layout; this.element = this; }

BaseType(io.jbtl.mpi.Datatype layout, BaseType element) { this.layout = layout; this.element = element; }

/** As in a C struct, the int is aligned to its size. */
private static io.jbtl.mpi.Datatype withIndex(io.jbtl.mpi.Datatype value) { return io.jbtl.mpi.Datatype.struct(new long[] {1, 1}, new long[] {0, Math.max(value.size(), Integer.BYTES)}, new io.jbtl.mpi.Datatype[] {value, io.jbtl.mpi.Datatype.INT}); }

int elementBytes() { return (int) element.layout.size(); }

Object newArray(int length) { return switch (element) {
case CHAR -> new char[length];
case SHORT -> new short[length];
case BOOLEAN -> new boolean[length];
case INT -> new int[length];
case LONG -> new long[length];
case FLOAT -> new float[length];
case DOUBLE -> new double[length];
default -> new byte[length]; }; } }
