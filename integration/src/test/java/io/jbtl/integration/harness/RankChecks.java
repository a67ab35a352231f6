package io.jbtl.integration.harness;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.function.Executable;

/** Named checks that one rank makes and JUnit reports. Unlike in a {@link CaseMatrix}, a failed one ends nothing. */
public final class RankChecks {
    private static final String PASSED = "passed: ";

    private RankChecks() {}

    /** Makes a check, in a rank. */
    @SuppressWarnings("CatchAndPrintStackTrace") // The test reads it from there.
    public static void check(String name, Executable check) {
        try {
            check.execute();
            System.out.println(PASSED + name);
        } catch (Throwable e) {
            new AssertionError("failed: " + name, e).printStackTrace();
        }
    }

    /** A test for each name on each version of UCX, from one launch for each version. */
    public static Stream<DynamicTest> tests(List<String> names, Function<UcxVersion, JobLaunch> launch) {
        Map<UcxVersion, JobResult> results = new HashMap<>();
        return Stream.of(UcxVersion.values())
                .flatMap(ucx -> names.stream()
                        .map(name -> dynamicTest(name + ", " + ucx + " UCX", () -> {
                            boolean first = !results.containsKey(ucx);
                            JobResult result = results.computeIfAbsent(ucx, _ -> run(launch.apply(ucx)));
                            if (!result.lines().contains(PASSED + name)) {
                                throw new AssertionError(name + ", " + ucx + " UCX: " + why(name, result, first));
                            }
                        })));
    }

    private static JobResult run(JobLaunch launch) {
        try {
            return launch.run();
        } catch (AssertionError crashedOrHung) {
            return new JobResult(-1, "", crashedOrHung.getMessage());
        }
    }

    private static String why(String name, JobResult result, boolean first) {
        int at = result.err().indexOf("failed: " + name + "\n");
        if (at < 0) {
            return "it never ran. " + (first || result.status() != -1 ? result.err() : "See the first test.");
        }
        int next = result.err().indexOf("\njava.lang.AssertionError: failed: ", at);
        return result.err().substring(at, next < 0 ? result.err().length() : next);
    }
}
