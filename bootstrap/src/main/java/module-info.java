import org.jspecify.annotations.NullMarked;

/** Tells a rank who it is and carries its addresses to the others. It has no API: {@code Btl.open()} finds it. */
@NullMarked
@SuppressWarnings("module") // The modules that it exports to are built later.
module io.jbtl.bootstrap {
    requires static org.jspecify;
    requires io.jbtl.spi;

    exports io.jbtl.bootstrap to
            io.jbtl.cli;
    exports io.jbtl.bootstrap.directory to
            io.jbtl.cli,
            io.jbtl.containers,
            io.jbtl.junit;
    exports io.jbtl.bootstrap.launch to
            io.jbtl.cli;
    exports io.jbtl.bootstrap.threads to
            io.jbtl.cli,
            io.jbtl.mpi;

    provides io.jbtl.spi.provider.BootstrapFactory with
            io.jbtl.bootstrap.directory.DirectoryBootstrapFactory,
            io.jbtl.bootstrap.root.RootBootstrapFactory,
            io.jbtl.bootstrap.pmi.PmiBootstrapFactory,
            io.jbtl.bootstrap.pmix.PmixBootstrapFactory;
}
