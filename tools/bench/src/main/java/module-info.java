import org.jspecify.annotations.NullMarked;

/** The benchmarks, and the comparison with peers. It has no API. */
@NullMarked
@SuppressWarnings("module") // The module that it exports to is built later.
module io.jbtl.bench {
    requires static org.jspecify;
    requires com.fasterxml.jackson.jr.ob;
    requires io.jbtl.mpi;
    requires io.jbtl.proxy;
    requires io.jbtl.spi;
    requires java.logging;
    requires jdk.management;

    exports io.jbtl.bench to
            io.jbtl.cli;
    exports io.jbtl.bench.harness to
            io.jbtl.cli;
    exports io.jbtl.bench.tune to
            io.jbtl.cli;
    exports io.jbtl.bench.mpj to
            io.jbtl.cli;
}
