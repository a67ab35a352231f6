package io.jbtl.mpi.object;

import java.io.InvalidClassException;
import java.io.ObjectInputFilter;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.nio.BufferOverflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes boxed numbers, serialisable records of those, strings and other such records, and one {@code ArrayList} or {@code HashMap} of any of these, without an
 * {@code ObjectOutputStream}, which takes microseconds to set up and to describe a class. Nothing within such a value can change or form a cycle, so the
 * result is the same: the canonical constructor gets the fields, and the JVM's filter is asked about each record and collection. Each value starts with the
 * letter of its type. Any thread may use it.
 */
final class SmallValues {
    /** Beyond this, setting a stream up costs little. */
    static final int MOST_BYTES = 512;

    private static final ClassValue<Optional<Shape>> SHAPES = new ClassValue<>() {
        @Override
        protected Optional<Shape> computeValue(Class<?> type) {
            try {
                boolean replaces = Arrays.stream(type.getDeclaredMethods())
                        .anyMatch(method -> method.getName().matches("writeReplace|readResolve"));
                return replaces || !type.isRecord() || !Serializable.class.isAssignableFrom(type)
                        ? Optional.empty()
                        : Optional.of(new Shape(type));
            } catch (ReflectiveOperationException | RuntimeException closed) {
                // A stream can reach into any module.
                return Optional.empty();
            }
        }
    };

    private static final class Shape {
        final Field[] fields;
        final Constructor<?> constructor;

        /** The class's name, a space, and a hash of its components. */
        final byte[] label;

        Shape(Class<?> type) throws ReflectiveOperationException {
            RecordComponent[] components = type.getRecordComponents();
            fields = new Field[components.length];
            for (int i = 0; i < fields.length; i++) {
                fields[i] = type.getDeclaredField(components[i].getName());
                fields[i].setAccessible(true);
            }
            constructor = type.getDeclaredConstructor(
                    Arrays.stream(fields).map(Field::getType).toArray(Class<?>[]::new));
            constructor.setAccessible(true);
            label = (type.getName() + " " + Arrays.toString(components).hashCode()).getBytes(StandardCharsets.UTF_8);
        }
    }

    private record Question(Class<?> serialClass, long arrayLength, long depth, long references, long streamBytes)
            implements ObjectInputFilter.FilterInfo {}

    /** The records that this rank has read. Another rank of this JVM may have other classes of the same names. */
    private final Map<ByteBuffer, Shape> byLabel = new ConcurrentHashMap<>();

    /** Returns false if the value is of another kind, or does not fit. Under a filter it is so for all but null, since a filter may ask for more than a stream's classes. */
    static boolean tryWrite(@Nullable Object value, ByteBuffer out) {
        if (value != null && ObjectInputFilter.Config.getSerialFilter() != null) {
            return false;
        }
        try {
            if (value instanceof ArrayList<?> list && list.getClass() == ArrayList.class) {
                out.put((byte) '[').putInt(list.size());
                return writeAll(list, out);
            } else if (value instanceof HashMap<?, ?> map && map.getClass() == HashMap.class) {
                out.put((byte) '{').putInt(map.size());
                return writeAll(map.keySet(), out) && writeAll(map.values(), out);
            }
            return write(value, out);
        } catch (BufferOverflowException | IllegalAccessException e) {
            return false;
        }
    }

    private static boolean writeAll(Collection<?> items, ByteBuffer out) throws IllegalAccessException {
        for (Object item : items) {
            if (items.size() > MOST_BYTES || !write(item, out)) {
                return false;
            }
        }
        return true;
    }

