import org.jspecify.annotations.NullMarked;

/** Progress threads that serve any number of application threads. */
@NullMarked
@SuppressWarnings("module") // The module that it exports to is built later.
module io.jbtl.proxy {
    requires transitive io.jbtl.spi;
    requires static org.jspecify;

    exports io.jbtl.proxy;
    exports io.jbtl.proxy.command to
            io.jbtl.gpu;
    exports io.jbtl.proxy.internal to
            io.jbtl.gpu;
    exports io.jbtl.proxy.progress to
            io.jbtl.gpu;

    provides io.jbtl.params.ParamGroup with
            io.jbtl.proxy.internal.ProxyParams;
}
