package io.jbtl.containers;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.exception.NotFoundException;
import com.github.dockerjava.api.model.HostConfig;
import com.github.dockerjava.api.model.Mount;
import com.github.dockerjava.api.model.MountType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.startupcheck.StartupCheckStrategy;
import org.testcontainers.images.builder.ImageFromDockerfile;

/**
 * The image of a job's containers, and the path of {@code java} in it.
 *
 * @param hostPaths the files of this machine that each container mounts, read-only and at the same paths
 */
record ContainerImage(String name, String java, List<Path> hostPaths) {
    private static final String EMPTY = "localhost/jbtl-empty:1";

    /** Skips Testcontainers' start-up check: a rank that exits at once has a result, and has not failed to start. */
    private static final class NoStartupCheck extends StartupCheckStrategy {
        @Override
        public StartupStatus checkStartupState(DockerClient docker, String id) {
            return StartupStatus.SUCCESSFUL;
        }

        @Override
        public boolean waitUntilStartupSuccessful(DockerClient docker, String id) {
            return true;
        }
    }

    static ContainerImage named(String name) {
        return new ContainerImage(name, "java", List.of());
    }

    /** An empty image under this machine's own files: nothing to pull or copy, and never stale. */
    static synchronized ContainerImage ofThisMachine() {
        DockerClient docker = DockerClientFactory.instance().client();
        try {
            docker.inspectImageCmd(EMPTY).exec();
        } catch (NotFoundException _) {
            var _ = new ImageFromDockerfile(EMPTY, false)
                    .withFileFromString("Dockerfile", "FROM scratch\nWORKDIR /tmp\n")
                    .get();
        }
        Path jdk = Path.of(System.getProperty("java.home"));
        List<Path> paths = new ArrayList<>();
        Stream.of("/usr", "/bin", "/lib", "/lib64", jdk.toString())
                .map(Path::of)
                .filter(Files::exists)
                .forEach(paths::add);
        // Distributions keep the JDK's configuration in /etc. The rest of /etc is not mounted.
        try (DirectoryStream<Path> etc =
                Files.newDirectoryStream(Path.of("/etc"), "{ld.so.cache,alternatives,java*,crypto-policies}")) {
            etc.forEach(paths::add);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new ContainerImage(EMPTY, jdk.resolve("bin/java").toString(), List.copyOf(paths));
    }

    /** Describes a container that runs {@code command} as it is, whatever entry point the image has. */
    GenericContainer<?> container(List<String> command, List<Mount> extraMounts, Consumer<HostConfig> host) {
        List<Mount> mounts = Stream.concat(hostPaths.stream().map(ContainerImage::readOnly), extraMounts.stream())
                .distinct()
                .toList();
        GenericContainer<?> container = new GenericContainer<>(name);
        container.setStartupCheckStrategy(new NoStartupCheck());
        container.withCreateContainerCmdModifier(create -> {
            // Root, because the job's directory is private to the user who runs the test.
            create.withEntrypoint(command).withUser("0").withWorkingDir("/tmp");
            host.accept(Objects.requireNonNull(create.getHostConfig()).withMounts(mounts));
        });
        return container;
    }

    static Mount readOnly(Path path) {
        return writable(path).withReadOnly(true);
    }

    static Mount writable(Path path) {
        String text = path.toAbsolutePath().normalize().toString();
        return new Mount().withType(MountType.BIND).withSource(text).withTarget(text);
    }
}
