import org.jspecify.annotations.NullMarked;

/** Lets GPU kernels and native threads put data and raise counters at peers, through the proxy. */
@NullMarked
module io.jbtl.gpu {
    requires transitive io.jbtl.proxy;
    requires static org.jspecify;

    exports io.jbtl.gpu;
}
