package io.jbtl.integration.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.JobResult;
import io.jbtl.integration.harness.MergedJar;
import io.jbtl.mpi.Mpi;
import io.jbtl.mpi.Op;
import io.jbtl.mpi.Span;
import io.jbtl.mpi.Threading;
import io.jbtl.spi.Btl;
import io.jbtl.spi.provider.Bootstrap;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Exchanger;
import java.util.concurrent.ThreadLocalRandom;
import mpi.MPI;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings or machines that used to stop a job without a word. */
@Tag("slow")
class SurroundingsTest {

    @TempDir
    Path folder;

    static List<Object> plainJava(Class<?> main) {
        return List.of(
                Command.JAVA,
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                "-Dbtl=^memory",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName());
    }

    @Test
    void aRanksChildIsAJobOfOne() throws Exception {
        Command job = new Command(
                folder,
                Command.jbtl(),
                "run",
                "-n",
                2,
                "-XX:TieredStopAtLevel=1",
                JobSize.class.getName(),
                "sh",
                "-c",
                "\"$@\"; exit",
                "-",
                plainJava(JobSize.class));
        assertThat(job.run().succeeded().lines()).containsExactlyInAnyOrder("one of 2", "one of 2", "one of 1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"uct,jvm", "nio,jvm"})
    void jvmsThatStartInTheSameInstantTellEachOtherApart(String components) throws Exception {
        Command job = new Command(
                folder,
                List.of(Command.jbtl(), "run", "-n", 3, "--ranks-per-jvm", 1, "--mca", "btl", components),
                List.of(
                        "-XX:TieredStopAtLevel=1",
                        "-J--add-opens=java.base/java.lang=ALL-UNNAMED",
                        SameSeed.class.getName()));
        assertThat(job.run().succeeded().lines()).containsExactly("met", "met", "met");
    }

    /** Gives every rank one seed, as the JDK does when two JVMs read the same time from the clock. */
    public static final class SameSeed {
        public static void main(String[] args) throws Exception {
            var _ = ThreadLocalRandom.current();
            Field seed = Thread.class.getDeclaredField("threadLocalRandomSeed");
            seed.setAccessible(true);
            seed.setLong(Thread.currentThread(), 42);
            MPI.Init(args);
            MPI.COMM_WORLD.Barrier();
            System.out.println("met");
            MPI.Finalize();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"@\"my options\"", "-XX:VMOptionsFile=options"})
    void aCollectorMayBeNamedInAFile(String options) throws Exception {
        for (String name : List.of("my options", "options")) {
            Files.writeString(folder.resolve(name), "-Dwhere=file\r\n-XX:+UseParallelGC\r\n");
        }
        Command job = new Command(folder, Command.jbtl(), "run", "-n", 1, JobSize.class.getName());
        assertThat(job.env("JDK_JAVA_OPTIONS", options).run().succeeded()).isEqualTo("one of 1\n");
    }

    @Test
    void aMistypedComponentGetsOneLine() {
        JobResult result =
                JobLaunch.of(2, Endings.class, "in-hook").mca("btl", "nioo").run();
        assertThat(result.status()).isEqualTo(2);
        // The JDK itself prints that other line if the signal that ends the second rank comes while its JVM boots.
        assertThat(result.err().lines().filter(line -> !line.startsWith("Runtime.exit(143) logging failed")))
                .singleElement()
                .asString()
                .contains("nioo", "nio:");
    }

    @Test
    void aFullTemporaryFolderGetsOneLine() {
        JobResult result = JobLaunch.of(2, JobSize.class)
                .unshared("-m", "mount -t tmpfs -o size=16k none \"$TMPDIR\"")
                .env("TMPDIR", folder.toString())
                .run()
                .assertFailure("is full");
        assertThat(result.err().lines()).singleElement().asString().contains(folder.toString(), "is full", "TMPDIR");
    }

    /** As Maven's assembly does, the merged jar keeps only the first service file of each name. */
    @Test
    void aMergedJarNeedsNoMergedServiceFiles() throws Exception {
        Path jar = MergedJar.write(folder.resolve("app.jar"), "(jbtl|config)-.*");
        List<Object> java =
                List.of(Command.JAVA, "-XX:TieredStopAtLevel=1", "--enable-native-access=ALL-UNNAMED", "-cp", jar);
        List<Command> ranks = new ArrayList<>();
        Path job = Files.createDirectory(folder.resolve("job"));
        try {
            // Whichever component's file has survived, the job needs the other too. A system property counts only if it
            // is declared.
            for (String components : List.of("uct,nio", "nio")) {
                ranks.add(new Command(
                                folder, java, "-Dbtl=" + components, "-Dmpi_eager_credit=4k", Declared.class.getName())
                        .env("JBTL_JOB_DIR", job)
                        .env("JBTL_SIZE", 2)
                        .env("JBTL_RANK", ranks.size())
                        .start());
            }
            assertThat(ranks.getFirst().finish().succeeded()).isEqualTo("[self, posix, sysv, nio_sm, nio_tcp] 4096\n");
            ranks.getLast().finish().succeeded();
        } finally {
            ranks.forEach(Command::kill);
        }
    }

    /** Prints its modules and the value of one of the core's parameters. It opens no core. */
    public static final class Declared {
        private Declared() {}

        public static void main(String[] args) {
            try (Btl btl = Btl.open()) {
                btl.params().settings().stream()
                        .filter(setting -> setting.name().equals("mpi_eager_credit"))
                        .forEach(setting -> System.out.println(btl.counters().keySet() + " " + setting.value()));
            }
        }
    }

    /** As in an application server, the thread's own loader has no jbtl. */
    @Test
    void jbtlRunsInAChildClassLoader() throws Exception {
        Path host = Files.writeString(folder.resolve("Host.java"), """
                void main(String[] args) throws Exception {
                    var urls = new ArrayList<URL>();
                    for (String entry : args[0].split(":")) urls.add(Path.of(entry).toUri().toURL());
                    new URLClassLoader(urls.toArray(new URL[0])).loadClass(args[1]).getMethod("main", String[].class).invoke(null, (Object) args);
                }
                """);
        Command job = new Command(
                folder,
                Command.JAVA,
                "--enable-native-access=ALL-UNNAMED",
                host,
                System.getProperty("java.class.path"),
                OnAnAllGather.class.getName());
        // The provider memory is the test kit's, so only its service file names it.
        assertThat(job.run().succeeded()).isEqualTo("memory: true\nsum 3\nsum 3\n");
    }

    /** Two threads form a job through an all-gather of their own, and one of them uses package mpi. */
    public static final class OnAnAllGather {
        private static final Exchanger<byte[]> EXCHANGER = new Exchanger<>();

        private OnAnAllGather() {}

        private static Bootstrap of(int rank) {
            return Bootstrap.of(rank, 2, mine -> {
                try {
                    byte[] theirs = EXCHANGER.exchange(mine);
                    return rank == 0 ? List.of(mine, theirs) : List.of(theirs, mine);
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            });
        }

        public static void main(String[] args) {
            try (Btl btl = Btl.open()) {
                System.out.println("memory: " + btl.counters().containsKey("memory"));
            }
            System.setProperty("btl", "^memory");
            Thread.ofPlatform().start(() -> {
                Mpi core = of(1).callAsRank(Mpi::openLenient);
                int[] sum = {2};
                core.world().allreduce(Span.of(sum), Span.of(sum), Op.SUM);
                System.out.println("sum " + sum[0]);
                core.closeTogether();
            });
            var _ = of(0).callAsRank(() -> MPI.Init(args));
            int[] sum = {0};
            MPI.COMM_WORLD.Allreduce(new int[] {1}, 0, sum, 0, 1, MPI.INT, MPI.SUM);
            System.out.println("sum " + sum[0]);
            MPI.Finalize();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "btl nio btl_nio_modules tcp btl_base_tcp_ports 20000-20019",
                "btl_uct_memory_domains tcp btl_tcp_port_min_v4 20000 btl_tcp_port_range_v4 20"
            })
    void ranksListenOnlyWithinARangeOfPorts(String settings) {
        JobLaunch job = JobLaunch.of(2, Listeners.class).unshared("-n", "ip link set lo up");
        String[] words = settings.split(" ", -1);
        for (int i = 0; i < words.length; i += 2) {
            job.mca(words[i], words[i + 1]);
        }
        assertThat(job.run().assertSuccess().out().lines())
                .hasSizeGreaterThan(1)
                .allMatch(line -> line.matches(".*:200[01]\\d .*"));
        job.mca("btl_base_tcp_ports", 20000).run().assertFailure(words[0].equals("btl") ? "btl_base_tcp_ports" : "tcp");
    }

    /** Lists the listening sockets of its network namespace, once the ranks have talked. */
    public static final class Listeners {
        private Listeners() {}

        public static void main(String[] args) throws Exception {
            try (Mpi core = Mpi.open(Threading.SINGLE)) {
                core.world().barrier();
                if (core.world().rank() == 0) {
                    new ProcessBuilder("ss", "-Hltn").inheritIO().start().waitFor();
                }
                core.world().barrier();
            }
        }
    }
}
