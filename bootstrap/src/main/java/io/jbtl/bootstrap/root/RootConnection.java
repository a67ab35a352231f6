package io.jbtl.bootstrap.root;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jbtl.bootstrap.ConnectedBootstrap;
import io.jbtl.bootstrap.JobAbort;
import io.jbtl.bootstrap.LauncherConnection;
import io.jbtl.bootstrap.root.SealedSocket.Kind;
import io.jbtl.bootstrap.root.SealedSocket.Message;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.modex.Meeting;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** One process's connection to the {@link RootServer}. It dials until that listens, so the ranks may start in any order. */
final class RootConnection implements LauncherConnection {
    private static final int DIAL_MILLIS = 5_000;
    private static final long SHORTEST_PAUSE_NANOS = 10_000_000;
    private static final long LONGEST_PAUSE_NANOS = 500_000_000;
    private static final int MOST_SENTENCE_BYTES = 1024;

    /** How long the root may take over an answer that needs no other rank. */
    private static final Duration ANSWER_TIME = Duration.ofSeconds(5);

    private final RootSettings job;
    private final IntConsumer halt;
    private final @Nullable RootServer server;
    private final SealedSocket root;
    private final BlockingQueue<Message> answers = new LinkedBlockingQueue<>();
    private final Thread reader = Thread.ofPlatform().daemon().name("jbtl-root").unstarted(this::readAll);
    private final Meeting meeting;

    /** Returns once all ranks have come. {@code halt} ends this process when a rank aborts the job. */
    RootConnection(RootSettings job, Duration timeout, IntConsumer halt) {
        this.job = job;
        this.halt = halt;
        server = job.rank() == 0 ? new RootServer(job) : null;
        // Rank 0 dials too, and so finds out if the address leads to another process.
        root = dial(job, timeout);
        reader.start();
        meeting = new Meeting(job.size(), mine -> allGather(mine, timeout));
    }

    private static SealedSocket dial(RootSettings job, Duration timeout) {
        long start = System.nanoTime();
        for (long pause = SHORTEST_PAUSE_NANOS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS)) {
            try {
                return introduce(job, (int) Math.min(DIAL_MILLIS, timeout.toMillis()));
            } catch (ProtocolException e) {
                throw new BtlException("cannot join the job at " + job + ": " + e.getMessage() + ".", e);
            } catch (IOException e) {
                if (System.nanoTime() - start > timeout.toNanos()
                        || Thread.currentThread().isInterrupted()) {
                    throw new BtlException(
                            "rank 0 has not answered at " + job + " within " + timeout.toMillis()
                                    + " ms, which is btl_base_open_timeout: " + e + ".",
                            e);
                }
            }
            LockSupport.parkNanos(pause);
        }
    }

    private static SealedSocket introduce(RootSettings job, int millis) throws IOException {
        var socket = new Socket();
        try {
            // The name is looked up each time, since a pod has none until it runs.
            socket.connect(new InetSocketAddress(job.host(), job.port()), millis);
            if (socket.getLocalSocketAddress().equals(socket.getRemoteSocketAddress())) {
                throw new IOException("nothing listens there, and the kernel has connected this socket to itself");
            }
            socket.setSoTimeout(millis);
            var sealed = new SealedSocket(socket, job.secret(), false);
            sealed.write(
                    Kind.HELLO,
                    ByteBuffer.allocate(2 * Integer.BYTES)
                            .putInt(job.rank())
                            .putInt(job.size())
                            .array());
            // A second try would now count as a second claim to the rank, so a busy root gets longer.
            socket.setSoTimeout(6 * millis);
            Message answer = sealed.read(MOST_SENTENCE_BYTES);
            if (answer.kind() != Kind.HELLO) {
                throw new BtlException(UTF_8.decode(answer.body()).toString());
            }
            socket.setSoTimeout(0);
            return sealed;
        } catch (IOException | RuntimeException e) {
            socket.close();
            throw e;
        }
    }

    private void readAll() {
        try {
            while (true) {
                Message message = root.read(RootServer.MAX_TOTAL_BYTES);
                if (message.kind() == Kind.ABORT) {
                    JobAbort.withinPatience(System.out::flush);
                    halt.accept(message.body().get() & 0xff);
                    return;
                }
                answers.add(message);
            }
        } catch (IOException e) {
            answers.add(new Message(
                    Kind.FAILURE,
                    UTF_8.encode("rank 0 has left the job, or the connection to " + job + " has broken.")));
        }
    }

    private void send(Kind kind, byte[] body) {
        try {
            root.write(kind, body);
        } catch (IOException broken) {
            // The reader reports that, after whatever the root has still said.
        }
    }

    private @Nullable Message await(Duration timeout) {
        try {
            return answers.poll(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new BtlException("interrupted while waiting for the other ranks", e);
        }
    }

    private List<byte[]> allGather(byte[] mine, Duration timeout) {
        send(Kind.ENTRIES, mine);
        Message answer = await(timeout);
        if (answer == null) {
            send(Kind.TIMEOUT, new byte[0]);
            answer = await(ANSWER_TIME);
        }
        if (answer == null || answer.kind() == Kind.TIMEOUT) {
            throw ConnectedBootstrap.late(
                    answer == null ? "rank 0" : UTF_8.decode(answer.body()).toString(), timeout);
        } else if (answer.kind() != Kind.ENTRIES) {
            throw new BtlException(UTF_8.decode(answer.body()).toString());
        }
        List<byte[]> all = new ArrayList<>();
        for (ByteBuffer in = answer.body(); all.size() < job.size(); in.get(all.getLast())) {
            int length = in.remaining() < Integer.BYTES ? -1 : in.getInt();
            if (length < 0 || length > in.remaining()) {
                throw new BtlException("rank 0 has sent damaged addresses. Run one jbtl release on all ranks.");
            }
            all.add(new byte[length]);
        }
        return all;
    }

    @Override
    public String jobId() {
        return meeting.jobId;
    }

    @Override
    public int rank() {
        return job.rank();
    }

    @Override
    public int[] nodes() {
        return meeting.nodes;
    }

    @Override
    public boolean reportsExits() {
        return true;
    }

    @Override
    public IntFunction<byte[]> exchange(long round, byte[] mine, Duration timeout) {
        return allGather(mine, timeout)::get;
    }

    /** The root tells this rank too. Until then rank 0 must stay, or nobody else would hear. */
    @Override
    public void abort(int status, String sentence) {
        send(Kind.ABORT, new byte[] {(byte) status});
        try {
            var _ = reader.join(ANSWER_TIME);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void finish() {
        root.close();
        if (server != null) {
            server.close();
        }
    }
}
