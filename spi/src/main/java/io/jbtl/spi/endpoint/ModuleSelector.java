package io.jbtl.spi.endpoint;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.modex.ModexEntry;
import io.jbtl.spi.provider.BtlModule;
import io.jbtl.spi.provider.Inbox;
import io.jbtl.spi.provider.Modex;
import io.jbtl.spi.provider.Provider;
import io.jbtl.spi.provider.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The open providers and their modules, best first. It selects the module for each peer. */
public final class ModuleSelector {
    /** A module, and the index of its provider. The better of two comes first. */
    public record Choice(BtlModule module, int provider) implements Comparable<Choice> {
        @Override
        public int compareTo(Choice other) {
            int order = Long.compare(other.module.exclusivity(), module.exclusivity());
            if (order == 0) {
                order = Double.compare(module.latency(), other.module.latency());
            }
            return order != 0 ? order : Double.compare(other.module.bandwidth(), module.bandwidth());
        }
    }

    private final List<Provider> providers;
    private final List<Choice> choices;
    private final List<String> unavailable;
    private final Modex entries;

    /** {@code unavailable} says, for each component that could not open, why. */
    public ModuleSelector(List<Provider> providers, List<Choice> choices, List<String> unavailable, Modex entries) {
        this.providers = List.copyOf(providers);
        this.choices = new ArrayList<>(choices);
        this.choices.sort(null);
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
        for (Choice choice : choices) {
            if (choice.module() == module) {
                return choice.provider();
            }
        }
        throw new IllegalArgumentException("the module " + module.name() + " is not one that init returned");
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
        } catch (RuntimeException | Error e) {
            workers.forEach(Worker::close);
            throw e;
        }
        return workers.toArray(new Worker[0]);
    }
}
