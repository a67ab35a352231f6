package io.jbtl.bootstrap.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.spi.BtlException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A launcher of one rank that can be made to misbehave. The real ones are tested in the module integration. */
class PmiConnectionTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** Only for a wait that is meant to run out. */
    private static final Duration SHORT = Duration.ofMillis(1500);

    /** {@code damage} gets each reply, and returns what to send in its place, or null to hang up. */
    private static PmiConnection connect(UnaryOperator<String> damage, Duration timeout) throws IOException {
        var listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Thread.ofPlatform().daemon().start(() -> {
            Map<String, String> values = new HashMap<>();
            try (listener;
                    Socket socket = listener.accept()) {
                var in = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
                for (String line, reply;
                        (line = in.readLine()) != null
                                && (reply = damage.apply(reply(line, values) + "\n")) != null; ) {
                    socket.getOutputStream().write(reply.getBytes(ISO_8859_1));
                }
            } catch (IOException gone) {
                // The test has ended.
            }
        });
        return new PmiConnection(Map.of("PMI_PORT", "127.0.0.1:" + listener.getLocalPort(), "PMI_ID", "0"), timeout);
    }

    private static String reply(String line, Map<String, String> values) {
        String key = line.replaceAll(".* key=(\\S+).*", "$1");
        String value = line.replaceAll(".* value=", "");
        return switch (line.replaceAll("cmd=(\\w+).*", "$1")) {
            case "initack" -> "cmd=initack\ncmd=set size=1\ncmd=set rank=0\ncmd=set debug=0";
            case "init" -> "cmd=response_to_init rc=0";
            case "get_maxes" -> "cmd=maxes kvsname_max=256 keylen_max=64 vallen_max=64";
            case "get_my_kvsname" -> "cmd=my_kvsname kvsname=job";
            case "put" -> "cmd=put_result rc=" + (value.length() < 64 && values.put(key, value) == null ? 0 : -1);
            case "get" ->
                values.containsKey(key)
                        ? "cmd=get_result rc=0 value=" + values.get(key)
                        : "cmd=get_result rc=-1 value=unknown";
            case "barrier_in" -> "cmd=barrier_out";
            default -> "cmd=finalize_ack";
        };
    }

    @Test
    void bytesOfAnyLengthGoInPiecesThatTheLauncherTakes() throws IOException {
        PmiConnection pmi = connect(reply -> reply, TIMEOUT);
        for (int length = 0; length < 200; length++) {
            byte[] mine = new byte[length];
            new Random(length).nextBytes(mine);
            assertThat(pmi.exchange(length, mine, TIMEOUT).apply(0)).isEqualTo(mine);
        }
        pmi.finish();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cmd=maxes       | HANG UP                         | closed the connection
            cmd=initack     | CUT SHORT                       | no initack within 1500 ms
            cmd=maxes       | ENDLESS                         | a line of over
            cmd=maxes       | HTTP/1.1 400                    | 'HTTP/1.1 400' in place of maxes
            cmd=maxes       | cmd=maxes vallen_max=1          | vallen_max
            cmd=initack     | cmd=initack,cmd=set size=-4,cmd=set,cmd=set | the job's size
            cmd=put_result  | cmd=put_result rc=-1            | refused a value
            cmd=barrier_out | CUT SHORT                       | published no addresses within
            rc=0 value      | cmd=get_result rc=0 value=a+b   | addresses of rank 0
            rc=0 value      | cmd=get_result rc=0 value=a.    | addresses of rank 0
            """)
    void aBadReplyIsNamedInTime(String spoiled, String instead, String message) {
        UnaryOperator<String> damage = reply -> !reply.contains(spoiled)
                ? reply
                : switch (instead) {
                    case "HANG UP" -> null;
                    case "CUT SHORT" -> reply.substring(0, 7);
                    case "ENDLESS" -> "x".repeat(1 << 20);
                    default -> instead.replace(',', '\n') + "\n";
                };
        Duration forReplies = message.startsWith("no initack") ? SHORT : TIMEOUT;
        Duration forBarrier = instead.equals("CUT SHORT") ? SHORT : TIMEOUT;
        assertThatThrownBy(() -> connect(damage, forReplies)
                        .exchange(0, new byte[9], forBarrier)
                        .apply(0))
                .isInstanceOf(BtlException.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            (vector,(0,2,2))               | [0, 0, 1, 1, 0]
            (vector,(0,1,3),(1,2,1))       | [0, 0, 0, 1, 2]
            (vector,(0,99999999,99999999)) | [0, 0, 0, 0, 0]
            (vector,(0,1,1),(x             | null
            (vector,(0,0,1))               | null
            ''                             | null
            """)
    void aMappingGivesEachRankItsNode(String text, String nodes) {
        assertThat(Arrays.toString(ProcessMapping.nodes(text, 5))).isEqualTo(nodes);
    }
}
