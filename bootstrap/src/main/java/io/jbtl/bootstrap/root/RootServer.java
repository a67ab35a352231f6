package io.jbtl.bootstrap.root;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jbtl.bootstrap.LauncherConnection;
import io.jbtl.bootstrap.root.SealedSocket.Kind;
import io.jbtl.bootstrap.root.SealedSocket.Message;
import io.jbtl.spi.BtlException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Rank 0's part: it collects each exchange and passes on aborts. Each connection has a virtual thread. A connection has no effect on the job until it has
 * proved that it knows the secret. It writes to rank 0 last, since this process may end as soon as that has heard.
 */
final class RootServer implements AutoCloseable {
    static final int MAX_TOTAL_BYTES = 256 << 20;

    private static final int PROOF_MILLIS = 10_000;
    private static final int MOST_STRANGERS = 256;
    private static final long ACCEPT_PAUSE_NANOS = 10_000_000;

    private final RootSettings job;
    private final ServerSocket listener;

    /** The connections that have yet to prove themselves. The oldest makes room for a new one, and a rank that is dropped so dials again. */
    private final BlockingQueue<Socket> unproven = new LinkedBlockingQueue<>(MOST_STRANGERS);

    // This object's monitor guards the rest.
    private final @Nullable SealedSocket[] ranks;
    private final byte[][] entries;
    private final BitSet arrived = new BitSet();
    private boolean met;
    private int departed = -1;
    private @Nullable String failure;

    RootServer(RootSettings job) {
        this.job = job;
        ranks = new SealedSocket[job.size()];
        entries = new byte[job.size()][];
        try {
            listener = new ServerSocket();
            // On a machine itself, its name often stands for a loopback address, and behind a translated address for
            // none of its own.
            boolean local = job.host().matches("localhost|127\\.[\\d.]+|\\[::1\\]");
            listener.bind(
                    local ? new InetSocketAddress(job.host(), job.port()) : new InetSocketAddress(job.port()),
                    RootSettings.MAX_SIZE);
        } catch (IOException e) {
            throw new BtlException(
                    "rank 0 cannot listen at " + job + ": " + e.getMessage()
                            + ". Either two processes claim rank 0, or another program has that port.",
                    e);
        }
        Thread.ofVirtual().name("jbtl-root-server").start(this::acceptAll);
    }

    private void acceptAll() {
        while (!listener.isClosed()) {
            try {
                Socket socket = listener.accept();
                Socket oldest = unproven.remainingCapacity() == 0 ? unproven.poll() : null;
                unproven.add(socket);
                Thread.ofVirtual().start(() -> serve(socket));
                if (oldest != null) {
                    oldest.close();
                }
            } catch (IOException e) {
                // The process may be out of file descriptors for a while.
                LockSupport.parkNanos(ACCEPT_PAUSE_NANOS);
            }
        }
    }

    private void serve(Socket socket) {
        int rank = -1;
        try (socket) {
            socket.setSoTimeout(PROOF_MILLIS);
            var sealed = new SealedSocket(socket, job.secret(), true);
            ByteBuffer hello;
            try {
                hello = sealed.read(2 * Integer.BYTES).body();
            } catch (ProtocolException stranger) {
                sealed.refuse();
                return;
            }
            socket.setSoTimeout(0);
            rank = unproven.remove(socket) ? admit(sealed, hello.getInt(), hello.getInt()) : -1;
            while (rank >= 0) {
                take(rank, sealed.read(LauncherConnection.MAX_BYTES));
            }
        } catch (IOException | BufferUnderflowException ended) {
            depart(rank);
        } finally {
            unproven.remove(socket);
        }
    }

    /** Returns the rank, or -1 if it has been refused. */
    private synchronized int admit(SealedSocket newcomer, int rank, int size) throws IOException {
        String refusal = failure;
        if (size != job.size() || rank < 0 || rank >= size) {
            refusal = "rank " + rank + " counts " + size + " processes, and rank 0 counts " + job.size()
                    + ". Give all the same JBTL_SIZE.";
        } else if (ranks[rank] != null) {
            refusal = "two processes claim rank " + rank
                    + ". Give each its own JBTL_RANK, and each job its own JBTL_SECRET.";
        }
        if (refusal == null) {
            newcomer.write(Kind.HELLO, new byte[0]);
            ranks[rank] = newcomer;
            return rank;
        }
        newcomer.write(Kind.FAILURE, refusal.getBytes(UTF_8));
        // Nobody can tell which of two is the right one, unless the job has begun.
        if (size == job.size() && !met) {
            fail(refusal);
        }
        return -1;
    }

    private synchronized void take(int rank, Message message) {
        byte[] body = new byte[message.body().remaining()];
        message.body().get(body);
        switch (message.kind()) {
            case ENTRIES -> {
                entries[rank] = body;
                arrived.set(rank);
                concludeRound();
            }
            case TIMEOUT -> {
                int others = job.size() - arrived.cardinality() - 1;
                if (arrived.get(rank)) {
                    tellAll(
                            Kind.TIMEOUT,
                            ("rank " + arrived.nextClearBit(0) + (others == 0 ? "" : " and " + others + " more"))
                                    .getBytes(UTF_8));
                }
            }
            case ABORT -> tellAll(Kind.ABORT, body);
            default -> depart(rank);
        }
    }

    private synchronized void depart(int rank) {
        if (rank >= 0 && departed < 0) {
            departed = rank;
            concludeRound();
        }
    }

    private void concludeRound() {
        if (departed >= 0 && !arrived.isEmpty()) {
            fail("rank " + departed + " left the job before the others had its addresses."
                    + " Every rank must open jbtl, and as often as the others do.");
        } else if (arrived.cardinality() == job.size()) {
            long total = Arrays.stream(entries)
                    .mapToLong(entry -> Integer.BYTES + entry.length)
                    .sum();
            if (total > MAX_TOTAL_BYTES) {
                fail("the ranks have published " + total + " bytes, and the limit is " + MAX_TOTAL_BYTES + ".");
                return;
            }
            ByteBuffer all = ByteBuffer.allocate((int) total);
            Arrays.stream(entries).forEach(entry -> all.putInt(entry.length).put(entry));
            arrived.clear();
            met = true;
            tellAll(Kind.ENTRIES, all.array());
        }
    }

    private void fail(String sentence) {
        if (failure == null) {
            failure = sentence;
            tellAll(Kind.FAILURE, sentence.getBytes(UTF_8));
        }
    }

    private void tellAll(Kind kind, byte[] body) {
        for (int rank = ranks.length - 1; rank >= 0; rank--) {
            SealedSocket socket = ranks[rank];
            try {
                if (socket != null) {
                    socket.write(kind, body);
                }
            } catch (IOException gone) {
                // Its own thread notices.
            }
        }
    }

    /** Stops listening. The ranks that have joined are served for as long as this process lives. */
    @Override
    public void close() {
        try {
            listener.close();
        } catch (IOException e) {
            // The port is free once the process ends.
        }
    }
}
