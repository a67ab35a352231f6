package io.jbtl.integration.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jbtl.integration.harness.Checkout;
import io.jbtl.integration.launch.Command.Result;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** What a user gets, away from this checkout. It is all made from one clone, and so from the last commit. */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PackagesTest {
    @TempDir
    static Path folder;

    private static Path clone;
    private static Path archive;
    private static Path repository;
    private static String version;

    @BeforeAll
    static void cloneTheCheckout() throws Exception {
        assumeTrue(Files.exists(Checkout.ROOT.resolve(".git")), "needs a git checkout");
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
        clone = folder.resolve("my clone");
        new Command(folder, "git", "clone", "-q", Checkout.ROOT.toUri(), clone)
                .run()
                .succeeded();
    }

    private static Command jbtlOfClone(Object... words) throws IOException {
        return new Command(folder, clone.resolve("scripts/jbtl"), List.of(words)).mayBuild();
    }

    private static void makePackages() throws Exception {
        MpjSum.writeInto(folder);
        if (archive == null) {
            List<String> made = new Command(folder, clone.resolve("scripts/package"))
                    .mayBuild()
                    .run()
                    .succeeded()
                    .lines()
                    .toList();
            archive = Path.of(made.get(0));
            repository = Path.of(made.get(1));
            version = archive.getFileName().toString().replaceAll("^jbtl-|\\.tar\\.gz$", "");
        }
    }

    @Test
    @Order(1)
    void aFreshCloneBuildsOnceHoweverManyStartAndAgainAfterAChange() throws Exception {
        Command other = jbtlOfClone("--version").start();
        Result hello = jbtlOfClone("run", "-n", 2, clone.resolve("examples/Hello.java"))
                .run();
        Result first = other.finish();
        Command.assertHello(hello);
        assertThat(first.succeeded()).matches("jbtl \\S+\nUCX .*\nJava .*\n");
        assertThat(first.err() + hello.err()).containsOnlyOnce("building");

        Result again = jbtlOfClone("rank", "-J-Xlog:class+load", clone.resolve("examples/Hello.java"))
                .run();
        assertThat(again.succeeded()).contains("io.jbtl.spi.Btl source: shared objects file");
        assertThat(again.err()).isEmpty();

        Files.writeString(
                clone.resolve("tools/cli/src/main/resources/io/jbtl/cli/version.properties"), "version=changed");
        assertThat(jbtlOfClone("--version").env("JBTL_NO_CDS", 1).run().succeeded())
                .startsWith("jbtl changed\n");
    }

    @Test
    void everyArtifactHasSourcesJavadocAndAPlaceInTheBom() throws Exception {
        makePackages();
        List<String> listed = Pattern.compile("<artifactId>(jbtl-.*)</artifactId>")
                .matcher(Files.readString(artifact("jbtl-bom", ".pom")))
                .results()
                .map(match -> match.group(1))
                .toList();
        assertThat(repository.resolve("io/jbtl").toFile().list())
                .filteredOn(name -> !name.equals("jbtl-parent"))
                .containsExactlyInAnyOrderElementsOf(listed);
        for (String name : listed) {
            if (!name.equals("jbtl-bom")) {
                assertThat(List.of(".jar", "-sources.jar", "-javadoc.jar"))
                        .allSatisfy(kind -> assertThat(artifact(name, kind)).exists());
            }
        }
        try (var javadoc = new JarFile(artifact("jbtl-spi", "-javadoc.jar").toFile())) {
            assertThat(javadoc.stream()).anyMatch(entry -> entry.getName().endsWith("io/jbtl/spi/Btl.html"));
        }
    }

    private static Path artifact(String name, String kind) {
        return repository.resolve("io/jbtl", name, version, name + "-" + version + kind);
    }

    @Test
    void theArchiveRunsFromAnOddPathForAUserWhoIsNotRoot() throws Exception {
        makePackages();
        Path parent = Files.createDirectory(folder.resolve("my programs"));
        new Command(folder, "tar", "-xf", archive, "-C", parent).run().succeeded();
        Path home = parent.resolve("jbtl-" + version);
        Path link = Files.createSymbolicLink(folder.resolve("jbtl"), home.resolve("bin/jbtl"));
        List<String> user = System.getProperty("user.name").equals("root")
                ? List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")
                : List.of();
        List<Object> jbtl =
                List.of(user, "env", "-i", "PATH=/usr/bin:/bin", "JAVA_HOME=" + System.getProperty("java.home"), link);

        Command.assertHello(new Command(folder, jbtl, "run", "-n", 2, home.resolve("examples/Hello.java")).run());
        MpjSum.assertRan(new Command(folder, jbtl, "run", "-n", 2, "--mpj", "Sum.java", MpjSum.ARGUMENT).run());
        // The locale is ASCII, and so may this JVM's be: a shell spells the accent.
        String accent = "\"$@\" $'caf\\xc3\\xa9' 2>&1 | grep -c $'class caf\\xc3\\xa9'";
        new Command(folder, "bash", "-c", accent, "-", jbtl, "run", "-n", 1)
                .run()
                .succeeded();
        assertThat(home.resolve("LICENSE")).isNotEmptyFile();
        String complete = ". \"$0\"; COMP_WORDS=(jbtl run --keep); COMP_CWORD=2; COMP_LINE='jbtl run --keep';"
                + " _complete_jbtl; echo \"${COMPREPLY[@]}\"";
        assertThat(new Command(folder, "bash", "-c", complete, home.resolve("share/bash-completion/completions/jbtl"))
                        .run()
                        .succeeded())
                .isEqualTo("--keep-going\n");
    }

    /** The root folder holds the JDK with the C library that it needs, and the archive: no shell, no UCX and no /dev/shm. */
    @Test
    void theArchiveRunsAnMpiProgramWithNothingButAJdk() throws Exception {
        assumeTrue(System.getProperty("user.name").equals("root"), "needs root, for namespaces");
        makePackages();
        Path root = Files.createDirectory(folder.resolve("slim"));
        new Command(folder, "tar", "-xf", archive, "-C", root).run().succeeded();
        String enter = """
                set -e; jdk=$1; shift; mkdir jdk proc dev tmp; chmod 1777 tmp; chmod 755 .;
                ldd "$jdk"/bin/java "$jdk"/lib/{server/libjvm,libnio,libnet,libzip}.so | grep -o ' /[^ ]*\\|^\\s*/[^ :]* ' |
                  grep -v "$jdk" | sort -u | xargs cp -L --parents -t .
                cp -rL "$jdk"/conf conf; mount --bind "$jdk" jdk; mount --bind conf jdk/conf; mount -t proc proc proc
                for device in random urandom; do touch dev/$device; mount --bind /dev/$device dev/$device; done
                exec env -i "$(command -v chroot)" --userspec=65534:65534 . /jdk/bin/java -jar "$@"
                """;
        Result result = new Command(
                        root,
                        "unshare",
                        "--mount",
                        "--net",
                        "--pid",
                        "--fork",
                        "bash",
                        "-c",
                        enter,
                        "-",
                        System.getProperty("java.home"),
                        "jbtl-" + version + "/jbtl.jar",
                        "run",
                        "-n",
                        4,
                        "--ranks-per-jvm",
                        2,
                        "jbtl-" + version + "/examples/OpenMpiTasks.java")
                .run();
        assertThat(result.succeeded()).isEqualTo("78498 primes below 1000000\n");
        assertThat(result.err().lines()).singleElement().asString().contains("using nio", "libucx0");
    }

    @Test
    void aProgramsOwnLibrariesWinAndTheCommandsAreOutOfItsSight() throws Exception {
        makePackages();
        Path project = Files.createDirectory(folder.resolve("libraries"));
        new Command(project, "tar", "-xf", archive).run().succeeded();
        Path home = project.resolve("jbtl-" + version);
        try (var config = Files.newDirectoryStream(home.resolve("lib"), "config-*.jar")) {
            Files.copy(config.iterator().next(), project.resolve("own.jar"));
        }
        Files.writeString(project.resolve("application.conf"), "btl_base_idle_time = 3ms");
        Files.writeString(project.resolve("Libraries.java"), """
                void main() throws Exception {
                    try (var btl = io.jbtl.spi.Btl.open()) {
                        btl.params().settings().forEach(setting -> IO.println(setting.name() + "=" + setting.value()));
                    }
                    for (String name : List.of("com/typesafe/config/Config", "picocli/CommandLine", "com/fasterxml/jackson/core/JsonParser")) {
                        IO.println(name + " in " + ClassLoader.getSystemResource(name + ".class"));
                    }
                }
                """);
        for (String classPath : List.of("own.jar:.", ".")) {
            Command run =
                    new Command(project, home.resolve("bin/jbtl"), "run", "-n", 1, "-cp", classPath, "Libraries.java");
            assertThat(run.env("JBTL_NO_CDS", 1).run().succeeded())
                    .contains("btl_base_idle_time=3ms", "CommandLine in null", "JsonParser in null")
                    .containsPattern("Config in .*/" + (classPath.equals(".") ? "lib/config-" : "own.jar"));
        }
    }

    @Test
    void jobsThatStartAtOnceShareTheirCachesAndDamageToOneCostsTimeOnly() throws Exception {
        makePackages();
        Path parent = Files.createDirectory(folder.resolve("cached"));
        new Command(folder, "tar", "-xf", archive, "-C", parent).run().succeeded();
        Path home = parent.resolve("jbtl-" + version);
        Path caches = parent.resolve("caches");
        List<Object> hello = List.of(
                "env",
                "JBTL_CACHE=" + caches,
                home.resolve("bin/jbtl"),
                "run",
                "-n",
                2,
                home.resolve("examples/Hello.java"));
        Command other = new Command(folder, hello).mayBuild().start();
        Command.assertHello(new Command(folder, hello).mayBuild().run());
        Command.assertHello(other.finish());

        List<Path> files;
        try (Stream<Path> all = Files.walk(caches)) {
            files = all.filter(file -> file.toString().endsWith(".aot")).toList();
        }
        assertThat(files).as("the command's and the ranks'").hasSize(2);
        for (boolean truncates : new boolean[] {false, true}) {
            for (Path file : files) {
                FileTime current = Files.getLastModifiedTime(file);
                byte[] bytes = Files.readAllBytes(file);
                Arrays.fill(bytes, bytes.length / 4, bytes.length / 2, (byte) 0x55);
                Files.delete(file);
                Files.write(file, truncates ? Arrays.copyOf(bytes, bytes.length / 8) : bytes);
                Files.setLastModifiedTime(file, current);
            }
            Command.assertHello(new Command(folder, hello).run());
        }

        List<Object> threads = List.of(hello.subList(0, hello.size() - 1), home.resolve("examples/MpjPi.java"));
        assertThat(new Command(folder, threads).mayBuild().run().succeeded()).contains("3.14159");
        assertThat(files.getFirst().resolveSibling("threads-mpijava.aot")).exists();
    }

    @Test
    void aNewMavenProjectRunsOnTheClassPathAndOnTheModulePath() throws Exception {
        makePackages();
        Path project = folder.resolve("app");
        Path sources = Files.createDirectories(project.resolve("src/main/java/app"));
        Files.writeString(
                sources.resolve("Hello.java"),
                "package app;\n" + Files.readString(clone.resolve("examples/Hello.java")));
        Files.writeString(sources.resolveSibling("module-info.java"), "module app { requires io.jbtl.mpi; }");
        Files.writeString(
                Files.createDirectories(project.resolve("src/test/java/app")).resolve("SumTest.java"), """
                package app;
                import io.jbtl.junit.MpiTest;
                import io.jbtl.mpi.Team;
                class SumTest {
                    @MpiTest(ranks = 4)
                    void threads(Team world) { org.junit.jupiter.api.Assertions.assertEquals(6, world.objects().allreduce(world.rank(), Integer::sum)); }
                    @MpiTest(ranks = 4, in = MpiTest.Place.PROCESSES)
                    void processes(Team world) { threads(world); }
                    @MpiTest(ranks = 4, in = MpiTest.Place.CONTAINERS)
                    void containers(Team world) { threads(world); }
                }
                """);
        try (InputStream pom = getClass().getResourceAsStream("user-pom.xml")) {
            Files.copy(pom, project.resolve("pom.xml"));
        }
        // A repository of its own keeps jbtl out of the user's, which serves everything else as a mirror.
        Path settings = Files.writeString(folder.resolve("settings.xml"), """
                <settings><mirrors><mirror>
                  <id>local</id><mirrorOf>*,!jbtl</mirrorOf><url>%s</url>
                </mirror></mirrors></settings>
                """.formatted(
                        Path.of(System.getProperty("localRepository")).toUri()));
        new Command(
                        project,
                        List.of("mvn", "-B", "-q", "-s", settings, "-Dmaven.repo.local=" + folder.resolve("m2")),
                        List.of("-Djbtl.repository=" + repository.toUri(), "-Djbtl.version=" + version),
                        List.of(
                                "compiler:compile",
                                "compiler:testCompile",
                                "surefire:test",
                                "dependency:copy-dependencies",
                                "-DincludeScope=runtime",
                                "-Dsurefire.useModulePath=false"))
                .env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1")
                .mayBuild()
                .run()
                .succeeded();

        assertThat(project.resolve("target/surefire-reports/app.SumTest.txt"))
                .content()
                .contains("Tests run: 3, Failures: 0, Errors: 0, Skipped: "
                        + (System.getenv("DOCKER_HOST") == null ? "" : "0"));

        // One job, of a rank of each kind. A native call that the flag does not cover would throw.
        Path job = Files.createDirectory(folder.resolve("job"));
        Command modular = rank(
                project,
                job,
                1,
                "--enable-native-access=io.jbtl.uct,io.jbtl.bootstrap",
                "-p",
                "target/classes:target/dependency",
                "-m",
                "app/app.Hello");
        try {
            Result plain = rank(
                            project,
                            job,
                            0,
                            "--enable-native-access=ALL-UNNAMED",
                            "-cp",
                            "target/classes:target/dependency/*",
                            "app.Hello")
                    .finish();
            Command.assertHello(
                    new Result(0, plain.succeeded() + modular.finish().succeeded(), ""));
        } finally {
            modular.kill();
        }
    }

    private static Command rank(Path project, Path job, int rank, Object... words) throws IOException {
        return new Command(project, Command.JAVA, "--illegal-native-access=deny", List.of(words))
                .env("JBTL_JOB_DIR", job)
                .env("JBTL_SIZE", 2)
                .env("JBTL_RANK", rank)
                .start();
    }

    /** Scripts and IDEs that were set up for MPJ Express, on a machine whose own Java is 8. */
    @Test
    void javaEightCompilesAgainstEachPackageAndStartsAJob() throws Exception {
        Path bin = Cluster.home("JBTL_TEST_JDK8_HOME").resolve("bin");
        makePackages();
        Path project = Files.createDirectory(folder.resolve("old"));
        new Command(project, "tar", "-xf", archive).run().succeeded();
        Path mpj = project.resolve("jbtl-" + version + "/mpj-home");
        Path jar = mpj.resolve("lib/mpj.jar");
        Files.writeString(project.resolve("Old.java"), """
                public class Old {
                    public static void main(String[] args) throws Exception {
                        mpi.MPI.Init(args);
                        System.out.println("one of " + mpi.MPI.COMM_WORLD.Size() + " " + mpi.MPI.ANY_SOURCE);
                        mpi.MPI.Finalize();
                    }
                }
                """);
        Files.writeString(
                project.resolve("Modern.java"),
                Files.readString(project.resolve("Old.java"))
                        .replace("Old", "Modern")
                        .replace("Size", "getSize"));
        Path modern = artifact("jbtl-openmpi", "-java8.jar");
        for (List<?> each : List.of(
                List.of(artifact("jbtl-mpijava", "-java8.jar"), "Old.java"),
                List.of(jar, "Old.java"),
                List.of(modern, "Modern.java"))) {
            assertThat(new Command(project, bin.resolve("javac"), "-cp", each).run())
                    .isEqualTo(new Result(0, "", ""));
        }
        assertThat(new Command(project, bin.resolve("java"), "-cp", jar + ":.", "Old")
                        .run()
                        .failed(1))
                .contains("needs Java 25", "jbtl run");
        assertThat(new Command(project, Command.JAVA, "-cp", jar + ":.", "Old")
                        .run()
                        .succeeded())
                .startsWith("one of 1");
        for (List<?> line : List.of(
                List.of(
                        bin.resolve("java"),
                        "-jar",
                        mpj.resolve("lib/starter.jar"),
                        "-np",
                        2,
                        "-Dfile.encoding=UTF-8",
                        "-classpath",
                        jar + ":.",
                        "Old"),
                List.of(mpj.resolve("bin/fmpjrun"), "-np", 2, "-class", "Old"),
                List.of(mpj.resolveSibling("bin/jbtl"), "run", "-n", 2, "-cp", modern + ":.", "Modern"))) {
            assertThat(new Command(project, line)
                            .env("JBTL_NO_CDS", 1)
                            .run()
                            .succeeded()
                            .lines())
                    .hasSize(2)
                    .allMatch(out -> out.startsWith("one of 2"));
        }
    }
}
