import org.jspecify.annotations.NullMarked;

/** Typed parameters: sources, precedence, limits, and where each value came from. */
@NullMarked
@SuppressWarnings("requires-transitive-automatic")
module io.jbtl.params {
    requires static org.jspecify;
    requires transitive typesafe.config;

    exports io.jbtl.params;

    uses io.jbtl.params.ParamGroup;
}
