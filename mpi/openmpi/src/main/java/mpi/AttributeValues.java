package mpi;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The attributes of one communicator, datatype or window. Their keys come from one series. */
final class AttributeValues {
    private final Map<Integer, @Nullable Object> values = new HashMap<>();

    static int createKey() {
        RankSession session = RankSession.calling();
        int key = session.nextKey.getAndIncrement();
        session.keys.add(key);
        return key;
    }

    static void freeKey(int key) {
        RankSession.calling().keys.remove(checked(key));
    }

    private static int checked(int key) {
        if (!RankSession.calling().keys.contains(key)) {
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
