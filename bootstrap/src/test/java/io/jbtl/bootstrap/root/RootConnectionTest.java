package io.jbtl.bootstrap.root;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Ranks that meet over loopback, each on a thread. */
class RootConnectionTest {
    private static final String SECRET = "the secret of this job";
    private static final Duration LONG = Duration.ofSeconds(30);
    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final BlockingQueue<Integer> halts = new LinkedBlockingQueue<>();
    private int port;

    @BeforeEach
    void findAPort() throws IOException {
        try (var free = new ServerSocket(0, 1, LOOPBACK)) {
            port = free.getLocalPort();
        }
    }

    @AfterEach
    void endThreads() {
        threads.shutdownNow();
    }

    private Future<RootConnection> join(int rank, int size, String secret, int at, Duration timeout) {
        return threads.submit(
                () -> new RootConnection(new RootSettings("127.0.0.1", at, secret, rank, size), timeout, halts::add));
    }

    private Future<RootConnection> join(int rank, int size) {
        return join(rank, size, SECRET, port, LONG);
    }

    private static void assertFails(Future<?> step, String message) {
        assertThatThrownBy(() -> step.get(40, SECONDS)).hasMessageContaining(message);
    }

    @Test
    void strangersAndOtherJobsDoNotDisturbTheMeeting() throws Exception {
        Future<RootConnection> early = join(2, 3);
        Future<RootConnection> zero = join(0, 3);
        assertFails(join(1, 3, "the secret of another job", port, LONG), "another JBTL_SECRET");
        assertFails(join(1, 4), "the same JBTL_SIZE");
        List<Socket> strangers = new ArrayList<>();
        for (int i = 0; i < 400; i++) {
            strangers.add(new Socket(LOOPBACK, port));
            strangers
                    .getLast()
                    .getOutputStream()
                    .write(List.of("", "", "jbtl-ro", "GET / HTTP/1.1", "jbtl-root-1" + "~".repeat(99))
                            .get(i % 5)
                            .getBytes(UTF_8));
        }
        List<RootConnection> ranks = List.of(join(1, 3).get(), zero.get(), early.get());
        for (Socket stranger : strangers) {
            stranger.close();
        }
        assertFails(join(1, 3), "two processes claim rank 1");
        List<Callable<byte[]>> exchanges = new ArrayList<>();
        ranks.forEach(rank -> exchanges.add(
                () -> rank.exchange(0, new byte[rank.rank()], LONG).apply(2)));
        for (Future<byte[]> ofRankTwo : threads.invokeAll(exchanges)) {
            assertThat(ofRankTwo.get()).hasSize(2);
        }
        assertThat(ranks)
                .extracting(RootConnection::jobId)
                .containsOnly(zero.get().jobId());
        assertThat(early.get().nodes()).containsOnly(0);
        early.get().abort(7, "");
        for (int i = 0; i < 3; i++) {
            assertThat(halts.poll(20, SECONDS)).isEqualTo(7);
        }
    }

    @Test
    void twoClaimsToOneRankFailTheJob() {
        for (Future<RootConnection> rank : List.of(join(1, 3), join(1, 3), join(0, 3))) {
            assertFails(rank, "two processes claim rank 1");
        }
        assertFails(join(0, 3), "claim rank 0");
    }

    @Test
    void aMissingRankIsNamed() {
        assertFails(join(1, 2, SECRET, port, Duration.ofMillis(200)), "rank 0 has not answered");
        assertFails(join(0, 3, SECRET, port, Duration.ofSeconds(5)), "rank 1 and 1 more published no addresses");
    }

    @Test
    void aRankThatHasLeftIsNamed() throws Exception {
        Future<RootConnection> zero = join(0, 2);
        join(1, 2).get().finish();
        assertFails(threads.submit(() -> zero.get().exchange(0, new byte[0], LONG)), "rank 1 left the job");
    }

    @Test
    void anotherProgramAtTheAddressIsNamed() throws IOException {
        try (var other = new ServerSocket(port, 1, LOOPBACK)) {
            Future<RootConnection> one = join(1, 2);
            try (Socket socket = other.accept()) {
                socket.getOutputStream().write("SSH-2.0\r\n".getBytes(UTF_8));
                assertFails(one, "is not rank 0");
            }
        }
    }

    @Test
    void theWireShowsNeitherTheSecretNorWhatIsExchanged() throws Exception {
        var seen = new ByteArrayOutputStream();
        Future<RootConnection> zero = join(0, 2);
        assertFails(join(1, 3), "JBTL_SIZE");
        try (var relay = new ServerSocket(0, 1, LOOPBACK)) {
            Future<RootConnection> one = join(1, 2, SECRET, relay.getLocalPort(), LONG);
            try (Socket near = relay.accept();
                    var far = new Socket(LOOPBACK, port)) {
                for (List<Socket> way : List.of(List.of(near, far), List.of(far, near))) {
                    var _ = threads.submit(() -> {
                        for (int next; (next = way.getFirst().getInputStream().read()) >= 0; ) {
                            if (way.getFirst().equals(near)) {
                                seen.write(next);
                            }
                            way.getLast().getOutputStream().write(next);
                        }
                        return null;
                    });
                }
                byte[] entry = "the key of a region".getBytes(ISO_8859_1);
                var _ = threads.submit(() -> one.get().exchange(0, entry, LONG));
                assertThat(zero.get().exchange(0, new byte[0], LONG).apply(1)).isEqualTo(entry);
                assertThat(seen.toString(ISO_8859_1)).startsWith("jbtl-root-1").doesNotContain("secret", "region");
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a       | 0123456789abcdef | 0 | 2    | HOST:PORT
            a:70000 | 0123456789abcdef | 0 | 2    | HOST:PORT
            a:1     | ''               | 0 | 2    | JBTL_SECRET
            a:1     | short            | 0 | 2    | JBTL_SECRET
            [::1]:1 | 0123456789abcdef | 2 | 2    | JBTL_RANK
            a:1     | 0123456789abcdef | x | 2    | JBTL_RANK
            a:1     | 0123456789abcdef | 0 | 5000 | JBTL_SIZE
            """)
    void aBadVariableIsNamed(String root, String secret, String rank, String size, String message) {
        assertThatThrownBy(() -> RootSettings.of(
                        Map.of("JBTL_ROOT", root, "JBTL_SECRET", secret, "JBTL_RANK", rank, "JBTL_SIZE", size)))
                .hasMessageContaining(message);
    }
}
