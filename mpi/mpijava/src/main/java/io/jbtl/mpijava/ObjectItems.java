package io.jbtl.mpijava;

import io.jbtl.mpi.Datatype;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.object.Parcels;
import io.jbtl.mpi.object.ProgramObjectInput;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Part of an array of objects, which travels serialised. A message has 8 bytes of head, so that a probe can count its
 * objects, and then one stream, so that objects which the elements share stay shared. No objects are no bytes.
 *
 * <pre>
 * | magic:4 and count:4, as one long in the machine's byte order | Java serialisation of each object |
 * </pre>
 *
 * @param indices where the objects lie in the array, in the order in which they travel
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record ObjectItems(Object[] array, int[] indices) {
    /** Serialised objects are labelled as booleans, since a message of bytes would match a receive of any numbers. */
    static final Datatype ELEMENT = Datatype.BOOLEAN;

    private static final long MAGIC = 0x4A4F424AL;

    /** Checks a buffer as {@link ItemType#check} does. */
    public static ObjectItems of(ItemType type, String role, @Nullable Object buffer, long offset, int count) {
        return new ObjectItems((Object[]) type.check(role, buffer, offset, count), type.indices(offset, count));
    }

    /** Returns the number of objects in a message with this first word, or -1 if it is no message of objects. */
    public static int countIn(long firstWord, long bytes) {
        return bytes == 0 ? 0 : firstWord >>> 32 == MAGIC ? (int) firstWord : -1;
    }

    /** Returns the same places in a new, empty array of the same class. */
    public ObjectItems blank() {
        return new ObjectItems(
                (Object[]) Array.newInstance(array.getClass().getComponentType(), array.length), indices);
    }

    public Span serialize() {
        if (indices.length == 0) {
            return Span.empty();
        }
        var bytes = new Parcels.Output();
        bytes.write(
                ByteBuffer.allocate(Long.BYTES)
                        .order(ByteOrder.nativeOrder())
                        .putLong(MAGIC << 32 | indices.length)
                        .array(),
                0,
                Long.BYTES);
        int index = indices[0];
        try (var out = new ObjectOutputStream(bytes)) {
            for (int next : indices) {
                index = next;
                out.writeObject(array[index]);
            }
        } catch (IOException | StackOverflowError e) {
            throw new IllegalArgumentException("the object at index " + index + " cannot be serialised: " + e, e);
        }
        return bytes.finish();
    }

    /** Does {@link #serialize} into an array. */
    public byte[] toBytes() {
        Span parcel = serialize();
        byte[] bytes = new byte[Math.toIntExact(parcel.bytes())];
        parcel.copyTo(Span.of(bytes));
        return bytes;
    }

    /** Stores the objects of a message, and returns their number. */
    public int deserialize(Span message) {
        long[] head = {0};
        message.slice(0, message.bytes() < Long.BYTES ? 0 : Long.BYTES).copyTo(Span.of(head));
        int count = countIn(head[0], message.bytes());
        if (count < 0) {
            throw new IllegalArgumentException(
                    "the datatype is MPI.OBJECT, but the message holds " + message.bytes() + " bytes of another type");
        } else if (count > indices.length) {
            throw new IllegalArgumentException("the message was truncated: it has " + count
                    + " objects, and count leaves room for " + indices.length);
        } else if (count == 0) {
            return 0;
        }
        try (var in = new ProgramObjectInput(
                new Parcels.Input(message.slice(Long.BYTES, message.bytes() - Long.BYTES)), array.getClass())) {
            for (int i = 0; i < count; i++) {
                array[indices[i]] = in.readObject();
            }
        } catch (ArrayStoreException e) {
            throw new IllegalArgumentException(
                    "buf is of class " + array.getClass().getSimpleName() + ", which cannot hold the " + e.getMessage()
                            + " that arrived",
                    e);
        } catch (IOException | ClassNotFoundException | StackOverflowError e) {
            throw new IllegalArgumentException("an object of the message cannot be deserialised: " + e, e);
        }
        return count;
    }

    /** Returns the objects as one message. */
    public Span message() {
        byte[] bytes = toBytes();
        return Span.of(bytes, 0, bytes.length, ELEMENT);
    }
}
