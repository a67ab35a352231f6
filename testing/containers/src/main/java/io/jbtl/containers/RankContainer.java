package io.jbtl.containers;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.model.Capability;
import com.github.dockerjava.api.model.Mount;
import io.jbtl.bootstrap.directory.JobDirectory;
import io.jbtl.params.Params;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.testcontainers.containers.GenericContainer;

/** One rank's container, and what it has written so far. */
final class RankContainer implements AutoCloseable {
    private static final String UCX_HOME = "JBTL_UCX_HOME";

    private final int number;
    private final JobDirectory directory;
    private final GenericContainer<?> container;
    private final ContainerLog live = new ContainerLog();
    private volatile @Nullable RankResult result;
    private volatile @Nullable RuntimeException lost;
    private @Nullable Thread watcher;
    private boolean paused;

    RankContainer(int number, ContainerJob job, ContainerImage image, NodeContainer node, JobDirectory directory) {
        this.number = number;
        this.directory = directory;
        RankSetup setup = new RankSetup();
        String inherited = System.getenv(UCX_HOME);
        if (job.image == null && inherited != null && !inherited.isBlank()) {
            setup.ucxHome(Path.of(inherited));
        }
        job.setups.forEach(step -> step.accept(setup, number));
        if (setup.ucxHome != null) {
            setup.mount(setup.ucxHome).env(UCX_HOME, setup.ucxHome.toString());
        }
        Path params = directory.path().resolve("params-" + number);
        setup.params.build().save(params);

        List<Path> classPath = classPath();
        List<String> command = new ArrayList<>(List.of(
                image.java(),
                "--enable-native-access=ALL-UNNAMED",
                "-D" + Params.SAVED_PROPERTY + "=" + params,
                "-cp",
                classPath.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator))));
        command.addAll(setup.jvmOptions);
        command.addAll(job.command);

        List<Mount> mounts = new ArrayList<>(List.of(ContainerImage.writable(directory.path())));
        Stream.concat(classPath.stream(), setup.mounts.stream())
                .map(ContainerImage::readOnly)
                .forEach(mounts::add);
        Set<Namespace> shared = job.shared;
        // cma needs the right to trace the process that it copies from.
        container =
                image.container(command, mounts, host -> node.admit(host.withCapAdd(Capability.SYS_PTRACE), shared));
        // Else the JVM reads its arguments and writes its output as ASCII.
        container.withEnv("LANG", "C.UTF-8");
        container.withEnv(directory.environment(number, job.ranks));
        container.withEnv(
                JobDirectory.NODES_VARIABLE,
                IntStream.range(0, job.ranks)
                        .mapToObj(rank -> Integer.toString(job.nodeOf(rank)))
                        .collect(Collectors.joining(",")));
        container.withEnv(setup.environment);
    }

    /** Ranks run on the class path, even if the test runs on the module path. */
    private static List<Path> classPath() {
        return Stream.of("java.class.path", "jdk.module.path")
                .flatMap(property -> Stream.of(System.getProperty(property, "").split(File.pathSeparator)))
                .filter(entry -> !entry.isEmpty())
                .map(entry -> Path.of(entry).toAbsolutePath().normalize())
                .filter(Files::exists)
                .toList();
    }

    void start() {
        container.start();
        String id = container.getContainerId();
        watcher = Thread.ofPlatform().daemon().name("jbtl-rank-" + number).start(() -> watch(id));
    }

    private void watch(String id) {
        DockerClient docker = container.getDockerClient();
        try {
            live.read(docker, id, true);
            int status = docker.waitContainerCmd(id).start().awaitStatusCode();
            directory.markExited(number, "exited with status " + status);
            // Docker may stop following a log before its last lines.
            ContainerLog whole = new ContainerLog();
            whole.read(docker, id, false);
            result = new RankResult(number, status, whole.out(), whole.err());
        } catch (InterruptedException _) {
            // The job is being closed.
        } catch (RuntimeException e) {
            lost = e;
        }
    }

    String out() {
        RankResult ended = result;
        return ended != null ? ended.out() : live.out();
    }

    /** Empty while it runs. */
    Optional<RankResult> result() {
        if (lost != null) {
            throw new IllegalStateException("Docker lost track of rank " + number, lost);
        }
        return Optional.ofNullable(result);
    }

    void kill() {
        container.getDockerClient().killContainerCmd(container.getContainerId()).exec();
        paused = false;
    }

    void pause() {
        container
                .getDockerClient()
                .pauseContainerCmd(container.getContainerId())
                .exec();
        paused = true;
    }

    void resume() {
        container
                .getDockerClient()
                .unpauseContainerCmd(container.getContainerId())
                .exec();
        paused = false;
    }

    @Override
    public void close() {
        try {
            if (paused) {
                // A frozen process outlives SIGKILL.
                resume();
            }
        } finally {
            container.stop();
        }
        if (watcher != null) {
            watcher.interrupt();
            try {
                // It writes to the job's directory, which is about to go.
                watcher.join();
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
            }
        }
    }

    @Override
    public String toString() {
        RankResult ended = result;
        String state = ended != null ? "exited with status " + ended.status() : paused ? "is paused" : "is running";
        return "rank " + number + " " + state + "\n" + (out() + (ended != null ? ended.err() : live.err())).indent(4);
    }
}
