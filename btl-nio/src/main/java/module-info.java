import org.jspecify.annotations.NullMarked;

/** The provider on the JDK alone. It has no API: the layer finds it through the service loader. */
@NullMarked
@SuppressWarnings("module") // The module that it exports to is built after it.
module io.jbtl.btl.nio {
    requires io.jbtl.conn;
    requires io.jbtl.memory;
    requires io.jbtl.ring;
    requires io.jbtl.spi;
    requires static org.jspecify;

    exports io.jbtl.btl.nio.shm to
            io.jbtl.cli;
    exports io.jbtl.btl.nio.plan to
            io.jbtl.cli;

    provides io.jbtl.spi.provider.Component with
            io.jbtl.btl.nio.NioComponent;
    provides io.jbtl.params.ParamGroup with
            io.jbtl.btl.nio.plan.NioParams;
}
