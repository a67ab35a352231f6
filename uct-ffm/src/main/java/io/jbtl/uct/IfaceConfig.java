package io.jbtl.uct;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.List;
import java.util.Locale;

/** The settings that an iface is about to be opened with: UCX's defaults, then the environment, then overrides. */
final class IfaceConfig implements AutoCloseable {
    final long handle;
    private final Scratch scratch;
    private final String tl;

    IfaceConfig(Scratch scratch, UctMd md, String tl, String step) {
        long out = scratch.struct();
        Ucx.check(step, "uct_md_iface_config_read", md.handle(), scratch.string(tl), 0, 0, out);
        this.handle = RawMemory.getLong(out);
        this.scratch = scratch;
        this.tl = tl;
    }

    /** From 1.17 UCT wants the transport's own prefix on a key, and before that it wants none. */
    void set(String key, String value) {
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
        return (byte) Ucx.call("uct_config_modify", handle, scratch.string(key), scratch.string(value));
    }

    /**
     * The shape of a shared-memory transport's receive queue, and empty for any other. A sender takes the peer's queue
     * to be shaped like its own, and crashes if it is not. The default size is 64 in UCX 1.13 and 256 in 1.22.
     */
    byte[] queueShape() {
        StringBuilder shape = new StringBuilder();
        long value = scratch.struct();
        for (String key : List.of("MM_FIFO_SIZE", "MM_FIFO_ELEM_SIZE")) {
            if ((byte) Ucx.call("uct_config_get", handle, scratch.string(key), value, Scratch.STRUCT_ROOM) == Ucs.OK) {
                shape.append('/').append(RawMemory.string(value));
            }
        }
        return shape.toString().getBytes(US_ASCII);
    }

    @Override
    public void close() {
        Ucx.call("uct_config_release", handle);
    }
}
