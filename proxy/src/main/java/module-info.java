import org.jspecify.annotations.NullMarked;

/** Progress threads that serve any number of application threads. */
@NullMarked
module io.jbtl.proxy {
    requires transitive io.jbtl.spi;
    requires static org.jspecify;

    exports io.jbtl.proxy;

    provides io.jbtl.params.ParamGroup with
            io.jbtl.proxy.internal.ProxyParams;
}
