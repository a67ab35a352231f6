import org.jspecify.annotations.NullMarked;

/** The UCT provider. It exports nothing: the layer finds it through the service loader. */
@NullMarked
module io.jbtl.btl.uct {
    requires io.jbtl.conn;
    requires io.jbtl.discovery;
    requires io.jbtl.memory;
    requires io.jbtl.ring;
    requires io.jbtl.spi;
    requires io.jbtl.uct;
    requires jdk.jfr;
    requires static org.jspecify;

    provides io.jbtl.spi.provider.Component with
            io.jbtl.btl.uct.UctBtlComponent;
}
