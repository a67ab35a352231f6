package io.jbtl.tck;

import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.Component;
import io.jbtl.tck.job.LocalBootstrap;
import io.jbtl.tck.job.LocalModex;
import io.jbtl.tck.job.RankThreads;
import io.jbtl.tck.memory.MemoryComponent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Describes a job whose ranks all live in this JVM, on any provider. Only the parameters that are set here count: no
 * file or environment variable is read.
 *
 * {@snippet :
 * LocalJob.of(4).set("btl_memory_retry_percent", 30).run(btl -> {
 *     Context context = btl.context(0);
 * });
 * }
 *
 * <p>One thread at a time may call it.
 */
public final class LocalJob {
    /** What a rank does. Each rank calls it on a thread of its own. */
    @FunctionalInterface
    public interface Program {
        /** Runs one rank. The job closes the layer afterwards, if the program has not. */
        void run(Btl btl) throws Exception;
    }

    private final int size;
    private final Map<String, Object> values = new HashMap<>();
    private final Map<Integer, Map<String, Object>> rankValues = new HashMap<>();
    private final List<Component> components = new ArrayList<>();
    private IntUnaryOperator nodes = _ -> 0;
    private Duration timeout = Duration.ofMinutes(1);

    private LocalJob(int size) {
        this.size = size;
    }

    /** Starts to describe a job of {@code size} ranks. */
    public static LocalJob of(int size) {
        if (size < 1) {
            throw new IllegalArgumentException("a job needs at least one rank, not " + size);
        }
        return new LocalJob(size);
    }

    /** Sets a parameter for every rank. */
    public LocalJob set(String name, Object value) {
        values.put(name, value);
        return this;
    }

    /** Sets a parameter for one rank, which beats the value for all. */
    public LocalJob set(int rank, String name, Object value) {
        rankValues
                .computeIfAbsent(Objects.checkIndex(rank, size), _ -> new HashMap<>())
                .put(name, value);
        return this;
    }

    /** Adds a component, which all ranks share. With none, the job uses those that {@link ServiceLoader} finds. */
    public LocalJob component(Component component) {
        components.add(Objects.requireNonNull(component, "component"));
        return this;
    }

    /** Sets what {@link Btl#node} says of each rank; 0 by default. The job still counts as one machine's. */
    public LocalJob placement(IntUnaryOperator nodeOfRank) {
        nodes = Objects.requireNonNull(nodeOfRank, "nodeOfRank");
        return this;
    }

    /** Sets how long opening, each run and closing may take; a minute by default. */
    public LocalJob timeout(Duration timeout) {
        this.timeout = Objects.requireNonNull(timeout, "timeout");
        return this;
    }

    /** Returns a new job's bootstraps, by rank, for a caller that opens the layers itself, each on its own thread. */
    public List<Bootstrap> bootstraps() {
        return bootstraps(new LocalModex(size));
    }

    private List<Bootstrap> bootstraps(LocalModex modex) {
        int[] nodeOfRank = IntStream.range(0, size).map(nodes).toArray();
        return IntStream.range(0, size)
                .<Bootstrap>mapToObj(rank -> new LocalBootstrap(modex, rank, nodeOfRank))
                .toList();
    }

    /**
     * Opens every rank, and no context. The caller may then step all ranks from one thread.
     *
     * @throws AssertionError if a rank fails to open, with its exception as the cause
     */
    public Ranks open() {
        return open(UnaryOperator.identity());
    }

    Duration timeout() {
        return timeout;
    }

    /** Opens the ranks on what {@code wrap} makes of each component. */
    Ranks open(UnaryOperator<Component> wrap) {
        List<Component> chosen = new ArrayList<>(components);
        if (chosen.isEmpty()) {
            ServiceLoader.load(Component.class).forEach(chosen::add);
        }
        LocalModex modex = new LocalModex(size);
        List<Bootstrap> bootstraps = bootstraps(modex);
        RankThreads threads = new RankThreads(size, timeout, () -> endWaits(chosen));
        Params common = params(Map.of());
        AtomicReferenceArray<Btl> opened = new AtomicReferenceArray<>(size);
        threads.run(rank -> {
            try {
                Map<String, Object> own = rankValues.get(rank);
                Btl.Builder builder =
                        Btl.builder().params(own == null ? common : params(own)).bootstrap(bootstraps.get(rank));
                chosen.stream().map(wrap).forEach(builder::component);
                opened.set(rank, builder.open());
            } catch (RuntimeException | Error e) {
                threads.fail(rank, e); // Before the others fail for want of this rank, so that it is named first.
                modex.leave(rank);
            }
        });
        return new Ranks(IntStream.range(0, size).mapToObj(opened::get).toList(), threads);
    }

    /**
     * Opens every rank, runs {@code program} on each at once, and closes each as soon as its program ends.
     *
     * @throws AssertionError as {@link Ranks#run} does
     */
    public void run(Program program) {
        try (Ranks ranks = open()) {
            ranks.run(btl -> {
                program.run(btl);
                btl.close();
            });
        }
    }

    private Params params(Map<String, Object> own) {
        Map<String, Object> all = new HashMap<>(values);
        all.putAll(own);
        Params.Builder builder = Params.builder().isolated();
        all.forEach(builder::set);
        return builder.build();
    }

    private static void endWaits(List<Component> components) {
        for (Component component : components) {
            if (component instanceof MemoryComponent memory) {
                memory.killAll();
            }
        }
    }
}
