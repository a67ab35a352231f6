import org.jspecify.annotations.NullMarked;

/** Wire-up and liveness, through transports that connect to an iface. */
@NullMarked
@SuppressWarnings("module") // The provider is built after this module.
module io.jbtl.conn {
    requires io.jbtl.spi;
    requires io.jbtl.uct;
    requires static org.jspecify;

    exports io.jbtl.conn to
            io.jbtl.btl.uct;
}
