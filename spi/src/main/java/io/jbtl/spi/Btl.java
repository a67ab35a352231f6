package io.jbtl.spi;

import io.jbtl.params.Params;
import io.jbtl.params.service.Services;
import io.jbtl.spi.endpoint.ModuleSelector;
import io.jbtl.spi.endpoint.TrafficCounters;
import io.jbtl.spi.internal.BaseParams;
import io.jbtl.spi.lifecycle.CloseSequence;
import io.jbtl.spi.lifecycle.OpenSequence;
import io.jbtl.spi.modex.CallingRank;
import io.jbtl.spi.progress.ContextEngine;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.BootstrapFactory;
import io.jbtl.spi.provider.BtlModule;
import io.jbtl.spi.provider.Component;
import io.jbtl.spi.provider.Job;
import io.jbtl.spi.provider.Provider;
import io.jbtl.spi.region.RegionTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * An open byte-transfer layer: one rank's view of a job.
 *
 * {@snippet :
 * try (Btl btl = Btl.open()) {
 *     Context context = btl.context(0);
 *     context.onReceive(TAG, fragment -> System.out.println(fragment.source()));
 *     Endpoint peer = context.endpoint(1);
 *     while (peer.trySend(TAG, header, data, 0, data.length).shouldRetry()) {
 *         context.progressOrIdle();
 *     }
 * }
 * }
 *
 * <p>Any thread may call it.
 */
public final class Btl implements AutoCloseable {
    private final Params params;
    private final Bootstrap bootstrap;
    private final boolean ownsBootstrap;
    private final Job job;
    private final ModuleSelector modules;
    private final RegionTable regions;
    private final int contextCount;
    private final Map<Integer, Context> contexts = new ConcurrentHashMap<>();
    private boolean closed;

    /** The rank that would close this layer at its end, if that is a thread. */
    private CallingRank.@Nullable Rank owner;

    private Btl(Params params, Bootstrap bootstrap, boolean ownsBootstrap, List<Component> components) {
        this.params = params;
        this.bootstrap = bootstrap;
        this.ownsBootstrap = ownsBootstrap;
        OpenSequence sequence = new OpenSequence(params, bootstrap);
        job = sequence.job();
        modules = sequence.open(components);
        regions = new RegionTable(job, modules.providers(), params.get(BaseParams.RELEASE_TIMEOUT));
        contextCount = sequence.contexts();
    }

    /**
     * Opens the layer with the parameters, providers and launcher that it finds. Every rank of the job must open.
     *
     * @throws io.jbtl.params.ParamException if a parameter is wrong
     * @throws BtlException if no transport can be used, or a rank does not open in time
     */
    public static Btl open() {
        return builder().open();
    }

    /** Returns a builder, for a caller that brings its own parameters, components or bootstrap. */
    public static Builder builder() {
        return new Builder();
    }

    /** Returns the caller's rank, from 0. */
    public int rank() {
        return job.rank();
    }

    /** Returns the number of ranks. */
    public int size() {
        return job.size();
    }

    /** Returns a number that is equal for ranks that share a machine. */
    public int node(int rank) {
        return bootstrap.node(Objects.checkIndex(rank, size()));
    }

    /** Returns a number that is equal for ranks that are threads of one JVM, and so share its heap. */
    public int jvm(int rank) {
        return bootstrap.jvm(Objects.checkIndex(rank, size()));
    }

    /** Returns the parameters, which can say where each value came from. */
    public Params params() {
        return params;
    }

    /** Returns the number of contexts that this rank may use. */
    public int contextCount() {
        return contextCount;
    }

    /** Returns a context, and opens it if this is its first use. Until then, traffic for it meets back-pressure. */
    public Context context(int index) {
        if (index < 0 || index >= contextCount) {
            throw new IllegalArgumentException("context " + index + " is outside this rank's 0 to " + (contextCount - 1)
                    + ": raise the provider's count, which for UCT is btl_uct_num_contexts_per_module");
        }
        synchronized (contexts) {
            if (closed) {
                throw new IllegalStateException("this Btl is closed: open a new one");
            }
            Context context = contexts.get(index);
            if (context == null) {
                context = new Context(index, job, modules, regions, params);
                contexts.put(index, context);
            }
            return context;
        }
    }

