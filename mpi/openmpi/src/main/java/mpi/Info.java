package mpi;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hints, as keys and values in the order in which they were set. Any thread may use it. */
@SuppressWarnings("AvoidCommonTypeNames") // The API names it.
public final class Info implements Freeable, Cloneable {
    private @Nullable Map<String, String> values;

    /** Makes an empty one. */
    public Info() throws MPIException {
        this(new LinkedHashMap<>());
    }

    Info(@Nullable Map<String, String> values) {
        this.values = values;
    }

    /** Takes null and {@link MPI#INFO_NULL} as empty. */
    static Info copyOf(@Nullable Info info) {
        return new Info(info == null ? new LinkedHashMap<>() : info.snapshot());
    }

    synchronized Map<String, String> snapshot() {
        return values == null ? new LinkedHashMap<>() : new LinkedHashMap<>(values);
    }

    synchronized void describeJob(int size) {
        Map<String, String> facts = values();
        facts.put("command", "java");
        facts.put("maxprocs", Integer.toString(size));
        facts.put("host", io.jbtl.mpi.Mpi.processorName());
        facts.put("arch", System.getProperty("os.arch"));
        facts.put("wdir", System.getProperty("user.dir"));
    }

    private Map<String, String> values() {
        if (values == null) {
            throw new ErrorClassException(MPI.ERR_INFO, "this is MPI.INFO_NULL, or has been freed");
        }
        return values;
    }

    private static String checked(@Nullable String text, int limit, int errorClass) {
        if (text == null || text.isEmpty() || text.length() >= limit) {
            throw new ErrorClassException(errorClass, "'" + text + "' must have 1 to " + (limit - 1) + " characters");
        }
        return text;
    }

    private static String checkedKey(String key) {
        return checked(key, MPI.MAX_INFO_KEY, MPI.ERR_INFO_KEY);
    }

    /** Sets a key. */
    public synchronized void set(String key, String value) throws MPIException {
        Errors.OF_WORLD.run(
                "set", () -> values().put(checkedKey(key), checked(value, MPI.MAX_INFO_VAL, MPI.ERR_INFO_VALUE)));
    }

    /** Returns a key's value, or null. */
    public synchronized @Nullable String get(String key) throws MPIException {
        return Errors.OF_WORLD.call("get", () -> values().get(checkedKey(key)));
    }

    /** Removes a key, which must be set. */
    public synchronized void delete(String key) throws MPIException {
        Errors.OF_WORLD.run("delete", () -> {
            if (values().remove(checkedKey(key)) == null) {
                throw new ErrorClassException(MPI.ERR_INFO_NOKEY, "the key '" + key + "' is not set");
            }
        });
    }

    /** Returns the number of keys. */
    public synchronized int size() throws MPIException {
        return Errors.OF_WORLD.call("size", () -> values().size());
    }

    /** Returns the key at index {@code i}. */
    public synchronized String getKey(int i) throws MPIException {
        return Errors.OF_WORLD.call(
                "getKey", () -> List.copyOf(values().keySet()).get(i));
    }

    /** Does {@link #dup}, and throws an error unchecked. */
    @Override
    public Info clone() {
        return Errors.unchecked(this::dup);
    }

    /** Returns a copy. */
    public synchronized Info dup() throws MPIException {
        return Errors.OF_WORLD.call("dup", () -> new Info(new LinkedHashMap<>(values())));
    }

    @Override
    public synchronized void free() throws MPIException {
        Errors.OF_WORLD.run("free", () -> {
            var _ = values();
            values = null;
        });
    }

    /** Returns whether it is {@link MPI#INFO_NULL}, or has been freed. */
    public synchronized boolean isNull() {
        return values == null;
    }
}
