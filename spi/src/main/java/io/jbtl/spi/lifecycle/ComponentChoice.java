package io.jbtl.spi.lifecycle;

import io.jbtl.params.NameList;
import io.jbtl.params.Params;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.internal.BaseParams;
import io.jbtl.spi.provider.Component;
import io.jbtl.spi.provider.Job;
import io.jbtl.spi.provider.NotInstalledException;
import io.jbtl.spi.provider.Provider;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides which components a rank opens, and runs their discovery. */
final class ComponentChoice {
    /** Learning whether any rank runs a fallback takes a look at every rank's address, which a larger job is spared. */
    private static final int MOST_RANKS_SCANNED = 256;

    private static final List<String> OPEN_MPI_COMPONENTS =
            List.of("self", "sm", "vader", "smcuda", "tcp", "openib", "ofi", "usnic", "ugni", "portals4");

    final Map<String, Provider> providers = new LinkedHashMap<>();

    /** The fallbacks that are admitted, and not open. */
    final Map<String, Component> standingBy = new LinkedHashMap<>();

    /** Says, for each component that is not used, why. */
    final List<String> unavailable = new ArrayList<>();

    private final Params params;
    private final Job job;
    private final List<BtlException> causes = new ArrayList<>();

    ComponentChoice(Params params, Job job) {
        this.params = params;
        this.job = job;
    }

    /** Returns whether a fallback that stands by is opened when another rank turns out to run it. */
    boolean mayJoinLater() {
        return job.size() <= MOST_RANKS_SCANNED;
    }

    void discover(List<Component> components) {
        if (components.isEmpty()) {
            throw new BtlException(
                    "no BTL component was found: put io.jbtl:jbtl-btl-uct or io.jbtl:jbtl-btl-nio on the class or module path");
        }
        for (Component component : admitted(components)) {
            if (component.isFallback()
                    && (mayJoinLater() || !params.get(BaseParams.COMPONENTS).mentions(component.name()))) {
                standingBy.putIfAbsent(component.name(), component);
            } else {
                discover(component);
            }
        }
        boolean fallsBack = providers.isEmpty() && causes.stream().allMatch(NotInstalledException.class::isInstance);
        if (fallsBack) {
            standingBy.values().forEach(this::discover);
            standingBy.clear();
        }
        if (providers.isEmpty()) {
            throw new BtlException(
                    "no BTL component can be used. " + String.join("; ", unavailable),
                    causes.isEmpty() ? null : causes.getFirst());
        }
        if (!mayJoinLater()) {
            standingBy
                    .keySet()
                    .forEach(name -> unavailable.add(name + ": in a job of over " + MOST_RANKS_SCANNED
                            + " ranks it is opened beside another component only if the parameter btl names it"));
        }
        for (BtlException cause : causes) {
            if (fallsBack) {
                // As a warning about the parameters, it is not repeated by each rank that has it.
                params.warn("using " + String.join(" and ", providers.keySet()) + ". " + cause.getMessage());
            } else if (job.rank() == 0) {
                job.warn("a component cannot be used: " + cause.getMessage());
            }
        }
    }

    /** Returns the component's provider, or null if it cannot work here or is open already. */
    @Nullable
    Provider discover(Component component) {
        try {
            if (!providers.containsKey(component.name())) {
                Provider provider = component.discover(params, job);
                providers.put(component.name(), provider);
                return provider;
            }
        } catch (BtlException e) {
            causes.add(e);
            unavailable.add(component.name() + ": " + e.getMessage());
        }
        return null;
    }

    private List<Component> admitted(List<Component> components) {
        NameList wanted = params.get(BaseParams.COMPONENTS);
        boolean meantForOpenMpi = isMeantForOpenMpi(wanted, components);
        List<Component> admitted = new ArrayList<>();
        for (Component component : components) {
            String refusal = meantForOpenMpi || wanted.includes(component.name())
                    ? null
                    : "the parameter btl, '" + wanted + "', leaves it out";
            for (Component other : components) {
                Optional<String> setting =
                        other.name().equals(component.name()) ? Optional.empty() : other.rulesOutOthers(params, job);
                refusal = setting.isPresent() ? setting.get() + " allows only " + other.name() : refusal;
            }
            if (refusal == null) {
                admitted.add(component);
            } else {
                unavailable.add(component.name() + ": " + refusal);
            }
        }
        return admitted;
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
}
