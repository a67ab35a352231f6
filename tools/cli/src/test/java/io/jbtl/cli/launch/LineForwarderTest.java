package io.jbtl.cli.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class LineForwarderTest {
    private final ByteArrayOutputStream sink = new ByteArrayOutputStream();
    private final JobOutput output = new JobOutput(sink, new Object());

    private static LineForwarder start(InputStream in, JobOutput to, boolean showsPrompts) {
        var forwarder = new LineForwarder(in, JobStreams.PLAIN.open(to, 0, false), showsPrompts, e -> {
            throw new AssertionError(e);
        });
        forwarder.start();
        return forwarder;
    }

    private static InputStream inPieces(byte[] bytes, long seed) {
        var random = new Random(seed);
        return new ByteArrayInputStream(bytes) {
            @Override
            public synchronized int read(byte[] to, int offset, int length) {
                return super.read(to, offset, 1 + random.nextInt(Math.min(length, 3000)));
            }
        };
    }

    @Test
    void linesOfManyRanksStayWhole() throws Exception {
        List<LineForwarder> pumps = new ArrayList<>();
        List<String> expected = new ArrayList<>();
        for (char rank = 'a'; rank < 'e'; rank++) {
            List<String> lines = new Random(rank)
                    .ints(60, 1, 20_000)
                    .mapToObj((rank + "")::repeat)
                    .toList();
            expected.addAll(lines);
            pumps.add(start(inPieces(String.join("\n", lines).getBytes(ISO_8859_1), rank), output, false));
        }
        LineForwarder.drain(pumps);
        assertThat(sink.toString(ISO_8859_1).lines().sorted())
                .isEqualTo(expected.stream().sorted().toList());
    }

    @Test
    void oneRanksBytesPassUnchangedHoweverLongItsLines() throws Exception {
        byte[] bytes = new byte[3 * LineBuffer.MAX_LINE];
        for (int i = 0; i < 256; i++) {
            bytes[i] = (byte) i;
        }
        LineForwarder.drain(List.of(start(inPieces(bytes, 1), output, false)));
        assertThat(sink.toByteArray()).isEqualTo(bytes);
    }

    @Test
    void aSlowReaderLosesNothing() throws Exception {
        OutputStream slow = new OutputStream() {
            @Override
            public void write(int b) {
                LockSupport.parkNanos(4_000);
                sink.write(b);
            }
        };
        byte[] bytes = "line\n".repeat(3000).getBytes(ISO_8859_1);
        LineForwarder.drain(List.of(start(inPieces(bytes, 2), new JobOutput(slow, slow), false)));
        assertThat(sink.toByteArray()).isEqualTo(bytes);
    }

    @Test
    void aPromptIsShownAndAPipeLeftOpenIsGivenUp() throws IOException, InterruptedException {
        try (var rank = new PipedOutputStream()) {
            var pipe = new PipedInputStream(rank);
            rank.write("n? ".getBytes(ISO_8859_1));
            LineForwarder forwarder = start(pipe, output, true);
            while (sink.size() == 0) {
                Thread.sleep(10);
            }
            output.report("next");
            LineForwarder.drain(List.of(forwarder));
            assertThat(sink.toString(ISO_8859_1)).isEqualTo("n? \njbtl: next\n");
        }
    }
}
