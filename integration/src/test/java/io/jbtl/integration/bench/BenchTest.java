package io.jbtl.integration.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.jr.ob.JSON;
import io.jbtl.cli.RootCommand;
import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.JobResult;
import io.jbtl.integration.harness.UcxVersion;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code jbtl bench} promises to the programs that read it. No figure is judged. */
class BenchTest {
    @Test
    void latencyReportsTheRouteThatWasChosen() throws IOException {
        Map<String, Object> result = json(bench("latency --size 8"));

        assertThat(result)
                .containsEntry("test", "latency")
                .containsEntry("size", 8)
                .containsEntry("domain", "posix")
                .containsEntry("transport", "posix")
                .containsEntry("connection_domain", null)
                .containsEntry("unit", "us");
        assertThat(Stream.of("min", "median", "max").map(name -> number(result, name)))
                .isSorted()
                .allMatch(x -> x > 0);
        assertThat(Stream.of("p50", "p90", "p99", "p99.9").map(name -> number(result, name)))
                .isSorted();
    }

    @Tag("slow")
    @Test
    void bandwidthSplitsALargeMessageAndNamesTheConnectionDomain() throws IOException {
        JobLaunch launch = bench("bandwidth --size 1m").over(ForcedTransport.TCP_WIRED_BY_POSIX);

        assertThat(json(launch.mca("btl_uct_max_send_size", 50_000).ucx(UcxVersion.RECENT)))
                .containsEntry("size", 1 << 20)
                .containsEntry("domain", "tcp")
                .containsEntry("connection_domain", "posix")
                .containsEntry("unit", "bytes/s")
                .containsEntry("fragments", 21);
    }

    @Tag("slow")
    @Test
    void selfRunsOnOneRank() throws IOException {
        assertThat(json(bench("rate --size 8").mca("btl_uct_memory_domains", "self")))
                .containsEntry("ranks", 1)
                .containsEntry("domain", "self")
                .containsEntry("unit", "messages/s");
    }

    @Tag("slow")
    @Test
    void aTableOfRatesEndsAtTheLimit() {
        JobResult result = bench("rate").mca("btl_uct_max_send_size", 100).run().assertSuccess();

        assertThat(result.out()).contains("rate at level btl over posix", "median");
        assertThat(result.lines()).filteredOn(line -> line.matches(" +\\d+ .*")).hasSize(2);
        assertThat(result.err()).contains("256 bytes exceed the max_send_size of posix, 100");
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource({
        "put --size 8, posix, us",
        "get --size 64k, sysv, us",
        "atomic --size 8, tcp, us",
        "rate --size 8 --virtual-threads 50, tcp, messages/s",
        "priority --size 8, posix, us",
        "latency --size 8 --level mpi, posix, us",
        "strided --size 1024 --level mpijava, posix, us",
        "bcast --size 8, posix, us",
        "incast --size 8 -n 3, posix, us",
        "team-create --size 0, posix, us",
        "allreduce --size 8, posix, us"
    })
    void theOtherTestsRun(String arguments, String domain, String unit) throws IOException {
        assertThat(json(bench(arguments).mca("btl_uct_memory_domains", domain)))
                .containsEntry("domain", domain)
                .containsEntry("unit", unit);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "speed | no test 'speed'. Choose from latency",
                "latency --size eight | --size 'eight'",
                "latency --size 1g | --size '1g'",
                "latency --level ucp | no level 'ucp'",
                "latency -n 3 | two ranks",
                "latency -n 0 | number of ranks",
                "latency --time NaN | --time",
                "latency --virtual-threads 4 | does not take --virtual-threads",
                "latency --mca btl_uct_eager_limit lots | btl_uct_eager_limit",
            })
    void aBadCommandLineStartsNoRank(String arguments, String words) {
        StringWriter err = new StringWriter();

        int status = RootCommand.create().setErr(new PrintWriter(err, true)).execute(("bench " + arguments).split(" "));

        assertThat(status).isEqualTo(2);
        assertThat(err.toString()).contains(words);
    }

    private static JobLaunch bench(String arguments) {
        return JobLaunch.jbtl(("bench " + arguments + " --warm-up 0 --time 0.15 -J-XX:TieredStopAtLevel=1").split(" "));
    }

    private static Map<String, Object> json(JobLaunch launch) throws IOException {
        JobResult result = launch.options("--json").run().assertSuccess();
        assertThat(result.lines()).hasSize(1);
        assertThat(result.err()).contains("measuring");
        Map<String, Object> object = JSON.std.mapFrom(result.out());
        assertThat(number(object, "median")).isPositive();
        return object;
    }

    private static double number(Map<String, Object> object, String name) {
        return ((Number) object.get(name)).doubleValue();
    }
}
