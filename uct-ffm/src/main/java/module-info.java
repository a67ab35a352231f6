import org.jspecify.annotations.NullMarked;

/** The binding of UCT through the FFM API. It deals in raw addresses, so only jbtl's own modules may see it. */
@NullMarked
@SuppressWarnings("module") // The modules that it exports to are compiled after it.
module io.jbtl.uct {
    requires io.jbtl.memory;
    requires static org.jspecify;

    exports io.jbtl.uct to
            io.jbtl.discovery,
            io.jbtl.btl.uct,
            io.jbtl.cli;
}
