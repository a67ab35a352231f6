package io.jbtl.spi.lifecycle;

import io.jbtl.params.Param;
import io.jbtl.params.Params;
import io.jbtl.spi.endpoint.ModuleSelector;
import io.jbtl.spi.internal.BaseParams;
import io.jbtl.spi.modex.ModexEntry;
import io.jbtl.spi.modex.UniformityCheck;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.BtlModule;
import io.jbtl.spi.provider.Component;
import io.jbtl.spi.provider.Job;
import io.jbtl.spi.provider.Modex;
import io.jbtl.spi.provider.Provider;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The steps of opening, in order: discovery, init, the modex. If one fails, it undoes those before. */
public final class OpenSequence {

    private final Params params;
    private final Bootstrap bootstrap;
    private final Job job;
    private final int ranksInJvm;
    private final Duration timeout;
    private final ComponentChoice components;
    private final Map<String, Provider> providers;
    private final List<ModuleSelector.Choice> choices = new ArrayList<>();
    private List<String> warnings = List.of();
    private int contexts = ModexEntry.MAX_CONTEXTS;

    public OpenSequence(Params params, Bootstrap bootstrap) {
        this.params = params;
        this.bootstrap = bootstrap;
        for (Param<?> param : new BaseParams().params()) {
            var _ = params.get(param); // A wrong value is an error now, even if it is needed only later.
        }
        timeout = bootstrap.reportsExits()
                ? BaseParams.limit(params, BaseParams.OPEN_TIMEOUT)
                : params.get(BaseParams.OPEN_TIMEOUT);
        int node = bootstrap.node(bootstrap.rank());
        int jvm = bootstrap.jvm(bootstrap.rank());
        int local = 0;
        int threads = 0;
        for (int rank = 0; rank < bootstrap.size(); rank++) {
            local += bootstrap.node(rank) == node ? 1 : 0;
            threads += bootstrap.jvm(rank) == jvm ? 1 : 0;
        }
        ranksInJvm = threads;
        job = new Job(
                bootstrap.jobId(),
                bootstrap.rank(),
                bootstrap.size(),
                local,
                bootstrap.oneMachine(),
                params.get(BaseParams.VERBOSE));
        components = new ComponentChoice(params, job, threads);
        providers = components.providers;
    }

    public Job job() {
        return job;
    }

    /** Returns how many contexts every provider can serve, after {@link #open}. */
    public int contexts() {
        return contexts;
    }

    public ModuleSelector open(List<Component> found) {
        try {
            components.discover(found);
            boolean uniform = ranksInJvm == job.size()
                    || UniformityCheck.check(bootstrap, params, List.copyOf(providers.keySet()), timeout);
            if (!uniform) {
                // Some peer may have only a fallback, or lie beyond the reach of the other components.
                components.discoverFallbacks();
            }
            components.discoverInJvm();
            int index = 0;
            for (Provider provider : providers.values()) {
                init(provider, index++, uniform);
            }
            Modex entries = exchange();

            start(entries);
            return new ModuleSelector(List.copyOf(providers.values()), choices, components.unavailable, entries);
        } catch (RuntimeException | Error e) {
            for (Provider provider : providers.values()) {
                try {
                    provider.close();
                } catch (RuntimeException later) {
                    e.addSuppressed(later);
                }
            }
            throw e;
        }
    }

    private void init(Provider provider, int index, boolean uniform) {
        for (BtlModule module : provider.init(uniform)) {
            choices.add(new ModuleSelector.Choice(module, index));
            job.trace(10, () -> "module " + module.name() + " is up");
        }
    }

    private Modex exchange() {
        Map<String, byte[]> addresses = new LinkedHashMap<>();
        for (var entry : providers.entrySet()) {
            contexts = Math.min(contexts, entry.getValue().contexts());
            addresses.put(entry.getKey(), entry.getValue().address());
        }
        warnings = params.warnings();
        List<Integer> hashes = new ArrayList<>();
        for (String warning : warnings) {
            hashes.add(warning.hashCode());
        }
        ModexEntry mine = new ModexEntry(contexts, hashes, addresses);
        return bootstrap.exchange(mine.encode(), timeout);
    }

    private void start(Modex entries) {
        for (var entry : providers.entrySet()) {
            entry.getValue().start(new ComponentAddresses(entry.getKey(), entries));
        }
        if (!warnings.isEmpty()) {
            warnOnce(entries);
        }
    }

    /** One component's part of each rank's modex entry. */
    private record ComponentAddresses(String component, Modex entries) implements Modex {
        @Override
        public byte[] get(int rank) {
            return ModexEntry.decode(rank, entries.get(rank)).addresses().getOrDefault(component, new byte[0]);
        }
    }

    /** Ranks may differ in hardware and tuning, so each logs the warnings that neither rank 0 nor the rank before it has. */
    private void warnOnce(Modex entries) {
        List<Integer> said = new ArrayList<>();
        if (job.rank() > 0) {
            said.addAll(ModexEntry.decode(0, entries.get(0)).warnings());
            said.addAll(ModexEntry.decode(job.rank() - 1, entries.get(job.rank() - 1))
                    .warnings());
        }
        warnings.stream().filter(warning -> !said.contains(warning.hashCode())).forEach(job::warn);
    }
}
