package io.jbtl.integration.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jbtl.integration.harness.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which package mpi a program gets, and the launch lines of other tools, through the real script. */
@Tag("slow")
class LaunchLinesTest {

    @TempDir
    static Path folder;

    private static String mpj;

    /** The main class reaches MPI only through another, and is compiled against MPJ Express. */
    @BeforeAll
    static void compile() throws IOException {
        mpj = System.getenv("JBTL_MPJ_JAR");
        assumeTrue(mpj != null, "JBTL_MPJ_JAR names no jar; scripts/test sets it");
        tool("javac", "-cp", mpj, "-d", folder.resolve("app"), Files.writeString(folder.resolve("App.java"), """
                public class App {
                    public static void main(String[] args) { Work.run(args); }
                }
                class Work {
                    static void run(String[] args) {
                        String[] own = mpi.MPI.Init(args);
                        if (mpi.MPI.COMM_WORLD.Rank() == 0) {
                            System.out.print(mpi.MPI.COMM_WORLD.Size() + " " + args.length + " " + java.util.List.of(own) + " " + (mpi.MPI.Wtick() > 0));
                            System.out.println(" " + System.getenv("GREETING") + " " + System.getProperty("colour") + " " + new java.io.File("here").exists());
                        }
                        mpi.MPI.Finalize();
                    }
                }
                """));
        Files.copy(Path.of(mpj), folder.resolve("mpj.jar"));
        Path manifest = Files.writeString(folder.resolve("manifest"), "Main-Class: App\nClass-Path: mpj.jar\n");
        tool("jar", "cfm", folder.resolve("thin.jar"), manifest, "-C", folder.resolve("app"), ".");
        tool(
                "jar",
                "ufe",
                Files.copy(Path.of(mpj), folder.resolve("fat.jar")),
                "App",
                "-C",
                folder.resolve("app"),
                ".");
        Files.writeString(folder.resolve("arguments"), "-Dcolour=red\r\n-cp app App a\r\n");
        Files.createFile(Files.createDirectory(folder.resolve("work")).resolve("here"));
    }

    private static void tool(String name, Object... words) {
        assertThat(ToolProvider.findFirst(name)
                        .orElseThrow()
                        .run(
                                System.out,
                                System.err,
                                Stream.of(words).map(Object::toString).toArray(String[]::new)))
                .isZero();
    }

    private static Command jbtl(String line) throws IOException {
        return new Command(folder, Checkout.SCRIPT, List.of(line.split(" ", -1))).mayBuild();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            run -n 2 -cp app App a -n                               | 2 5 [a, -n] true null null false
            run -n 2 -cp mpj.jar:app --plain-args App a b c         | 2 3 [a, b, c] true null null false
            run -np 2 -dev niodev -jar thin.jar                     | 2 3 [] true null null false
            run -n 2 --oversubscribe fat.jar x                      | 2 4 [x] true null null false
            run -n 2 -x GREETING=hi -wdir work java -Dcolour=red -Xmx64m -cp app App | 2 3 [] true hi red true
            run --host localhost:2 --tag-output App.java            | [1,0]<stdout>: 2 3 [] true null null false
            run -n 2 --mpj -cp app App a                            | 2 4 [a] false null null false
            run -N 2 java @arguments b                              | 2 5 [a, b] true null red false
            run -np 2 -cp app -class App 0 0 native a               | 2 4 [a] true null null false
            run -np 1 -cp app App a : -np 2 App.java b              | 3 4 [a] true null null false
            rank -cp app App                                        | 1 3 [] true null null false
            """)
    void aProgramGetsOurPackageUnlessItAsksForMpjExpress(String line, String expected) throws Exception {
        assertThat(jbtl(line).run().succeeded()).isEqualTo(expected + "\n");
    }

    @Test
    void plainJavaRunsAJobOfOneRankAndStripsNoArgument() throws Exception {
        String path = jbtl("classpath").run().succeeded().strip();
        assertThat(new Command(
                                folder,
                                Command.JAVA,
                                "--enable-native-access=ALL-UNNAMED",
                                "-cp",
                                path + ":app",
                                "App",
                                "0",
                                "1",
                                "jbtl")
                        .run()
                        .succeeded())
                .startsWith("1 3 [0, 1, jbtl] true");
    }

    @Test
    void aProgramsOwnPackageMpiIsLeftAlone() throws Exception {
        tool("javac", "-d", folder.resolve("own"), Files.writeString(folder.resolve("MPI.java"), """
                package mpi;
                public class MPI {
                    public static void main(String[] args) { System.out.println("mine " + args.length); }
                }
                """));
        assertThat(jbtl("run -n 1 -cp own mpi.MPI").run().succeeded()).isEqualTo("mine 0\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            run -n 2 --tag-outptu App  | --tag-output
            run -n 2 mpj.jar           | Main-Class
            run -n 2 -wdir absent App  | absent
            run -n 2 --api mpich App   | mpijava
            """)
    void aMistakeIsNamedBeforeAnyRankStarts(String line, String word) throws Exception {
        assertThat(jbtl(line).run().failed(2)).contains(word);
    }

