package io.jbtl.bootstrap.pmi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.jbtl.spi.BtlException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * PMI's lines, each of which is pairs such as {@code cmd=put key=a value=b}. A thread of its own reads them, so that every wait has a timeout, and so
 * that one thread can fetch a value while another waits in a barrier. Any thread may call it.
 */
final class PmiWire {
    private static final int MAX_LINE = 1 << 16;
    private static final int MAX_UNREAD_LINES = 8;

    /** No reply has a line end in it, so this one stands for the end of the connection. */
    private static final String ENDED = "\n";

    private final ByteChannel socket;
    private final String launcher;
    private final Duration timeout;
    private final BlockingQueue<String> replies = new ArrayBlockingQueue<>(MAX_UNREAD_LINES);
    private final BlockingQueue<String> barriers = new ArrayBlockingQueue<>(MAX_UNREAD_LINES);
    private volatile @Nullable String fault;

    /** {@code launcher} names the other side in errors. */
    PmiWire(ByteChannel socket, String launcher, Duration timeout) {
        this.socket = socket;
        this.launcher = launcher;
        this.timeout = timeout;
        Thread.ofPlatform().daemon().name("jbtl-pmi").start(this::readAll);
    }

    private void readAll() {
        try {
            var line = new StringBuilder();
            for (ByteBuffer in = ByteBuffer.allocate(4096); socket.read(in.clear()) >= 0; ) {
                for (int i = 0; i < in.position(); i++) {
                    if (in.get(i) == '\n') {
                        String whole = line.toString();
                        line.setLength(0);
                        if (!(whole.startsWith("cmd=barrier_out") ? barriers : replies).offer(whole)) {
                            throw new IOException("it sends lines that nobody has asked for");
                        } else if (whole.startsWith("cmd=finalize_ack")) {
                            // A JVM that ends waits a while for a thread that is in a system call.
                            return;
                        }
                    } else if (line.append((char) (in.get(i) & 0xff)).length() > MAX_LINE) {
                        throw new IOException("it has sent a line of over " + MAX_LINE + " bytes");
                    }
                }
            }
            throw new EOFException("it has closed the connection");
        } catch (IOException e) {
            fault = e.getMessage();
            var _ = replies.offer(ENDED);
            var _ = barriers.offer(ENDED);
        }
    }

    void send(String line) {
        try {
            synchronized (socket) {
                for (ByteBuffer out = ISO_8859_1.encode(line + "\n"); out.hasRemaining(); ) {
                    socket.write(out);
                }
            }
        } catch (IOException e) {
            throw failure(String.valueOf(e.getMessage()));
        }
    }

    /** Sends a line, and returns the pairs of the reply, whose {@code cmd} must be the expected one. */
    synchronized Map<String, String> ask(String line, String expected) {
        send(line);
        return receive(expected);
    }

    Map<String, String> receive(String expected) {
        String line = poll(replies, timeout);
        if (line == null) {
            fault = "it has sent no " + expected + " within " + timeout.toMillis()
                    + " ms, which is btl_base_open_timeout";
            throw failure(fault);
        }
        Map<String, String> pairs = new HashMap<>();
        for (String word : line.strip().split(" +", -1)) {
            String[] pair = word.split("=", 2);
            pairs.putIfAbsent(pair[0], pair.length == 2 ? pair[1] : "");
        }
        if (!expected.equals(pairs.get("cmd"))) {
            fault = "it has sent '" + printable(line) + "' in place of " + expected;
            throw failure(fault);
        }
        return pairs;
    }

    /** Returns whether all ranks came within the time. */
    boolean barrier(Duration limit) {
        send("cmd=barrier_in");
        String line = poll(barriers, limit);
        if (line != null && line.matches(".* rc=-?[1-9].*")) {
            throw failure("its barrier has failed, with '" + printable(line) + "'");
        }
        return line != null;
    }

    private @Nullable String poll(BlockingQueue<String> queue, Duration limit) {
        try {
            String known = queue.isEmpty() ? fault : null;
            String line = known != null ? ENDED : queue.poll(TimeUnit.NANOSECONDS.convert(limit), TimeUnit.NANOSECONDS);
            if (ENDED.equals(line)) {
                throw failure(String.valueOf(fault));
            }
            return line;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            fault = "a wait for it was interrupted";
            throw failure(fault);
        }
    }

    static String printable(@Nullable String text) {
        return String.format("%.80s", text).replaceAll("\\P{Print}", "?");
    }

    BtlException failure(String why) {
        return new BtlException("cannot work with " + launcher + ": " + why + ".");
    }
}
