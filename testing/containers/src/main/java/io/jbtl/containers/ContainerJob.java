package io.jbtl.containers;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;
import org.testcontainers.DockerClientFactory;

/**
 * Describes a job whose ranks run in containers, with the test's class path.
 *
 * {@snippet :
 * List<RankResult> ranks = ContainerJob.of(Ring.class).ranks(4).nodes(2).run();
 * assertTrue(ranks.get(0).out().contains("done"));
 * }
 *
 * <p>Each rank is a container. The ranks of a node share its namespaces, and so its memory; nodes share a network that
 * leads nowhere else. Where there is no Docker, starting aborts the test, which JUnit reports as skipped.
 *
 * <p>One thread at a time may use it, and may start it again.
 */
public final class ContainerJob {
    private static final int MAX_RANKS = 256;

    final List<String> command = new ArrayList<>();
    final List<ObjIntConsumer<RankSetup>> setups = new ArrayList<>();
    final Set<Integer> nodesWithSideNetwork = new TreeSet<>();
    Set<Namespace> shared = Set.of(Namespace.values());
    int ranks = 2;
    int nodes = 1;
    Duration timeout = Duration.ofMinutes(2);

    @Nullable
    String image;

    private int highestRankNamed;

    private ContainerJob() {}

    /** Returns a job of two ranks on one node, each of which runs {@code main}. */
    public static ContainerJob of(Class<?> main, String... arguments) {
        ContainerJob job = new ContainerJob();
        job.command.add(main.getName());
        job.command.addAll(List.of(arguments));
        return job;
    }

    /** Sets the number of ranks, from 1 to 256. */
    public ContainerJob ranks(int count) {
        ranks = inRange("the number of ranks", count, 1, MAX_RANKS);
        return this;
    }

    /** Sets the number of nodes. Rank {@code r} runs on node {@code r * nodes / ranks}. */
    public ContainerJob nodes(int count) {
        nodes = inRange("the number of nodes", count, 1, MAX_RANKS);
        return this;
    }

    /** Sets up every rank. Setups apply in the order given. */
    public ContainerJob everyRank(Consumer<RankSetup> setup) {
        Objects.requireNonNull(setup, "setup");
        setups.add((rankSetup, _) -> setup.accept(rankSetup));
        return this;
    }

    /** Sets up one rank. Setups apply in the order given. */
    public ContainerJob rank(int rank, Consumer<RankSetup> setup) {
        Objects.requireNonNull(setup, "setup");
        highestRankNamed = Math.max(highestRankNamed, inRange("a rank", rank, 0, MAX_RANKS - 1));
        setups.add((rankSetup, candidate) -> {
            if (candidate == rank) {
                setup.accept(rankSetup);
            }
        });
        return this;
    }

    /** Makes the ranks of a node share only these namespaces, and the network. By default they share all. */
    public ContainerJob sharing(Namespace... namespaces) {
        shared = Set.copyOf(List.of(namespaces));
        return this;
    }

    /**
     * Gives a node a network that reaches no other node. That is its {@code eth0}, and the job's becomes {@code eth1}.
     */
    public ContainerJob sideNetwork(int node) {
        nodesWithSideNetwork.add(node);
        return this;
    }

    /**
     * Runs in this image, which needs {@code java} and {@code sleep} on its path, and UCX. By default no image is
     * pulled: the containers see this machine's JDK and system libraries, which needs Docker to run on this Linux.
     */
    public ContainerJob image(String name) {
        image = Objects.requireNonNull(name, "name");
        return this;
    }

    /** Bounds each wait for the ranks. The default is two minutes. */
    public ContainerJob timeout(Duration limit) {
        if (!limit.isPositive()) {
            throw new IllegalArgumentException("the timeout must be positive, but is " + limit);
        }
        timeout = limit;
        return this;
    }

    /**
     * Runs the job to its end, and removes its containers.
     *
     * @return each rank's result, in order of rank
     * @throws AssertionError with every rank's output, as soon as one exits with a failure, or after the timeout
     */
    public List<RankResult> run() {
        try (RunningJob job = start()) {
            return job.awaitSuccess();
        }
    }

    /**
     * Starts the job, for a test that watches or disturbs it. The caller closes it.
     *
     * @throws io.jbtl.params.ParamException if a parameter or tuning file is wrong
     */
    public RunningJob start() {
        inRange("the number of nodes", nodes, 1, ranks);
        inRange("a rank that is set up", highestRankNamed, 0, ranks - 1);
        nodesWithSideNetwork.forEach(node -> inRange("a node with a side network", node, 0, nodes - 1));
        assumeTrue(
                DockerClientFactory.instance().isDockerAvailable(),
                "there is no Docker engine: start one, or point DOCKER_HOST at one on this machine");
        return new RunningJob(this);
    }

    int nodeOf(int rank) {
        return rank * nodes / ranks;
    }

    static int inRange(String what, int value, int least, int most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(what + " must be from " + least + " to " + most + ", but is " + value);
        }
        return value;
    }
}