    /** Returns each module's counters by name, best module first. Those of a busy context may be slightly stale. */
    public Map<String, Map<String, Long>> counters() {
        Map<String, Map<String, Long>> all = new LinkedHashMap<>();
        for (BtlModule module : modules.all()) {
            Map<String, Long> totals = new TreeMap<>(module.counters());
            new TrafficCounters().addTo(totals);
            contexts.values().forEach(context -> context.engine.traffic(module).addTo(totals));
            all.put(module.name(), totals);
        }
        return all;
    }

    /**
     * Binds the calling thread to those of this rank's processors that are on the NUMA node of its first card.
     *
     * @return false if the thread is virtual, the card's node is unknown, or the rank may not run there
     */
    public boolean bindThreadNearCard() {
        return !Thread.currentThread().isVirtual()
                && modules.providers().stream().anyMatch(Provider::bindThreadNearCard);
    }

    /** Ends every rank of the job, this one included, with an exit status. */
    public void abort(int status, String reason) {
        bootstrap.abort(status, reason);
    }

    /**
     * Waits until the peers hold every accepted message, the accepted one-sided operations have ended and the regions have
     * closed, and releases everything. It waits for a peer as long as that lives, unless the user has set {@code
     * btl_base_close_timeout}. Handlers and completions may run meanwhile. It is not collective, and a second call does nothing.
     *
     * @throws IllegalStateException if a thread is in one of the contexts; the layer then stays open
     * @throws BtlException if something may have been lost; the layer is closed all the same
     */
    @Override
    public void close() {
        CloseSequence closing;
        synchronized (contexts) {
            if (closed) {
                return;
            }
            List<ContextEngine> engines = new ArrayList<>();
            for (Context context : contexts.values()) {
                engines.add(context.engine);
            }
            closing = new CloseSequence(engines, job, params);
            closed = true;
        }
        if (owner != null) {
            owner.closed(this);
        }
        closing.closeContexts(regions);
        for (int i = modules.providers().size() - 1; i >= 0; i--) {
            closing.close(modules.providers().get(i));
        }
        if (ownsBootstrap) {
            closing.close(bootstrap);
        }
        closing.finish();
    }

    /** Chooses what a layer opens with. One thread at a time may use it. */
    public static final class Builder {
        private final List<Component> components = new ArrayList<>();
        private @Nullable Params params;
        private @Nullable Bootstrap bootstrap;

        private Builder() {}

        /** Uses these parameters in place of {@link Params#load()}. */
        public Builder params(Params params) {
            this.params = Objects.requireNonNull(params, "params");
            return this;
        }

        /** Uses this bootstrap in place of the launcher's. The caller closes it, after the layer. */
        public Builder bootstrap(Bootstrap bootstrap) {
            this.bootstrap = Objects.requireNonNull(bootstrap, "bootstrap");
            return this;
        }

        /** Adds a component. Once one is added, {@link ServiceLoader} is not asked for any. */
        public Builder component(Component component) {
            components.add(Objects.requireNonNull(component, "component"));
            return this;
        }

        /** Opens the layer, as {@link Btl#open()} does. */
        public Btl open() {
            CallingRank.Rank thread = CallingRank.current();
            Params chosen = params != null ? params : thread != null ? thread.params() : Params.load();
            List<Component> found = !components.isEmpty()
                    ? List.copyOf(components)
                    : Services.load(
                            Component.class,
                            ServiceLoader.load(Component.class, Services.loaderFor(Component.class)),
                            "io.jbtl.btl.uct.UctBtlComponent",
                            "io.jbtl.btl.nio.NioComponent",
                            "io.jbtl.btl.jvm.JvmComponent");
            if (bootstrap != null) {
                return new Btl(chosen, bootstrap, false, found);
            }
            if (thread != null) {
                Btl opened = new Btl(chosen, thread.bootstrap(), false, found);
                opened.owner = thread;
                thread.opened(opened);
                return opened;
            }
            Bootstrap launched = BootstrapFactory.openFirst().orElseGet(() -> Bootstrap.of(0, 1, List::of));
            try {
                return new Btl(chosen, launched, true, found);
            } catch (RuntimeException | Error e) {
                launched.close();
                throw e;
            }
        }
    }
}
