package io.jbtl.uct;

import java.util.ArrayList;
import java.util.List;

/**
 * A family of memory domains, such as {@code posix} or {@code ib}. It lives as long as the process; any thread may
 * call.
 */
public final class UctComponent {
    final long handle;
    private final String name;
    private final long flags;

    private UctComponent(long handle, CallArena arena) {
        long attr = arena.struct();
        RawMemory.putLong(attr + UctAbi.COMPONENT_FIELD_MASK, UctAbi.COMPONENT_FIELDS_IDENTITY);
        Ucx.check("Querying a UCT component", "uct_component_query", handle, attr);
        this.handle = handle;
        this.name = RawMemory.string(attr + UctAbi.COMPONENT_NAME);
        this.flags = RawMemory.getLong(attr + UctAbi.COMPONENT_FLAGS);
    }

    /** Every component, loading UCX if need be. Synchronized because UCT's loading of its modules is not. */
    public static synchronized List<UctComponent> list() {
        try (CallArena arena = new CallArena()) {
            long out = arena.struct();
            Ucx.check("Listing UCT's components", "uct_query_components", out, out + Long.BYTES);
            long array = RawMemory.getLong(out);
            try {
                List<UctComponent> components = new ArrayList<>();
                for (long i = 0; i < RawMemory.getInt(out + Long.BYTES); i++) {
                    components.add(new UctComponent(RawMemory.getLong(array + i * Long.BYTES), arena));
                }
                return List.copyOf(components);
            } finally {
                // This frees the array alone: the components are static data of their libraries.
                Ucx.call("uct_release_component_list", array);
            }
        }
    }

    public String name() {
        return name;
    }

    /** Asks for the names of its memory domains on this machine. */
    public List<String> mdNames() {
        String step = "Listing the memory domains of " + name;
        try (CallArena arena = new CallArena()) {
            long attr = arena.struct();
            RawMemory.putLong(attr + UctAbi.COMPONENT_FIELD_MASK, UctAbi.COMPONENT_FIELD_MD_COUNT);
            Ucx.check(step, "uct_component_query", handle, attr);
            // The second query counts again and takes no capacity, so leave room for devices that appear meanwhile.
            long array = arena.allocate(
                    (long) RawMemory.getInt(attr + UctAbi.COMPONENT_MD_RESOURCE_COUNT) * UctAbi.MD_RESOURCE_SIZE
                            + CallArena.STRUCT_ROOM);
            RawMemory.putLong(
                    attr + UctAbi.COMPONENT_FIELD_MASK, UctAbi.COMPONENT_FIELD_MD_COUNT | UctAbi.COMPONENT_FIELD_MDS);
            RawMemory.putLong(attr + UctAbi.COMPONENT_MD_RESOURCES, array);
            Ucx.check(step, "uct_component_query", handle, attr);
            List<String> names = new ArrayList<>();
            for (long i = 0; i < RawMemory.getInt(attr + UctAbi.COMPONENT_MD_RESOURCE_COUNT); i++) {
                names.add(RawMemory.string(array + i * UctAbi.MD_RESOURCE_SIZE + UctAbi.MD_RESOURCE_NAME));
            }
            return List.copyOf(names);
        }
    }

    /** Opens one of {@link #mdNames()}. The caller closes it. */
    public UctMd openMd(String mdName) {
        String step = "Opening memory domain " + mdName;
        try (CallArena arena = new CallArena()) {
            long out = arena.struct();
            Ucx.check(step, "uct_md_config_read", handle, 0, 0, out);
            long config = RawMemory.getLong(out);
            try {
                if (name.equals("ib")) {
                    // With no memory hooks, UCX 1.13 would register the whole address space under one key. Later
                    // versions lack the setting, and refuse it.
                    Ucx.call("uct_config_modify", config, arena.string("REG_METHODS"), arena.string("direct"));
                }
                Ucx.check(step, "uct_md_open", handle, arena.string(mdName), config, out);
            } finally {
                Ucx.call("uct_config_release", config);
            }
            long md = RawMemory.getLong(out);
            long attr = arena.struct();
            int status = (byte) Ucx.call("uct_md_query", md, attr);
            if (status < 0) {
                Ucx.call("uct_md_close", md);
                throw new UctException(step, status);
            }
            return new UctMd(this, mdName, md, UctMdAttr.read(attr, flags));
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