    private static boolean write(@Nullable Object value, ByteBuffer out) throws IllegalAccessException {
        switch (value) {
            case null -> out.put((byte) 'N');
            case Integer number -> out.put((byte) 'I').putInt(number);
            case Long number -> out.put((byte) 'J').putLong(number);
            case Double number -> out.put((byte) 'D').putDouble(number);
            case Float number -> out.put((byte) 'F').putFloat(number);
            case Short number -> out.put((byte) 'S').putShort(number);
            case Byte number -> out.put((byte) 'B').put(number);
            case Character letter -> out.put((byte) 'C').putChar(letter);
            case Boolean truth -> out.put((byte) (truth ? 'T' : 'U'));
            case String text -> {
                out.put((byte) '"').putInt(text.length());
                for (int i = 0; i < text.length(); i++) {
                    out.putChar(text.charAt(i));
                }
            }
            default -> {
                Shape shape = SHAPES.get(value.getClass()).orElse(null);
                if (shape == null) {
                    return false;
                }
                out.put((byte) 'R').putInt(shape.label.length).put(shape.label);
                for (Field field : shape.fields) {
                    if (!write(field.get(value), out)) {
                        return false;
                    }
                }
            }
        }
        return true;
    }

    @Nullable
    Object read(ByteBuffer in, Class<?> expected, int depth)
            throws ReflectiveOperationException, InvalidClassException {
        return switch (in.get()) {
            case 'N' -> null;
            case 'I' -> in.getInt();
            case 'J' -> in.getLong();
            case 'D' -> in.getDouble();
            case 'F' -> in.getFloat();
            case 'S' -> in.getShort();
            case 'B' -> in.get();
            case 'C' -> in.getChar();
            case 'T' -> true;
            case 'U' -> false;
            case '"' -> next(in, in.getInt() * Character.BYTES).asCharBuffer().toString();
            case '[' -> {
                askFilter(ArrayList.class, depth, in);
                yield readAll(in.getInt(), in, depth);
            }
            case '{' -> {
                askFilter(HashMap.class, depth, in);
                Map<@Nullable Object, @Nullable Object> map = new HashMap<>();
                for (Object key : readAll(in.getInt(), in, depth)) {
                    map.put(key, read(in, Object.class, depth + 1));
                }
                yield map;
            }
            case 'R' -> {
                Shape shape = shapeOf(next(in, in.getInt()), expected);
                Class<?> type = shape.constructor.getDeclaringClass();
                askFilter(type, depth, in);
                @Nullable Object[] components = new Object[shape.fields.length];
                for (int i = 0; i < components.length; i++) {
                    components[i] = read(in, type, depth + 1);
                }
                yield shape.constructor.newInstance(components);
            }
            default -> throw new InvalidClassException("the message is damaged");
        };
    }

    private List<@Nullable Object> readAll(int count, ByteBuffer in, int depth)
            throws ReflectiveOperationException, InvalidClassException {
        List<@Nullable Object> items = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            items.add(read(in, Object.class, depth + 1));
        }
        return items;
    }

    private static void askFilter(Class<?> type, int depth, ByteBuffer in) throws InvalidClassException {
        ObjectInputFilter filter = ObjectInputFilter.Config.getSerialFilterFactory()
                .apply(null, ObjectInputFilter.Config.getSerialFilter());
        if (filter != null
                && filter.checkInput(new Question(type, -1, depth, depth, in.position()))
                        == ObjectInputFilter.Status.REJECTED) {
            throw new InvalidClassException(type.getName(), "filter status: REJECTED");
        }
    }

    private static ByteBuffer next(ByteBuffer in, int bytes) {
        ByteBuffer part = in.slice(in.position(), bytes);
        in.position(in.position() + bytes);
        return part;
    }

    private Shape shapeOf(ByteBuffer label, Class<?> expected) throws ClassNotFoundException, InvalidClassException {
        Shape shape = byLabel.get(label);
        if (shape == null) {
            String name =
                    StandardCharsets.UTF_8.decode(label.duplicate()).toString().replaceFirst(" \\S*$", "");
            shape = SHAPES.get(ProgramObjectInput.find(name, expected)).orElse(null);
            if (shape == null || !ByteBuffer.wrap(shape.label).equals(label)) {
                throw new InvalidClassException(name, "this rank has another version of the record");
            }
            byLabel.put(label, shape);
        }
        return shape;
    }
}
