package io.jbtl.bootstrap.pmi;

import io.jbtl.bootstrap.ConnectedBootstrap;
import io.jbtl.bootstrap.LauncherConnection;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.modex.Meeting;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ByteChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The connection to a launcher that offers PMI. A value there is short text, so a rank's bytes go in Base64, in pieces under the keys {@code
 * jbtl-ROUND-RANK-PIECE}. The last piece ends with a full stop.
 */
final class PmiConnection implements LauncherConnection {
    private static final int MAX_SIZE = 1 << 20;

    /** MPICH reads lines of 1,024 bytes. This leaves room for the command, a key of 64 bytes and a job's name of 256. */
    private static final int MOST_PIECE_CHARS = 640;

    private static final int LEAST_PIECE_CHARS = 32;
    private static final String END = ".";
    private static final Duration ABORT_WAIT = Duration.ofSeconds(1);

    private final PmiWire wire;
    private final int rank;
    private final int pieceChars;
    private final String space;
    private final int[] nodes;

    PmiConnection(Map<String, String> environment, Duration timeout) {
        boolean inherited = environment.containsKey("PMI_FD");
        String variable = inherited ? "PMI_FD" : "PMI_PORT";
        String place = environment.getOrDefault(variable, "");
        String launcher = "the launcher at " + variable + "=" + place;
        wire = new PmiWire(connect(place, inherited, launcher, timeout), launcher, timeout);
        Map<String, String> told = new HashMap<>();
        if (inherited) {
            told.put("size", environment.getOrDefault("PMI_SIZE", ""));
            told.put("rank", environment.getOrDefault("PMI_RANK", ""));
        } else {
            var _ = wire.ask(
                    "cmd=initack pmiid=" + number("PMI_ID", environment.get("PMI_ID"), 0, Integer.MAX_VALUE),
                    "initack");
            // The size, the rank, and whether to debug.
            for (int i = 0; i < 3; i++) {
                told.putAll(wire.receive("set"));
            }
        }
        int size = number("the job's size", told.get("size"), 1, MAX_SIZE);
        rank = number("the rank", told.get("rank"), 0, size - 1);
        require(wire.ask("cmd=init pmi_version=1 pmi_subversion=1", "response_to_init"), "version 1 of PMI");
        String longest = wire.ask("cmd=get_maxes", "maxes").get("vallen_max");
        pieceChars =
                Math.min(MOST_PIECE_CHARS, number("vallen_max", longest, LEAST_PIECE_CHARS, Integer.MAX_VALUE) - 1);
        space = wire.ask("cmd=get_my_kvsname", "my_kvsname").getOrDefault("kvsname", "");
        int[] mapped = ProcessMapping.nodes(get("PMI_process_mapping"), size);
        nodes = mapped != null
                ? mapped
                : new Meeting(
                                size,
                                mine -> IntStream.range(0, size)
                                        .mapToObj(exchange(-1, mine, timeout))
                                        .toList())
                        .nodes;
    }

    private static ByteChannel connect(String place, boolean inherited, String launcher, Duration timeout) {
        try {
            int colon = place.lastIndexOf(':');
            int number = Integer.parseInt(place.substring(colon + 1));
            if (inherited) {
                return new InheritedSocket(number);
            }
            SocketChannel socket = SocketChannel.open();
            socket.socket().connect(new InetSocketAddress(place.substring(0, Math.max(colon, 0)), number), (int)
                    timeout.toMillis());
            socket.socket().setTcpNoDelay(true);
            return socket;
        } catch (IOException | IllegalArgumentException e) {
            throw new BtlException("cannot reach " + launcher + ": " + e + ".", e);
        }
    }

    private int number(String what, @Nullable String text, int least, int most) {
        if (text == null
                || !text.matches("\\d{1,9}")
                || Integer.parseInt(text) < least
                || Integer.parseInt(text) > most) {
            throw wire.failure("it gives '" + PmiWire.printable(text) + "' for " + what);
        }
        return Integer.parseInt(text);
    }

    private static boolean succeeded(Map<String, String> reply) {
        return reply.getOrDefault("rc", "0").equals("0");
    }

    private void require(Map<String, String> reply, String what) {
        if (!succeeded(reply)) {
            throw wire.failure("it has refused " + what + ", with " + PmiWire.printable(reply.toString()));
        }
    }

    /** Returns an empty value for a key that has none. */
    private String get(String key) {
        Map<String, String> reply = wire.ask("cmd=get kvsname=" + space + " key=" + key, "get_result");
        return succeeded(reply) ? reply.getOrDefault("value", "") : "";
    }

    @Override
    public String jobId() {
        return space;
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public int[] nodes() {
        return nodes;
    }

    /** Slurm lets a barrier wait for ever for a rank that has exited. */
    @Override
    public boolean reportsExits() {
        return false;
    }

    private static String key(long round, int rank, int piece) {
        return "jbtl-" + round + "-" + rank + "-" + piece;
    }

    @Override
    public IntFunction<byte[]> exchange(long round, byte[] mine, Duration timeout) {
        String text = Base64.getUrlEncoder().withoutPadding().encodeToString(mine) + END;
        for (int at = 0; at < text.length(); at += pieceChars) {
            String piece = text.substring(at, Math.min(at + pieceChars, text.length()));
            String put = "cmd=put kvsname=" + space + " key=" + key(round, rank, at / pieceChars) + " value=" + piece;
            require(wire.ask(put, "put_result"), "a value");
        }
        if (!wire.barrier(timeout)) {
            throw ConnectedBootstrap.late("PMI does not tell which, but a rank", timeout);
        }
        return peer -> fetch(round, peer);
    }

    private byte[] fetch(long round, int peer) {
        var text = new StringBuilder();
        for (int index = 0; text.length() < 2 * MAX_BYTES && index < 2 * MAX_BYTES / pieceChars; index++) {
            String piece = get(key(round, peer, index));
            if (!piece.matches("[\\w-]+\\.?|\\.")) {
                break;
            }
            text.append(piece);
            if (piece.endsWith(END) && text.length() % 4 != 2) {
                return Base64.getUrlDecoder().decode(text.substring(0, text.length() - END.length()));
            }
        }
        throw wire.failure(
                "it lacks the addresses of rank " + peer + ", or has damaged them. Every rank must run jbtl");
    }

    /** The launcher ends this process too. Were it to see the exit first, it might report that and drop the last output. */
    @Override
    public void abort(int status, String sentence) {
        wire.send("cmd=abort exitcode=" + status);
        LockSupport.parkNanos(ABORT_WAIT.toNanos());
    }

    /** Hydra would end the job with the status 0, and Slurm not at all. */
    @Override
    public void desert() {
        abort(1, "");
    }

    @Override
    public void finish() {
        var _ = wire.ask("cmd=finalize", "finalize_ack");
    }
}
