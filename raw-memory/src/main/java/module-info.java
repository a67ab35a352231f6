import org.jspecify.annotations.NullMarked;

/** Memory access that is quick before the JIT has run. It is for jbtl's own modules, and is no API. */
@NullMarked
@SuppressWarnings("module") // The modules that it exports to are built after it.
module io.jbtl.memory {
    requires static org.jspecify;

    exports io.jbtl.memory to
            io.jbtl.btl.nio,
            io.jbtl.btl.uct,
            io.jbtl.conn,
            io.jbtl.mpi,
            io.jbtl.openmpi,
            io.jbtl.ring,
            io.jbtl.spi,
            io.jbtl.uct;
}
