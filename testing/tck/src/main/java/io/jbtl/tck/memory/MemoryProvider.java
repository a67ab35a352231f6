package io.jbtl.tck.memory;

import io.jbtl.spi.provider.BtlModule;
import io.jbtl.spi.provider.Inbox;
import io.jbtl.spi.provider.Modex;
import io.jbtl.spi.provider.Provider;
import io.jbtl.spi.provider.Worker;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The provider of one rank, which is also its only module. */
final class MemoryProvider implements Provider, BtlModule {
    private final MemoryRank host;
    private final MemoryNetwork network;
    private volatile Modex addresses = _ -> new byte[0];

    MemoryProvider(MemoryRank host, MemoryNetwork network) {
        this.host = host;
        this.network = network;
    }

    @Override
    public String name() {
        return "memory";
    }

    @Override
    public long exclusivity() {
        return Long.MIN_VALUE;
    }

    @Override
    public Optional<String> whyUnreachable(int rank) {
        return Arrays.equals(addresses.get(rank), address())
                ? Optional.empty()
                : Optional.of("the rank runs in another JVM, or without this component");
    }

    @Override
    public List<BtlModule> init(boolean uniform) {
        return List.of(this);
    }

    @Override
    public int contexts() {
        return host.contexts;
    }

    @Override
    public byte[] address() {
        return network.address();
    }

    @Override
    public void start(Modex addresses) {
        this.addresses = addresses;
        network.seal();
    }

    @Override
    public Worker openWorker(int context, Inbox inbox) {
        return new MemoryWorker(this, network, host, context, inbox);
    }

    @Override
    public void close() {
        network.seal();
        host.close();
    }
}
