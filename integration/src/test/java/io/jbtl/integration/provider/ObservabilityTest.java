package io.jbtl.integration.provider;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.integration.harness.ForcedTransport;
import io.jbtl.integration.harness.JobLaunch;
import io.jbtl.integration.harness.RankChecks;
import io.jbtl.params.Params;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.PeerException;
import io.jbtl.spi.provider.Component;
import io.jbtl.spi.provider.Job;
import io.jbtl.spi.provider.Modex;
import io.jbtl.spi.provider.Provider;
import io.jbtl.tck.LocalJob;
import io.jbtl.tck.Ranks;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.logging.Logger;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.function.Executable;

/** What counters, the flight recorder, the log and errors tell of two ranks on real UCX. */
@Tag("slow")
public class ObservabilityTest {
    private static final byte[] BYTES = new byte[100];

    private static Map<String, Executable> checks() {
        Map<String, Executable> checks = new LinkedHashMap<>();
        for (ForcedTransport transport : List.of(ForcedTransport.POSIX_RINGS, ForcedTransport.TCP_WIRED_BY_TCP)) {
            checks.put("counters over " + transport, () -> counters(transport));
            checks.put("a timeout prints the endpoint's state over " + transport, () -> timeout(transport));
            checks.put("another job's wire-up is refused over " + transport, () -> refused(transport, false));
            checks.put("wire-up with a bad index is refused over " + transport, () -> refused(transport, true));
        }
        checks.put("events and log", ObservabilityTest::eventsAndLog);
        return checks;
    }

    @TestFactory
    Stream<DynamicTest> tests() {
        return RankChecks.tests(
                List.copyOf(checks().keySet()),
                ucx -> JobLaunch.of(1, ObservabilityTest.class).ucx(ucx));
    }

    public static void main(String[] args) {
        checks().forEach(RankChecks::check);
    }

    private static void stepUntil(Ranks ranks, BooleanSupplier done) {
        for (long start = System.nanoTime(); !done.getAsBoolean(); LockSupport.parkNanos(100_000)) {
            assertThat(System.nanoTime() - start).as("the wait").isLessThan(TimeUnit.SECONDS.toNanos(15));
            ranks.get(0).context(0).progress();
            ranks.get(1).context(0).progress();
        }
    }

    /** Sends from rank 0 to rank 1 until all have arrived, and returns how often a send was refused. */
    private static long carry(Ranks ranks, int count) {
        long[] sentArrivedRefused = new long[3];
        ranks.get(1).context(0).onReceive(0, _ -> sentArrivedRefused[1]++);
        Endpoint endpoint = ranks.get(0).context(0).endpoint(1);
        stepUntil(ranks, () -> {
            if (sentArrivedRefused[0] < count) {
                sentArrivedRefused[
                        endpoint.trySend(0, 0, BYTES, 0, BYTES.length).shouldRetry() ? 2 : 0]++;
            }
            return sentArrivedRefused[1] == count;
        });
        return sentArrivedRefused[2];
    }

    private static void counters(ForcedTransport transport) {
        try (Ranks ranks = new UctProviderFactory(transport).job(2).open()) {
            long refusals = carry(ranks, 50);
            Context receiver = ranks.get(1).context(0);
            ranks.get(0).context(0).endpoint(1).send(9, 0, BYTES, 0, 1);
            assertThatThrownBy(() -> stepUntil(ranks, () -> false)).isInstanceOf(BtlException.class);
            assertThat(ranks.get(0).counters().get(transport.domain()))
                    .containsEntry("messages_sent", 51L)
                    .containsEntry("bytes_sent", 5001L)
                    .containsEntry("messages_received", 0L)
                    .containsEntry("retries", refusals)
                    .containsEntry("wireups", 1L)
                    .containsEntry("wireup_refused", 0L);
            assertThat(ranks.get(1).counters().get(transport.domain()))
                    .containsEntry("messages_received", 51L)
                    .containsEntry("bytes_received", 5001L)
                    .containsEntry("handler_errors", 1L)
                    .containsEntry("wireups", 1L)
                    .containsEntry("rings_opened", transport.hasRings() ? 1L : 0L);
            assertThat(ranks.get(0).counters().get("self")).containsEntry("messages_sent", 0L);
            assertThat(receiver.endpoint(0).toString()).contains("rank 0", transport.domain(), "READY");
        }
    }

