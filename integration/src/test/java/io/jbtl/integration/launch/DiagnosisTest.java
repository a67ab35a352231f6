package io.jbtl.integration.launch;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.jr.ob.JSON;
import com.sun.jdi.Bootstrap;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import io.jbtl.integration.harness.Checkout;
import io.jbtl.integration.harness.JobLaunch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a stuck, wrong or slow job says about itself. */
@Tag("slow")
class DiagnosisTest {
    private static final Path SOURCE =
            Checkout.ROOT.resolve("integration/src/test/java/io/jbtl/integration/launch/FaultyProgram.java");

    @TempDir
    Path folder;

    private Command job(int ranks, String name, Object... options) throws IOException {
        return new Command(
                folder,
                JobLaunch.AHEAD_OF_OTHER_TESTS,
                Command.jbtl(),
                "run",
                "-n",
                ranks,
                "-XX:TieredStopAtLevel=1",
                List.of(options),
                "--api",
                "mpijava",
                "-cp",
                Command.TEST_CLASSES,
                FaultyProgram.class.getName(),
                name);
    }

    /** Shortens each place in the program to the comment that ends its line. */
    static String withLineNames(String report) throws IOException {
        List<String> source = Files.readAllLines(SOURCE);
        return Pattern.compile("[\\w.$]+\\(FaultyProgram.java:(\\d+)\\)")
                .matcher(report)
                .replaceAll(place ->
                        "<" + source.get(Integer.parseInt(place.group(1)) - 1).replaceAll(".*// ", "") + ">");
    }

    @Test
    void sigquitSaysWhatEachRankWaitsForAndTheJobGoesOn() throws Exception {
        String state = """
                jbtl: the job's state:
                  rank 0: in Recv at <stuck receive>
                    waits for a receive from rank 1 with tag 5
                    has 1 unmatched message from rank 1 with tag 6, 8 bytes
                  rank 1: outside MPI, at <asleep>
                  ranks 2-3: in Barrier at <stuck barrier>
                """;
        Command job = job(4, "wrongTag").start();
        try {
            Command.await("the ranks have started", () -> job.linesSoFar().size() >= 4);
            for (int asked = 0;
                    asked < 30 && withLineNames(job.errorsSoFar()).split(Pattern.quote(state), -1).length < 3;
                    asked++) {
                Thread.sleep(1000);
                new Command(folder, "bash", "-c", "kill -QUIT $0", job.pid())
                        .run()
                        .succeeded();
            }
            assertThat(withLineNames(job.errorsSoFar())).containsSubsequence(state, state);
        } finally {
            job.kill();
        }
    }

    @Test
    void aTimeoutReportsAndEndsTheJob() throws Exception {
        assertThat(withLineNames(job(2, "wrongTag", "--timeout", "10").run().failed(124)))
                .startsWith("jbtl: the job has reached its --timeout.\n  rank 0: in Recv at <stuck receive>\n")
                .endsWith("rank 1: outside MPI, at <asleep>\n");
    }

