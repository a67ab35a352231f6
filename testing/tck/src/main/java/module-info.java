import org.jspecify.annotations.NullMarked;

/** The rules of the SPI as a JUnit kit, ranks as threads, and an in-memory provider that injects faults. */
@NullMarked
module io.jbtl.tck {
    requires transitive io.jbtl.spi;
    requires static org.jspecify;
    requires static org.junit.jupiter.api;

    exports io.jbtl.tck;
    exports io.jbtl.tck.memory;

    uses io.jbtl.spi.provider.Component;

    provides io.jbtl.spi.provider.Component with
            io.jbtl.tck.memory.MemoryComponent;
    provides io.jbtl.params.ParamGroup with
            io.jbtl.tck.internal.MemoryParams;
}
