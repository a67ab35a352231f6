import org.jspecify.annotations.NullMarked;

/** The byte-transfer layer: what MPI libraries call, and what providers implement. */
@NullMarked
@SuppressWarnings("module") // The modules that it exports to are built after it.
module io.jbtl.spi {
    requires transitive io.jbtl.params;
    requires io.jbtl.memory;
    requires jdk.jfr;
    requires static org.jspecify;

    exports io.jbtl.spi;
    exports io.jbtl.spi.provider;
    exports io.jbtl.spi.internal to
            io.jbtl.bootstrap,
            io.jbtl.btl.jvm,
            io.jbtl.btl.nio,
            io.jbtl.btl.uct,
            io.jbtl.mpi;
    exports io.jbtl.spi.modex to
            io.jbtl.bootstrap,
            io.jbtl.cli,
            io.jbtl.mpi;
    exports io.jbtl.spi.frame to
            io.jbtl.bootstrap,
            io.jbtl.btl.nio,
            io.jbtl.btl.uct,
            io.jbtl.conn,
            io.jbtl.gpu;

    uses io.jbtl.spi.provider.BootstrapFactory;
    uses io.jbtl.spi.provider.Component;

    provides io.jbtl.params.ParamGroup with
            io.jbtl.spi.internal.BaseParams;
}