    @Test
    void aTimeoutServesASingleRankToo() throws Exception {
        var rank = new Command(
                folder,
                Command.jbtl(),
                "rank",
                "--timeout",
                "8s",
                "--api",
                "mpijava",
                "-cp",
                Command.TEST_CLASSES,
                FaultyProgram.class.getName(),
                "waitsForItself");
        assertThat(withLineNames(rank.run().failed(124)))
                .contains("rank 0: in Recv at <itself>", "a receive from rank 0 with any tag");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            4 | receiveCycle     | a deadlock: 0 -> 1 -> 2 -> 0; rank 2 is in Recv at <cycle>, and waits for a receive from rank 0 with tag 7
            2 | eagerSends       | a deadlock: 0 -> 1 -> 0; rank 1 is in Send at <eager>, and waits for a send of 4 bytes to rank 0 with tag 7
            1 | eagerSends       | a deadlock: 0 -> 0
            2 | missingSend      | a deadlock: 0 -> 1 -> 0; rank 0 is in Finalize at <finalize>; rank 1 is in Waitany at <missing>
            2 | otherKind        | disagree in kind; rank 0 calls Bcast at <bcast>; rank 1 calls Allreduce at <allreduce>
            2 | otherRoot        | disagree in root; <root>: broadcast, 4 bytes, int, root 0; root 1
            2 | otherOperation   | disagree in operation; <operation>: allreduce, 4 bytes, int, SUM; MAX
            2 | otherType        | disagree in type; <type>: broadcast, 8 bytes, int; float
            2 | otherMessageType | rank 0 sends int with tag 7 in Send at <ints>; rank 1 receives double in Recv at <doubles>
            2 | changedBuffer    | a send buffer that changed; in Isend at <changed>; rank 1 received it in Recv at <unchanged>; Wait at <wait>
            2 | leftRequest      | 1 request left; in Isend at <left>; rank 1 received it in Recv at <taken>; Finalize at <finalize>
            """)
    void aCheckNamesTheFaultAndItsLines(int ranks, String name, String expected) throws Exception {
        assertThat(withLineNames(job(ranks, name, "--check").run().failed(1)))
                .containsOnlyOnce("--check found")
                .containsSubsequence(expected.split("; ", -1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"posix", "tcp"})
    void aCheckIsSilentOnACorrectProgram(String domain) throws Exception {
        assertThat(job(
                                3,
                                "correct",
                                "--check",
                                "--mca",
                                "btl_uct_memory_domains",
                                domain,
                                "--mca",
                                "btl_uct_tcp_devices",
                                "lo")
                        .run())
                .isEqualTo(new Command.Result(0, "", ""));
    }

    @Test
    void aProfileShowsWhoWaitsAndWhere() throws Exception {
        String report =
                withLineNames(job(2, "unbalanced", "--profile").run().failed(0)).replaceAll(" +", " ");
        assertThat(report)
                .containsPattern("share\\n 0 \\d+ \\d+ \\d+%\\n 1 \\d+ \\d+ \\d+%\\n")
                .containsPattern("call\\n \\d+ \\d+% Recv at <waiting>\\n")
                .contains("\n 20 0 2000 64 to 127\n")
                .containsPattern("waits for ms\\n 1 0 \\d+\\n");
    }

    @SuppressWarnings("unchecked") // The format has this shape, or the test fails.
    private List<Map<String, Object>> traceOf(String name) throws Exception {
        assertThat(job(2, name, "--trace", "job.json").run().failed(0)).contains("wrote the trace");
        return (List<Map<String, Object>>)
                JSON.std.mapFrom(folder.resolve("job.json").toFile()).get("traceEvents");
    }

    private static double number(Map<String, Object> event, String name) {
        return ((Number) event.get(name)).doubleValue();
    }

    @Test
    void aTraceHasAnArrowFromEachSendToItsReceive() throws Exception {
        List<Map<String, Object>> events = traceOf("unbalanced");
        assertThat(events)
                .anyMatch(event -> Map.of("name", FaultyProgram.THREAD_NAME).equals(event.get("args")));
        var arrows = events.stream()
                .filter(event -> event.get("name").equals("100 bytes, tag 9"))
                .collect(Collectors.groupingBy(event -> event.get("id")));
        assertThat(arrows.values()).hasSize(20).allSatisfy(ends -> {
            assertThat(ends)
                    .extracting(end -> end.get("ph") + " " + enclosingCall(events, end))
                    .containsExactly("s Send", "f Recv");
            assertThat(number(ends.getFirst(), "ts")).isLessThanOrEqualTo(number(ends.getLast(), "ts"));
        });
    }

    private static Object enclosingCall(List<Map<String, Object>> events, Map<String, Object> end) {
        return events.stream()
                .filter(call -> call.get("ph").equals("X")
                        && call.get("pid").equals(end.get("pid"))
                        && call.get("tid").equals(end.get("tid")))
                .filter(call -> number(call, "ts") <= number(end, "ts")
                        && number(end, "ts") <= number(call, "ts") + number(call, "dur"))
                .findFirst()
                .orElseThrow()
                .get("name");
    }

    @Test
    void aTraceIsBounded() throws Exception {
        assertThat(traceOf("manyMessages")).hasSizeBetween(150_000, 200_010);
    }

    @Test
    void aRankWaitsForItsDebuggerOnLoopback() throws Exception {
        Command job = job(2, "unbalanced", "--debug", 1)
                .env("JBTL_MCA_btl_base_open_timeout", "1ms")
                .start();
        try {
            Command.await("the rank listens", () -> !job.linesSoFar().isEmpty());
            Matcher address = Pattern.compile("rank 1 waits for a debugger on 127.0.0.1:(\\d+)")
                    .matcher(job.errorsSoFar());
            assertThat(address.find()).isTrue();
            Thread.sleep(3000); // Rank 0 would have given up by now.
            AttachingConnector connector = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                    .filter(each -> each.name().endsWith("SocketAttach"))
                    .findFirst()
                    .orElseThrow();
            var arguments = connector.defaultArguments();
            arguments.get("hostname").setValue("127.0.0.1");
            arguments.get("port").setValue(address.group(1));
            VirtualMachine rank = connector.attach(arguments);
            // Leaving before the first event has come could leave the rank suspended.
            rank.eventQueue().remove(30_000).resume();
            rank.dispose();
            job.finish().succeeded();
        } finally {
            job.kill();
        }
    }

    @Test
    void jpsAndJcmdFindTheRanks() throws Exception {
        Command job = job(2, "wrongTag").start();
        try {
            Command.await("the ranks have started", () -> job.linesSoFar().size() == 2);
            String listed = new Command(folder, Command.JAVA.resolveSibling("jps"), "-m")
                    .run()
                    .succeeded();
            assertThat(ProcessHandle.of(job.pid()).orElseThrow().children())
                    .hasSize(2)
                    .allSatisfy(rank -> {
                        assertThat(listed).contains(rank.pid() + " RankMain " + FaultyProgram.class.getName());
                        assertThat(new Command(folder, Command.JAVA.resolveSibling("jcmd"), rank.pid(), "Thread.print")
                                        .run()
                                        .succeeded())
                                .contains("FaultyProgram.wrongTag");
                    });
        } finally {
            job.kill();
        }
    }

    @Test
    void aWarningIsOneLineForTheWholeJob() throws Exception {
        assertThat(job(3, "warns").run().failed(0).lines())
                .filteredOn(line -> line.startsWith("jbtl"))
                .singleElement()
                .asString()
                .matches("jbtl: warning: rank \\d: it is slow\\. Mend it");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --debug 2             | from 0 to 1
            --timeout soon        | such as 4s
            --timeout -1          | such as 4s
            --trace absent/t.json | there is no folder
            --trace App.java      | the file to write
            --trace .             | names the folder
            --chekc               | The nearest is --check
            """)
    void aBadOptionStartsNoRank(String options, String message) throws Exception {
        Command.Result result =
                job(2, "wrongTag", List.of(options.split(" ", -1))).run();
        assertThat(result.failed(2)).contains(message);
        assertThat(result.out()).isEmpty();
    }
}
