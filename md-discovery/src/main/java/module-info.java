import org.jspecify.annotations.NullMarked;

/** The discovery phase: from UCT to an inventory, and from that and the parameters to a plan. */
@NullMarked
@SuppressWarnings("module")
module io.jbtl.discovery {
    requires static org.jspecify;
    requires transitive io.jbtl.params;
    requires transitive io.jbtl.uct;

    exports io.jbtl.discovery to
            io.jbtl.btl.uct,
            io.jbtl.cli;
    exports io.jbtl.discovery.inventory to
            io.jbtl.btl.uct,
            io.jbtl.cli;
    exports io.jbtl.discovery.params to
            io.jbtl.btl.uct,
            io.jbtl.cli;
    exports io.jbtl.discovery.plan to
            io.jbtl.btl.uct,
            io.jbtl.cli;

    provides io.jbtl.params.ParamGroup with
            io.jbtl.discovery.params.UctParams;
}
