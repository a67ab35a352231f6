package mpi;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The attributes of one communicator, datatype or window. Their keys come from one series. */
final class AttributeValues {
    /** The predefined keys lie below. */
    private static final AtomicInteger NEXT_KEY = new AtomicInteger(16);

    private static final Set<Integer> KEYS = ConcurrentHashMap.newKeySet();

    private final Map<Integer, @Nullable Object> values = new HashMap<>();

    static int createKey() {
        int key = NEXT_KEY.getAndIncrement();
        KEYS.add(key);
        return key;
    }

    static void freeKey(int key) {
        KEYS.remove(checked(key));
    }

    private static int checked(int key) {
        if (!KEYS.contains(key)) {
            throw new ErrorClassException(
                    MPI.ERR_KEYVAL, "keyval " + key + " is not from createKeyval, or has been freed");
        }
        return key;
    }

    synchronized void set(int key, @Nullable Object value) {
        values.put(checked(key), value);
    }

    synchronized @Nullable Object get(int key) {
        return values.get(values.containsKey(key) ? key : checked(key));
    }

    synchronized void delete(int key) {
        values.remove(values.containsKey(key) ? key : checked(key));
    }

    synchronized void copyTo(AttributeValues other) {
        other.values.putAll(values);
    }
}
