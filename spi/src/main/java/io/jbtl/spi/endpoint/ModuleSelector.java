package io.jbtl.spi.endpoint;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.modex.ModexEntry;
import io.jbtl.spi.provider.BtlModule;
import io.jbtl.spi.provider.Inbox;
import io.jbtl.spi.provider.Modex;
import io.jbtl.spi.provider.Provider;
import io.jbtl.spi.provider.Worker;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The open providers and their modules, best first. It selects the module for each peer. */
public final class ModuleSelector {
    /** A module, and the index of its provider. */
    public record Choice(BtlModule module, int provider) {}

    static final Comparator<Choice> BEST_FIRST = Comparator.comparing(
            Choice::module,
            Comparator.comparingLong(BtlModule::exclusivity)
                    .reversed()
                    .thenComparingDouble(BtlModule::latency)
                    .thenComparing(
                            Comparator.comparingDouble(BtlModule::bandwidth).reversed()));

    private final List<Provider> providers;
    private final List<Choice> choices;
    private final List<String> unavailable;
    private final Modex entries;

    /** {@code unavailable} says, for each component that could not open, why. */
    public ModuleSelector(List<Provider> providers, List<Choice> choices, List<String> unavailable, Modex entries) {
        this.providers = List.copyOf(providers);
        this.choices = choices.stream().sorted(BEST_FIRST).toList();
        this.unavailable = List.copyOf(unavailable);
        this.entries = entries;
    }

    public List<BtlModule> all() {
        return choices.stream().map(Choice::module).toList();
    }

    public List<Provider> providers() {
        return providers;
    }

    @SuppressWarnings("ReferenceEquality") // A module is its identity.
    public int providerOf(BtlModule module) {
        return choices.stream()
                .filter(choice -> choice.module() == module)
                .findFirst()
                .orElseThrow()
                .provider();
    }

    int contextsOf(int rank) {
        return ModexEntry.decode(rank, entries.get(rank)).contexts();
    }

    Choice choose(int rank) {
        List<String> reasons = new ArrayList<>();
        for (Choice choice : choices) {
            Optional<String> reason = choice.module().whyUnreachable(rank);
            if (reason.isEmpty()) {
                return choice;
            }
            reasons.add(choice.module().name() + ": " + reason.get());
        }
        reasons.addAll(unavailable);
        throw new BtlException("no module reaches rank " + rank + ". Give both ranks a transport in common:\n  "
                + String.join("\n  ", reasons));
    }

    /** Returns a worker for each provider, in the providers' order. */
    public Worker[] openWorkers(int context, Inbox inbox) {
        List<Worker> workers = new ArrayList<>();
        try {
            for (Provider provider : providers) {
                workers.add(provider.openWorker(context, inbox));
            }
        } catch (RuntimeException e) {
            workers.forEach(Worker::close);
            throw e;
        }
        return workers.toArray(Worker[]::new);
    }
}
