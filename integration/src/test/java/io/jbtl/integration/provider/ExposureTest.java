package io.jbtl.integration.provider;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.RankChecks;
import io.jbtl.integration.harness.RankSupport;
import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** Where a job on one machine listens. It runs in a network namespace of its own, which has a card that it must leave alone. */
@Tag("slow")
public class ExposureTest {
    private static final String NETWORK = "ip link set lo up && ip link add card type veth peer name other"
            + " && ip address add 10.9.8.7/24 dev card && ip link set card up && ip link set other up"
            + " && ip route add default dev card && mount -t sysfs sysfs /sys && exec \"$@\"";

    // As /proc/net/tcp writes them.
    private static final String LOOPBACK = "0100007F";
    private static final String CARD = "0708090A";

    private record Case(String name, Map<String, String> params, Set<String> addresses) {}

    private static final List<Case> CASES = List.of(
            new Case("by default nothing listens", Map.of(), Set.of()),
            new Case("over posix without rings nothing listens", ForcedTransport.POSIX.params(), Set.of()),
            new Case("over sysv nothing listens", ForcedTransport.SYSV_RINGS.params(), Set.of()),
            new Case("nor on nio", Map.of("btl", "nio"), Set.of()),
            new Case("nio's tcp listens on loopback only", ForcedTransport.NIO_TCP.params(), Set.of(LOOPBACK)),
            new Case("tcp listens on loopback only", ForcedTransport.TCP.params(), Set.of(LOOPBACK)),
            new Case("so does tcp wired by tcp", ForcedTransport.TCP_WIRED_BY_TCP.params(), Set.of(LOOPBACK)),
            new Case("so does tcp wired by posix", ForcedTransport.TCP_WIRED_BY_POSIX.params(), Set.of(LOOPBACK)),
            new Case(
                    "tcp listens on a card that is named",
                    Map.of("btl_uct_memory_domains", "tcp", "btl_uct_tcp_devices", "card"),
                    Set.of(CARD)));

    @TestFactory
    Stream<DynamicTest> listeners() throws Exception {
        assumeTrue(inNamespace("true").start().waitFor() == 0, "this user cannot make a network namespace with a veth");
        return RankChecks.tests(
                CASES.stream().map(Case::name).toList(),
                ucx -> JobLaunch.of(1, ExposureTest.class).ucx(ucx));
    }

    private static ProcessBuilder inNamespace(String... command) {
        List<String> words = new ArrayList<>(List.of("unshare", "-rnm", "sh", "-c", NETWORK, "sh"));
        words.addAll(List.of(command));
        return new ProcessBuilder(words);
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            String java = System.getProperty("java.home") + "/bin/java";
            String quick = "-XX:TieredStopAtLevel=1";
            String path = System.getProperty("java.class.path");
            String self = ExposureTest.class.getName();
            var job = inNamespace(java, quick, "-cp", path, "io.jbtl.cli.Main", "run", "-n2", "-J" + quick, self, "in");
            System.exit(job.inheritIO().start().waitFor());
        }
        for (Case each : CASES) {
            Set<String> found = listenersOfAJob(each.params());
            if (RankSupport.rank() == 0) {
                RankChecks.check(each.name(), () -> assertThat(found).isEqualTo(each.addresses()));
            }
        }
    }

    /** Returns the addresses that anything in the namespace listens on, once the ranks have used two levels. */
    private static Set<String> listenersOfAJob(Map<String, String> values) throws IOException {
        Params.Builder params = Params.builder().isolated().set("btl", "uct");
        values.forEach(params::set);
        try (Btl btl = Btl.builder().params(params.build()).open()) {
            Context context = btl.context(0);
            int[] arrived = {0};
            context.onReceive(0, _ -> arrived[0]++);
            context.endpoint(1 - btl.rank()).send(0, 0, new byte[0], 0, 0);
            context.endpoint(1 - btl.rank(), 3).send(0, 0, new byte[0], 0, 0);
            RankSupport.await(context, "the peer's messages", () -> arrived[0] == 2);
            Set<String> addresses = new TreeSet<>();
            for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
                for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
                    String[] fields = line.strip().split("[\\s:]+", -1);
                    if (fields[5].equals("0A")) {
                        addresses.add(fields[1]);
                    }
                }
            }
            RankSupport.barrier(context);
            return addresses;
        }
    }
}
