package io.jbtl.mpi.object;

import io.jbtl.mpi.ObjectCodec;
import io.jbtl.mpi.Span;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns one object into a parcel, and back. Any thread may use it.
 *
 * <pre>
 * | 0xB7 | 0x0B | kind:1 | an array's elements, a string's chars, a small value, or what a stream or a codec wrote |
 * </pre>
 */
public final class ObjectFormat {
    private static final int HEADER_BYTES = 3;
    private static final short MAGIC = (short) 0xB70B;

    /** The first kinds are these arrays, by their places here. */
    private static final List<Class<?>> ARRAYS = List.of(
            byte[].class,
            boolean[].class,
            char[].class,
            short[].class,
            int[].class,
            float[].class,
            long[].class,
            double[].class);

    private static final int STRING = 8;
    private static final int SMALL = 9;
    private static final int SERIALIZED = 10;
    private static final int BY_CODEC = 11;

    /** Text that says why the sender has no object to send. */
    private static final int FAULT = 12;

    private final @Nullable ObjectCodec codec;
    private final SmallValues small = new SmallValues();

    /** With null, objects go by Java's serialisation. */
    public ObjectFormat(@Nullable ObjectCodec codec) {
        this.codec = codec;
    }

    private static ByteBuffer start(int kind, int bytes) {
        return ByteBuffer.allocate(HEADER_BYTES + bytes).putShort(MAGIC).put((byte) kind);
    }

    private static Span ofArray(int kind, Object array) {
        return Parcels.join(List.of(Span.of(start(kind, 0).array()), Span.of(array)));
    }

    /** Returns a parcel that makes {@link #read} throw. */
    static Span ofFault(String why) {
        return ofArray(FAULT, why.toCharArray());
    }

    /** Throws {@link IllegalArgumentException} if that is not possible. */
    @SuppressWarnings("ByteBufferBackingArray") // The buffers are from allocate.
    public Span write(@Nullable Object value) {
        if (value instanceof String text) {
            return ofArray(STRING, text.toCharArray());
        } else if (value != null && value.getClass().isArray() && ARRAYS.contains(value.getClass())) {
            return ofArray(ARRAYS.indexOf(value.getClass()), value);
        }
        ByteBuffer little = start(SMALL, SmallValues.MOST_BYTES);
        if (((codec == null || value == null) && SmallValues.tryWrite(value, little)) || value == null) {
            return Span.of(little.array(), 0, little.position());
        }
        var out = new Parcels.Output();
        try {
            out.write(start(codec == null ? SERIALIZED : BY_CODEC, 0).array());
            if (codec != null) {
                codec.write(value, out);
            } else {
                try (var objects = new ObjectOutputStream(out)) {
                    objects.writeObject(value);
                }
            }
            return out.finish();
        } catch (IOException | RuntimeException | StackOverflowError e) {
            throw new IllegalArgumentException("a " + value.getClass().getName() + " cannot be serialised: " + e, e);
        }
    }

    /** Throws {@link IllegalArgumentException} unless the parcel holds null, or an object of the type. */
    public @Nullable Object read(Span parcel, Class<?> type) {
        byte[] first = new byte[(int) Math.min(parcel.bytes(), HEADER_BYTES + SmallValues.MOST_BYTES)];
        parcel.slice(0, first.length).copyTo(Span.of(first));
        ByteBuffer in = ByteBuffer.wrap(first);
        if (first.length < HEADER_BYTES || in.getShort() != MAGIC) {
            throw new IllegalArgumentException(
                    "a message of " + parcel.bytes() + " bytes holds no object. Send it with objects() too");
        }
        int kind = in.get();
        Object value;
        try {
            value = kind == SMALL
                    ? small.read(in, type, 1)
                    : read(kind, parcel.slice(HEADER_BYTES, parcel.bytes() - HEADER_BYTES), type);
        } catch (IOException | ReflectiveOperationException | RuntimeException | StackOverflowError | LinkageError e) {
            Throwable cause = e instanceof InvocationTargetException && e.getCause() != null ? e.getCause() : e;
            throw new IllegalArgumentException(
                    (type == Object.class ? "an object" : "a " + type.getName()) + " cannot be deserialised: " + cause,
                    cause);
        }
        if (kind == FAULT) {
            throw new IllegalArgumentException("on the sender, " + value);
        }
        return checked(value, type);
    }

    static <T extends @Nullable Object> T checked(T value, Class<?> type) {
        if (value != null
                && !type.isInstance(value)
                && !MethodType.methodType(type).wrap().returnType().isInstance(value)) {
            throw new IllegalArgumentException("a " + type.getTypeName() + " was asked for, but the object is a "
                    + value.getClass().getTypeName());
        }
        return value;
    }

    private @Nullable Object read(int kind, Span body, Class<?> type) throws IOException, ClassNotFoundException {
        if (kind == SERIALIZED || kind == BY_CODEC) {
            if ((kind == BY_CODEC) != (codec != null)) {
                throw new IOException("only one of the sender and the receiver has a codec of its own");
            }
            var in = new Parcels.Input(body);
            return codec != null ? codec.read(in) : new ProgramObjectInput(in, type).readObject();
        }
        Class<?> element =
                kind == STRING || kind == FAULT ? char.class : ARRAYS.get(kind).getComponentType();
        Object array = Array.newInstance(
                element,
                Math.toIntExact(
                        body.bytes() / Span.of(Array.newInstance(element, 1)).bytes()));
        body.copyTo(Span.of(array));
        return kind == STRING || kind == FAULT ? new String((char[]) array) : array;
    }
}
