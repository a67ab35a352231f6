package io.jbtl.spi.lifecycle;

import io.jbtl.params.NameList;
import io.jbtl.params.ParamException;
import io.jbtl.params.Params;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.internal.BaseParams;
import io.jbtl.spi.modex.CallingRank;
import io.jbtl.spi.provider.Component;
import io.jbtl.spi.provider.Job;
import io.jbtl.spi.provider.NotInstalledException;
import io.jbtl.spi.provider.Provider;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;

/** Decides which components a rank opens, and runs their discovery. */
final class ComponentChoice {

    private static final List<String> OPEN_MPI_COMPONENTS =
            List.of("self", "sm", "vader", "smcuda", "tcp", "openib", "ofi", "usnic", "ugni", "portals4");

    final SequencedMap<String, Provider> providers = new LinkedHashMap<>();

    /** The fallbacks that are admitted, and not open. */
    private final List<Component> standingBy = new ArrayList<>();

    /** The fallbacks that may open beside the admitted components, but not in their place. */
    private final List<Component> companions = new ArrayList<>();

    /** The components for the ranks of this JVM, while they wait for the others to be chosen. */
    private final List<Component> inJvm = new ArrayList<>();

    /** Says, for each component that is not used, why. */
    final List<String> unavailable = new ArrayList<>();

    private final Params params;
    private final Job job;
    private final int ranksInJvm;
    private final List<BtlException> causes = new ArrayList<>();

    ComponentChoice(Params params, Job job, int ranksInJvm) {
        this.ranksInJvm = ranksInJvm;
        this.params = params;
        this.job = job;
    }

    void discover(List<Component> components) {
        if (components.isEmpty()) {
            throw new BtlException(
                    "no BTL component was found: put io.jbtl:jbtl-btl-uct or io.jbtl:jbtl-btl-nio on the class or module path");
        }
        List<Component> admitted = setAsideInJvm(admitted(useful(components)));
        if (admitted.isEmpty()) {
            throw new ParamException("no BTL component can be used. " + String.join("; ", unavailable)
                    + ". Name one of these in the parameter btl, or leave it unset");
        }
        for (Component component : admitted) {
            if (component.isFallback()) {
                standingBy.add(component);
            } else {
                discover(component);
            }
        }
        boolean fallsBack = providers.isEmpty() && causes.stream().allMatch(NotInstalledException.class::isInstance);
        if (fallsBack) {
            discoverFallbacks();
        }
        standingBy.addAll(companions);
        if (providers.isEmpty()) {
            throw new BtlException(
                    "no BTL component can be used. " + String.join("; ", unavailable),
                    causes.isEmpty() ? null : causes.getFirst());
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

    /** Leaves out the components that could reach only this rank itself, unless the user asks for them or there is no other. */
    private List<Component> useful(List<Component> components) {
        List<Component> useful = new ArrayList<>();
        for (Component component : components) {
            if (!component.staysInJvm()
                    || ranksInJvm > 1
                    // A job that runs on threads of its caller needs no native library, even with one rank.
                    || (job.size() == 1 && CallingRank.CHOSEN.isBound())
                    || components.size() == 1
                    || (params.explain(BaseParams.COMPONENTS).asked() != null
                            && params.get(BaseParams.COMPONENTS).mentions(component.name()))) {
                useful.add(component);
            }
        }
        return useful;
    }

    /** Returns the components to discover now. Which of the others open must not depend on how the ranks are divided among JVMs. */
    private List<Component> setAsideInJvm(List<Component> admitted) {
        List<Component> own = new ArrayList<>();
        List<Component> others = new ArrayList<>();
        for (Component component : admitted) {
            (component.staysInJvm() ? own : others).add(component);
        }
        if (others.isEmpty() || (ranksInJvm == job.size() && !own.isEmpty())) {
            return own;
        }
        inJvm.addAll(own);
        return others;
    }

    /** Runs the discovery of the components that were set aside. They come first, since a context sleeps on its first worker. */
    void discoverInJvm() {
        for (Component component : inJvm) {
            providers.putFirst(component.name(), component.discover(params, job));
        }
    }

    /** Runs the discovery of the components that have stood by. */
    void discoverFallbacks() {
        standingBy.forEach(this::discover);
        standingBy.clear();
    }

    private void discover(Component component) {
        try {
            if (!providers.containsKey(component.name())) {
                providers.put(component.name(), component.discover(params, job));
            }
        } catch (BtlException e) {
            causes.add(e);
            unavailable.add(component.name() + ": " + e.getMessage());
        }
    }

    private List<Component> admitted(List<Component> components) {
        NameList wanted = params.get(BaseParams.COMPONENTS);
        boolean meantForOpenMpi = isMeantForOpenMpi(wanted, components);
        List<String> known = new ArrayList<>(OPEN_MPI_COMPONENTS);
        known.addAll(List.of("uct", "nio", "jvm"));
        for (Component component : components) {
            known.add(component.name());
        }
        for (String item :
                params.explain(BaseParams.COMPONENTS).asked() == null ? List.<String>of() : wanted.unmatched(known)) {
            params.warn("btl = " + wanted + ": no component is called '" + item + "'");
        }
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
            } else if (!job.oneMachine()
                    && component.name().equals("nio")
                    && !wanted.isExclusion()
                    && wanted.includes("uct")) {
                // Whoever asks for uct across machines expects TCP to come with it, and nio carries that.
                companions.add(component);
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
