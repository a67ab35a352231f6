package io.jbtl.uct;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The settings that an iface is about to be opened with: UCX's defaults, then the environment, then overrides. */
final class IfaceConfig implements AutoCloseable {
    private static final String BUFFERS = "RX_BUFS_GROW";
    private static final int SPARE_BUFFERS = 8;

    /** A place in a data queue with UCX's default buffer, and one in the control queue with its small buffer. */
    private static final int BYTES_PER_PLACE = 10 << 10;

    final long handle;
    private final CallArena arena;
    private final String tl;

    IfaceConfig(CallArena arena, UctMd md, String tl, String step) {
        long out = arena.struct();
        Ucx.check(step, "uct_md_iface_config_read", md.handle(), arena.string(tl), 0, 0, out);
        this.handle = RawMemory.getLong(out);
        this.arena = arena;
        this.tl = tl;
    }

    /** Applies the caller's settings, and on shared memory our own defaults for those that it leaves out. */
    void apply(Map<String, String> settings) {
        boolean sharedMemory = tl.equals("posix") || tl.equals("sysv");
        if (sharedMemory) {
            // When shared memory runs out, UCX would go on with private memory, which peers crash on.
            set("MM_ALLOC", "md");
        }
        boolean buffersChosen = false;
        for (Map.Entry<String, String> setting : settings.entrySet()) {
            set(setting.getKey(), setting.getValue());
            buffersChosen |= setting.getKey().endsWith(BUFFERS);
        }
        if (sharedMemory && !buffersChosen && !environmentSets(BUFFERS)) {
            // Each place in the queue needs one buffer. UCX allocates 512 at once, 4 MB, for callers that keep some.
            String places = Objects.requireNonNull(get("MM_FIFO_SIZE"));
            if (!places.equals("inf")) {
                set("MM_" + BUFFERS, Long.toString(Long.parseLong(places) + SPARE_BUFFERS));
            }
        }
    }

    private boolean environmentSets(String key) {
        for (String prefix : List.of("UCX_", "UCX_MM_", tl.equals("posix") ? "UCX_POSIX_" : "UCX_SYSV_")) {
            if (System.getenv(prefix.concat(key)) != null) {
                return true;
            }
        }
        return false;
    }

    /** Returns roughly the shared memory of an iface's receive queue. */
    long queueBytes() {
        String places = get("MM_FIFO_SIZE");
        return places == null || places.equals("inf") ? 0 : (Long.parseLong(places) + SPARE_BUFFERS) * BYTES_PER_PLACE;
    }

    /** Returns null if this transport has no such setting. */
    private @Nullable String get(String key) {
        long value = arena.struct();
        int status = (byte) Ucx.call("uct_config_get", handle, arena.string(key), value, CallArena.STRUCT_ROOM);
        return status == Ucs.OK ? RawMemory.string(value) : null;
    }

    /** From 1.17 UCT wants the transport's own prefix on a key, and before that it wants none. */
    private void set(String key, String value) {
        String prefix = tl.toUpperCase(Locale.ROOT) + "_";
        int status = modify(key, value);
        if (status == Ucs.ERR_NO_ELEM) {
            status = modify(key.startsWith(prefix) ? key.substring(prefix.length()) : prefix + key, value);
        }
        if (status < 0) {
            throw new UctException("Setting " + key + "=" + value + " on " + tl, status);
        }
    }

    private int modify(String key, String value) {
        return (byte) Ucx.call("uct_config_modify", handle, arena.string(key), arena.string(value));
    }

    /**
     * The shape of a shared-memory transport's receive queue, and empty for any other. A sender takes the peer's queue
     * to be shaped like its own, and crashes if it is not. The default size is 64 in UCX 1.13 and 256 in 1.22.
     */
    byte[] queueShape() {
        StringBuilder shape = new StringBuilder();
        for (String key : List.of("MM_FIFO_SIZE", "MM_FIFO_ELEM_SIZE")) {
            String value = get(key);
            if (value != null) {
                shape.append('/').append(value);
            }
        }
        return shape.toString().getBytes(US_ASCII);
    }

    @Override
    public void close() {
        Ucx.call("uct_config_release", handle);
    }
}
