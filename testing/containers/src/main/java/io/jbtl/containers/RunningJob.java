package io.jbtl.containers;

import io.jbtl.bootstrap.directory.JobDirectory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.testcontainers.containers.Network;

/**
 * A job whose containers have started. One rank's end does not end the others. A wait that fails throws an
 * {@link AssertionError} with every rank's state and output.
 *
 * <p>One thread at a time may use it.
 */
public final class RunningJob implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(20);

    private final Duration timeout;
    private final Network network = NodeContainer.closedNetwork();
    private final List<NodeContainer> nodes = new ArrayList<>();
    private final List<RankContainer> ranks = new ArrayList<>();
    private final Path directory;
    private boolean closed;

    RunningJob(ContainerJob job) {
        timeout = job.timeout;
        ContainerImage image = job.image == null ? ContainerImage.ofThisMachine() : ContainerImage.named(job.image);
        try {
            directory = Files.createTempDirectory("jbtl-containers");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        try {
            for (int node = 0; node < job.nodes; node++) {
                nodes.add(new NodeContainer(node, image, network, job.nodesWithSideNetwork.contains(node)));
            }
            for (int rank = 0; rank < job.ranks; rank++) {
                ranks.add(
                        new RankContainer(rank, job, image, nodes.get(job.nodeOf(rank)), new JobDirectory(directory)));
            }
            inParallel(nodes, NodeContainer::start);
            inParallel(ranks, RankContainer::start);
        } catch (RuntimeException | Error e) {
            try {
                close();
            } catch (RuntimeException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
    }

    /**
     * Waits until a rank has printed a line to standard output that contains {@code text}, and fails if the rank ends
     * first.
     */
    public void awaitOutput(int rank, String text) {
        RankContainer watched = rank(rank);
        var _ = await("rank " + rank + " to print \"" + text + "\"", () -> {
            boolean ended = watched.result().isPresent();
            if (watched.out().contains(text)) {
                return Optional.of(text);
            }
            if (ended) {
                throw failure("rank " + rank + " ended without printing \"" + text + "\"");
            }
            return Optional.empty();
        });
    }

    /** Waits until a rank ends, with any status. */
    public RankResult awaitExit(int rank) {
        return await("rank " + rank + " to end", rank(rank)::result);
    }

    /** Returns how a rank has ended, or nothing while it runs. */
    public Optional<RankResult> result(int rank) {
        return rank(rank).result();
    }

    /** Waits until every rank has exited with 0, and fails as soon as one exits otherwise. */
    public List<RankResult> awaitSuccess() {
        checkOpen();
        return await("the ranks to end", () -> {
            List<RankResult> ended =
                    ranks.stream().flatMap(rank -> rank.result().stream()).toList();
            for (RankResult result : ended) {
                if (result.status() != 0) {
                    throw failure("rank " + result.rank() + " exited with status " + result.status());
                }
            }
            return ended.size() == ranks.size() ? Optional.of(ended) : Optional.empty();
        });
    }

    /** Sends a rank SIGKILL. Its node lives on, so its peers see their connections close. */
    public void kill(int rank) {
        rank(rank).kill();
    }

    /** Freezes every thread of a rank. Its connections stay open. */
    public void pause(int rank) {
        rank(rank).pause();
    }

    /** Lets a paused rank run again. */
    public void resume(int rank) {
        rank(rank).resume();
    }

    /** Takes a node off the job's network, for good and without a word to its peers. Its ranks run on. */
    public void disconnect(int node) {
        checkOpen();
        nodes.get(ContainerJob.inRange("the node", node, 0, nodes.size() - 1)).disconnect();
    }

    /** Kills the ranks that still run, and removes the containers, networks and files. A second call does nothing. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            inParallel(ranks, RankContainer::close);
        } finally {
            inParallel(nodes, NodeContainer::close);
            network.close();
            deleteDirectory();
        }
    }

    /** Gives every rank's state and output so far. */
    @Override
    public String toString() {
        return ranks.stream().map(RankContainer::toString).collect(Collectors.joining());
    }

    private <T> T await(String what, Supplier<Optional<T>> attempt) {
        long start = System.nanoTime();
        while (true) {
            Optional<T> answer = attempt.get();
            if (answer.isPresent()) {
                return answer.get();
            }
            if (Duration.ofNanos(System.nanoTime() - start).compareTo(timeout) > 0) {
                throw failure("waited " + timeout.toMillis() + " ms for " + what);
            }
            try {
                Thread.sleep(POLL);
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
                throw failure("interrupted while waiting for " + what);
            }
        }
    }

    private AssertionError failure(String headline) {
        return new AssertionError(headline + "\n" + this);
    }

    private RankContainer rank(int rank) {
        checkOpen();
        return ranks.get(ContainerJob.inRange("the rank", rank, 0, ranks.size() - 1));
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("this job is closed");
        }
    }

    /** Lets every action end before it reports one that failed, so that nothing starts after the clean-up. */
    private static <T> void inParallel(List<T> items, Consumer<T> action) {
        List<Future<?>> tasks = new ArrayList<>();
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            items.forEach(item -> tasks.add(threads.submit(() -> action.accept(item))));
        }
        for (Future<?> task : tasks) {
            if (task.state() == Future.State.FAILED) {
                throw new IllegalStateException("Docker failed: " + task.exceptionNow(), task.exceptionNow());
            }
        }
    }

    private void deleteDirectory() {
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
