package io.jbtl.spi.lifecycle;

import io.jbtl.params.NameList;
import io.jbtl.params.Param;
import io.jbtl.params.Params;
import io.jbtl.spi.BtlException;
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
    private static final List<String> OPEN_MPI_COMPONENTS =
            List.of("self", "sm", "vader", "smcuda", "tcp", "openib", "ofi", "usnic", "ugni", "portals4");

    private final Params params;
    private final Bootstrap bootstrap;
    private final Job job;
    private final Duration timeout;
    private final Map<String, Provider> providers = new LinkedHashMap<>();
    private final List<String> unavailable = new ArrayList<>();
    private int contexts = ModexEntry.MAX_CONTEXTS;

    public OpenSequence(Params params, Bootstrap bootstrap) {
        this.params = params;
        this.bootstrap = bootstrap;
        for (Param<?> param : new BaseParams().params()) {
            var _ = params.get(param); // A wrong value is an error now, even if it is needed only later.
        }
        timeout = params.get(BaseParams.OPEN_TIMEOUT);
        int node = bootstrap.node(bootstrap.rank());
        int local = 0;
        for (int rank = 0; rank < bootstrap.size(); rank++) {
            local += bootstrap.node(rank) == node ? 1 : 0;
        }
        job = new Job(
                bootstrap.jobId(),
                bootstrap.rank(),
                bootstrap.size(),
                local,
                bootstrap.oneMachine(),
                params.get(BaseParams.VERBOSE));
    }

    public Job job() {
        return job;
    }

    /** Returns how many contexts every provider can serve, after {@link #open}. */
    public int contexts() {
        return contexts;
    }

    public ModuleSelector open(List<Component> components) {
        try {
            discover(components);
            List<ModuleSelector.Choice> choices = init();
            return new ModuleSelector(List.copyOf(providers.values()), choices, unavailable, exchange());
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

    private void discover(List<Component> components) {
        if (components.isEmpty()) {
            throw new BtlException("no BTL component was found: put io.jbtl:jbtl-btl-uct on the class or module path");
        }
        NameList wanted = params.get(BaseParams.COMPONENTS);
        boolean meantForOpenMpi = isMeantForOpenMpi(wanted, components);
        List<BtlException> causes = new ArrayList<>();
        for (Component component : components) {
            String name = component.name();
            if (!meantForOpenMpi && !wanted.includes(name)) {
                unavailable.add(name + ": the parameter btl, '" + wanted + "', leaves it out");
            } else if (!providers.containsKey(name)) {
                try {
                    providers.put(name, component.discover(params, job));
                } catch (BtlException e) {
                    causes.add(e);
                    unavailable.add(name + ": " + e.getMessage());
                }
            }
        }
        if (providers.isEmpty()) {
            throw new BtlException(
                    "no BTL component can be used. " + String.join("; ", unavailable),
                    causes.isEmpty() ? null : causes.getFirst());
        }
        if (job.rank() == 0 && !causes.isEmpty()) {
            causes.forEach(cause -> job.warn("a component cannot be used: " + cause.getMessage()));
        }
    }

    /** A site's file often says {@code btl = self,vader,tcp}, which is no opinion about our components. */
    private boolean isMeantForOpenMpi(NameList wanted, List<Component> components) {
        for (Component component : components) {
            if (wanted.includes(component.name())) {
                return false;
            }
        }
        boolean foreign = !wanted.isExclusion() && OPEN_MPI_COMPONENTS.stream().anyMatch(wanted::includes);
        if (foreign && job.rank() == 0) {
            job.warn(
                    "btl = " + wanted
                            + " names only Open MPI's components, and is passed over. To choose a transport, set btl_uct_memory_domains");
        }
        return foreign;
    }

    private List<ModuleSelector.Choice> init() {
        boolean uniform = UniformityCheck.check(bootstrap, params, List.copyOf(providers.keySet()), timeout);
        List<ModuleSelector.Choice> choices = new ArrayList<>();
        int index = 0;
        for (Provider provider : providers.values()) {
            for (BtlModule module : provider.init(uniform)) {
                choices.add(new ModuleSelector.Choice(module, index));
                job.trace(10, () -> "module " + module.name() + " is up");
            }
            index++;
        }
        return choices;
    }

    private Modex exchange() {
        Map<String, byte[]> addresses = new LinkedHashMap<>();
        for (var entry : providers.entrySet()) {
            contexts = Math.min(contexts, entry.getValue().contexts());
            addresses.put(entry.getKey(), entry.getValue().address());
        }
        List<String> warnings = params.warnings();
        List<Integer> hashes = new ArrayList<>();
        for (String warning : warnings) {
            hashes.add(warning.hashCode());
        }
        ModexEntry mine = new ModexEntry(contexts, hashes, addresses);
        Modex entries = bootstrap.exchange(mine.encode(), timeout);
        for (var entry : providers.entrySet()) {
            entry.getValue().start(new ComponentAddresses(entry.getKey(), entries));
        }
        if (!warnings.isEmpty()) {
            warnOnce(warnings, entries);
        }
        return entries;
    }

    /** One component's part of each rank's modex entry. */
    private record ComponentAddresses(String component, Modex entries) implements Modex {
        @Override
        public byte[] get(int rank) {
            return ModexEntry.decode(rank, entries.get(rank)).addresses().getOrDefault(component, new byte[0]);
        }
    }

    /** Ranks may differ in hardware and tuning, so each logs the warnings that neither rank 0 nor the rank before it has. */
    private void warnOnce(List<String> warnings, Modex entries) {
        List<Integer> said = new ArrayList<>();
        if (job.rank() > 0) {
            said.addAll(ModexEntry.decode(0, entries.get(0)).warnings());
            said.addAll(ModexEntry.decode(job.rank() - 1, entries.get(job.rank() - 1))
                    .warnings());
        }
        warnings.stream().filter(warning -> !said.contains(warning.hashCode())).forEach(job::warn);
    }
}