    private static void eventsAndLog() throws Exception {
        List<String> log = new CopyOnWriteArrayList<>();
        Logger logger = Logger.getLogger("io.jbtl");
        logger.setFilter(record -> !log.add(record.getMessage()));
        Path file = Path.of("events.jfr");
        LocalJob job = new UctProviderFactory(ForcedTransport.POSIX).job(2).set("btl_base_verbose", 20);
        try (Recording recording = new Recording()) {
            recording.start();
            try (Ranks ranks = job.open()) {
                carry(ranks, 1);
                ranks.get(0).context(0).onPeerFailure(_ -> {});
                ranks.get(1).context(0).onPeerFailure(_ -> {});
                ranks.get(0).context(0).declareFailed(1, "it is late");
            }
            recording.dump(file);
        } finally {
            logger.setFilter(null);
        }
        assertThat(RecordingFile.readAllEvents(file))
                .filteredOn(event -> event.getEventType().getName().startsWith("io.jbtl."))
                .map(event -> event.getEventType().getName() + " " + event.getInt("rank") + "-" + event.getInt("peer"))
                .contains("io.jbtl.WireUp 0-1", "io.jbtl.WireUp 1-0", "io.jbtl.PeerFailure 0-1")
                .doesNotHaveDuplicates();
        assertThat(log)
                .allMatch(line -> line.matches("(?s)rank [01]: .*"))
                .anyMatch(line -> line.startsWith("rank 1: connected to rank 0 over posix"))
                .contains("rank 0: rank 1 failed: it is late");
    }

    /** Rank 0 waits for a peer that never answers, since it refuses every message of rank 0. */
    private static PeerException waitInVain(Ranks ranks) {
        List<PeerException> failures = new ArrayList<>();
        ranks.get(0).context(0).onPeerFailure(failures::add);
        Endpoint endpoint = ranks.get(0).context(0).endpoint(1);
        stepUntil(ranks, () -> !failures.isEmpty());
        assertThat(endpoint.state()).isEqualTo(Endpoint.State.FAILED);
        return failures.getFirst();
    }

    private static void timeout(ForcedTransport transport) {
        try (Ranks ranks = withStranger(transport, false)
                .set("btl_uct_peer_timeout", "200ms")
                .open()) {
            assertThat(waitInVain(ranks))
                    .hasMessageContainingAll(
                            "rank 1", "btl_uct_peer_timeout", transport.domain(), "endpoint to", "never connected");
            assertThat(ranks.get(0).counters().get(transport.domain())).containsEntry("peer_failures", 1L);
        }
    }

    private static void refused(ForcedTransport transport, boolean badIndex) {
        try (Ranks ranks = withStranger(transport, badIndex).open()) {
            Endpoint endpoint = ranks.get(0).context(0).endpoint(1);
            stepUntil(
                    ranks, () -> ranks.get(1).counters().get(transport.domain()).get("wireup_refused") >= 3);
            assertThat(endpoint.state()).isEqualTo(Endpoint.State.CONNECTING);
            assertThat(ranks.get(1).counters().get(transport.domain())).containsEntry("wireups", 0L);
        }
    }

    /** Rank 0 has rank 1's real address, but a wrong token as another job would, or a rank that the job lacks. */
    private static LocalJob withStranger(ForcedTransport transport, boolean badIndex) {
        Component uct = ServiceLoader.load(Component.class).stream()
                .map(ServiceLoader.Provider::get)
                .filter(component -> component.name().equals("uct"))
                .findFirst()
                .orElseThrow();
        // Ranks of one JVM that have the same parameters share a service thread, and a stranger has its own.
        return new UctProviderFactory(transport)
                .job(2)
                .set(0, "btl_base_verbose", 0)
                .component(new Swapped("uct", (params, job) -> {
                    if (job.rank() == 1) {
                        return uct.discover(params, job);
                    }
                    return badIndex
                            ? uct.discover(params, new Job(job.id(), 2, 3, 2, true, 0))
                            : withWrongTokens(uct.discover(params, job));
                }));
    }

    private record Swapped(String name, BiFunction<Params, Job, Provider> discovery) implements Component {
        @Override
        public Provider discover(Params params, Job job) {
            return discovery.apply(params, job);
        }
    }

    private static Provider withWrongTokens(Provider provider) {
        Class<?>[] types = {Provider.class};
        return (Provider) Proxy.newProxyInstance(types[0].getClassLoader(), types, (_, method, given) -> {
            if (given != null && given[0] instanceof Modex addresses) {
                given[0] = (Modex) rank -> {
                    byte[] address = addresses.get(rank).clone();
                    address[Integer.BYTES] ^= 1; // The token follows the version.
                    var checksum = new CRC32();
                    checksum.update(address, 0, address.length - Integer.BYTES);
                    ByteBuffer.wrap(address).putInt(address.length - Integer.BYTES, (int) checksum.getValue());
                    return address;
                };
            }
            return method.invoke(provider, given);
        });
    }
}