    @Test
    void aJobForOtherMachinesGoesToMpirun() throws Exception {
        Path bin = Files.createDirectory(folder.resolve("bin"));
        assertThat(Files.writeString(bin.resolve("mpirun"), "#!/bin/sh\nprintf '%s\\n' \"$*\"\n")
                        .toFile()
                        .setExecutable(true))
                .isTrue();
        Files.writeString(folder.resolve("machines"), "\uFEFFa.invalid slots=2\r\n# spare\r\nb.invalid:1\r\n");
        assertThat(jbtl("run -machinesfile machines -cp app App x")
                        .env("PATH", bin + ":" + System.getenv("PATH"))
                        .run()
                        .succeeded())
                .startsWith("-n 3 --host a.invalid:2,b.invalid:1 ")
                .endsWith("scripts/jbtl rank -cp app App x\n");
        assertThat(jbtl("run --host a.invalid:4,b.invalid:4 -n 7 --ranks-per-jvm all App")
                        .env("PATH", bin + ":" + System.getenv("PATH"))
                        .run()
                        .succeeded())
                .startsWith("-n 2 --host a.invalid:1,b.invalid:1 --bind-to none ")
                .endsWith("rank --ranks-per-jvm 4 -Djbtl.threads.ranks=7 App\n");
    }

    @Test
    void javacFindsThePackageThatFitsAndShowsItsErrors() throws Exception {
        Path source = Files.writeString(
                folder.resolve("Modern.java"),
                "class Modern { mpi.Win window; mpi.File file; mpi.Info info; App app; }");
        assertThat(jbtl("javac -d modern App.java").run().succeeded()).isEmpty();
        assertThat(new Command(
                                folder,
                                Checkout.SCRIPT.resolveSibling("mpijavac"),
                                "-cp",
                                "app",
                                "-d",
                                "modern",
                                "--release",
                                8,
                                source)
                        .run()
                        .status())
                .isZero();
        assertThat(folder.resolve("modern").toFile().list()).contains("App.class", "Modern.class");
        assertThat(jbtl("javac Modern.java -cp work").run().failed(1)).contains("class App", "1 error");
        assertThat(jbtl("run -n 1 -cp work " + Files.copy(source, folder.resolve("work/Modern.java")))
                        .run()
                        .failed(2))
                .contains("1 error");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "all"})
    void inputGoesToTheChosenRankAndOutputToFilesToo(String perJvm) throws Exception {
        Files.writeString(folder.resolve("Echo.java"), """
                void main() throws Exception {
                    System.out.println(System.getenv("OMPI_COMM_WORLD_LOCAL_RANK") + " of " + System.getenv("OMPI_COMM_WORLD_SIZE") + " " + new String(System.in.readAllBytes()));
                    System.err.print("done");
                }
                """);
        assertThat(jbtl("run -n 2 --stdin 1 --output-filename logs/" + perJvm + " --ranks-per-jvm " + perJvm
                                + " Echo.java")
                        .input("hi")
                        .run()
                        .succeeded()
                        .lines())
                .containsExactlyInAnyOrder("0 of 2 ", "1 of 2 hi");
        assertThat(folder.resolve("logs/" + perJvm + ".1.1.out")).hasContent("1 of 2 hi");
        assertThat(folder.resolve("logs/" + perJvm + ".1.0.err")).hasContent("done");
    }

    @Test
    void signalsReachTheRanksAndTheyGetTheirTimeToEnd() throws Exception {
        Files.writeString(folder.resolve("Saver.java"), """
                void main() throws Exception {
                    for (String name : List.of("USR1", "TSTP", "CONT")) sun.misc.Signal.handle(new sun.misc.Signal(name), IO::println);
                    Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                        LockSupport.parkNanos(3_000_000_000L);
                        IO.println("saved");
                    }));
                    IO.println("ready");
                    Thread.sleep(120_000);
                }
                """);
        Command job = jbtl("run -n 2 --grace 20s Saver.java").start();
        try {
            String expected = "ready";
            for (String signal : List.of("USR1", "TSTP", "CONT", "TERM")) {
                String line = expected;
                Command.await(line, () -> Collections.frequency(job.linesSoFar(), line) == 2);
                new Command(folder, "sh", "-c", "kill -" + signal + " " + job.pid())
                        .run()
                        .succeeded();
                expected = "SIG" + signal;
            }
            assertThat(job.finish().out()).endsWith("saved\nsaved\n");
        } finally {
            job.kill();
        }
    }

    @Test
    void sparksTasksFormAJob() throws Exception {
        Path run = Checkout.ROOT.resolve("examples/spark/run");
        new Command(folder, run, "--fetch").mayBuild().run().succeeded();
        List<String> lines = new Command(folder, "unshare", "-rn", "sh", "-c", "ip link set lo up && exec \"$0\"", run)
                .mayBuild()
                .run()
                .succeeded()
                .lines()
                .toList();
        assertThat(lines).hasSize(4).allMatch(line -> line.endsWith("has the sum 500500"));
        assertThat(lines.stream()
                        .map(line -> line.replaceAll(".* process (\\d+) .*", "$1"))
                        .distinct())
                .hasSize(2);
    }

    @Test
    void aPoolOutlivesAWorkerWhereTheJobKeepsGoing() throws Exception {
        Files.writeString(folder.resolve("Pool.java"), """
                import io.jbtl.mpi.*;
                void main() throws Exception {
                    try (Mpi mpi = Mpi.open(Threading.MULTIPLE); MpiExecutor pool = MpiExecutor.open(mpi.world(), 1)) {
                        if (pool != null) {
                            IO.println(pool.submit(() -> {
                                if (System.getenv("JBTL_RANK").equals("1")) Runtime.getRuntime().halt(9);
                                return "ran on " + System.getenv("JBTL_RANK");
                            }).get());
                        }
                    }
                }
                """);
        Command.Result result = jbtl("run -n 3 --keep-going Pool.java").run();
        assertThat(result.failed(9)).contains("rank 1");
        assertThat(result.out()).isEqualTo("ran on 2\n");
    }
}
