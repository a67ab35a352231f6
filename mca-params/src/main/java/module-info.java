import org.jspecify.annotations.NullMarked;

/** Typed parameters: sources, precedence, limits, and where each value came from. */
@NullMarked
@SuppressWarnings({"requires-transitive-automatic", "module"})
module io.jbtl.params {
    requires static org.jspecify;
    requires transitive typesafe.config;

    exports io.jbtl.params;
    exports io.jbtl.params.service to
            io.jbtl.cli,
            io.jbtl.spi;
    exports io.jbtl.params.site to
            io.jbtl.btl.uct,
            io.jbtl.spi,
            io.jbtl.btl.nio,
            io.jbtl.conn,
            io.jbtl.discovery;

    uses io.jbtl.params.ParamGroup;
}
