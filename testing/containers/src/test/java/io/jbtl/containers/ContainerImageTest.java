package io.jbtl.containers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.images.builder.ImageFromDockerfile;

/** Ranks in an image of the user's. It is built from this machine's files, so that no registry is needed. */
@Tag("slow")
class ContainerImageTest {
    private static final Path JDK = Path.of(System.getProperty("java.home"));
    private static final Path SLEEP = Path.of("/bin/sleep");
    private static final Path UCX_INFO = Path.of("/usr/bin/ucx_info");

    static final class Probe {
        public static void main(String[] arguments) throws IOException {
            System.out.println(Files.readString(Path.of("/marker")));
            System.out.println("ucx_info is here: " + Files.exists(Path.of("/usr/bin/ucx_info")));
            AllToAllRank.main(arguments);
        }
    }

    @Test
    void ranksRunOnTheImagesFilesAndNotOnThisMachines() throws IOException {
        assumeTrue(DockerClientFactory.instance().isDockerAvailable(), "needs Docker");
        assumeTrue(Files.exists(UCX_INFO), "needs ucx-utils");
        String image = buildImage();
        try {
            // The JDK is mounted, since a copy would be most of the image and of the test's time.
            List<RankResult> ranks = ContainerJob.of(Probe.class)
                    .image(image)
                    .ranks(3)
                    .nodes(2)
                    .everyRank(rank -> rank.mount(JDK))
                    .run();

            assertThat(ranks.getFirst().out())
                    .contains("from the image", "ucx_info is here: false", "to 2: tcp/")
                    .containsPattern("to 1: (posix|sysv)/");
        } finally {
            DockerClientFactory.instance().client().removeImageCmd(image).exec();
        }
    }

    private static String buildImage() throws IOException {
        var image = new ImageFromDockerfile(
                        "localhost/jbtl-image-test-" + ProcessHandle.current().pid(), false)
                .withFileFromString("Dockerfile", "FROM scratch\nCOPY root /\nENV PATH=/bin:" + JDK.resolve("bin"))
                .withFileFromString("root/marker", "from the image")
                .withFileFromPath("root" + SLEEP, SLEEP.toRealPath());
        for (Path program : List.of(SLEEP, UCX_INFO, JDK.resolve("bin/java"), JDK.resolve("lib/server/libjvm.so"))) {
            for (Path library : librariesOf(program)) {
                image.withFileFromPath("root" + library, library.toRealPath());
            }
        }
        return image.get();
    }

    private static List<Path> librariesOf(Path program) throws IOException {
        try (var listing = new ProcessBuilder("ldd", program.toString()).start().getInputStream()) {
            return Pattern.compile("(/\\S+) \\(0x")
                    .matcher(new String(listing.readAllBytes(), UTF_8))
                    .results()
                    .map(match -> Path.of(match.group(1)))
                    .filter(library -> !library.startsWith(JDK))
                    .toList();
        }
    }
}
