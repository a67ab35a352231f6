import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fragment;
import io.jbtl.spi.Route;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.Random;

/**
 * An MPI library for one thread, on the SPI alone: {@code jbtl run -n 3 examples/TinyMpi.java}.
 *
 * <p>A send never waits for its receive, so nothing bounds the messages that a rank holds. A real library adds a
 * rendezvous or credits.
 */
public final class TinyMpi implements AutoCloseable {
    private static final int PIECE = 0; // The SPI has too few tags for MPI's, so those travel in the header.
    private static final int BARRIER = -1;

    private record Envelope(int source, int tag) {}

    private final Btl btl = Btl.open();
    private final Context context = btl.context(0);
    private final Map<Envelope, Queue<byte[]>> arrived = new HashMap<>();

    // A source's pieces arrive in order, so each source has at most one message under way.
    private final byte[][] partial = new byte[btl.size()][];
    private final int[] filled = new int[btl.size()];

    public TinyMpi() {
        context.onReceive(PIECE, this::take);
    }

    public int rank() {
        return btl.rank();
    }

    public int size() {
        return btl.size();
    }

    /** Sends a message of any size. The array is the caller's again on return. */
    public void send(int target, int tag, byte[] data) {
        post(target, checked(tag), data);
    }

    /** Waits for the oldest message that {@code source} sent with {@code tag}. */
    public byte[] recv(int source, int tag) {
        return await(source, checked(tag));
    }

    /** Returns once every rank has called it. Each round doubles the ranks that this one has heard of. */
    public void barrier() {
        for (int distance = 1; distance < size(); distance *= 2) {
            post((rank() + distance) % size(), BARRIER, new byte[0]);
            await(Math.floorMod(rank() - distance, size()), BARRIER);
        }
    }

    public Route routeTo(int rank) {
        return context.endpoint(rank).route();
    }

    @Override
    public void close() {
        btl.close();
    }

    private static int checked(int tag) {
        if (tag < 0) {
            throw new IllegalArgumentException("tag " + tag + " is negative");
        }
        return tag;
    }

    private void post(int target, int tag, byte[] data) {
        Endpoint peer = context.endpoint(target);
        long header = ((long) tag << 32) | data.length;
        int sent = 0;
        do {
            int length = Math.min(peer.eagerLimit(), data.length - sent);
            peer.send(PIECE, header, data, sent, length);
            sent += length;
        } while (sent < data.length);
    }

    private void take(Fragment fragment) {
        int source = fragment.source();
        if (partial[source] == null) {
            partial[source] = new byte[(int) fragment.header()];
            filled[source] = 0;
        }
        fragment.getArray(0, partial[source], filled[source], fragment.length());
        filled[source] += fragment.length();
        if (filled[source] == partial[source].length) {
            queue(source, (int) (fragment.header() >> 32)).add(partial[source]);
            partial[source] = null;
        }
    }

    private byte[] await(int source, int tag) {
        // Asking for the endpoint makes the layer watch the rank: progress throws if it fails, but not if it closes.
        Endpoint peer = context.endpoint(source);
        Queue<byte[]> queue = queue(source, tag);
        while (queue.isEmpty()) {
            if (peer.state() == Endpoint.State.CLOSED || peer.state() == Endpoint.State.FAILED) {
                throw new IllegalStateException("no message with tag " + tag + " can come: " + peer);
            }
            context.progressOrIdle();
        }
        return queue.remove();
    }

    private Queue<byte[]> queue(int source, int tag) {
        return arrived.computeIfAbsent(new Envelope(source, tag), _ -> new ArrayDeque<>());
    }

    public static void main(String[] args) {
        int[] lengths = {0, 1, 10_000, 3_000_000};
        try (TinyMpi mpi = new TinyMpi()) {
            int next = (mpi.rank() + 1) % mpi.size();
            int previous = Math.floorMod(mpi.rank() - 1, mpi.size());
            for (int tag = 0; tag < lengths.length; tag++) {
                mpi.send(next, tag, sample(mpi.rank(), lengths[tag]));
            }
            for (int tag = lengths.length - 1; tag >= 0; tag--) { // Backwards, so that the tags do the matching.
                if (!Arrays.equals(mpi.recv(previous, tag), sample(previous, lengths[tag]))) {
                    throw new IllegalStateException("wrong bytes with tag " + tag + " from rank " + previous);
                }
            }
            Route route = mpi.routeTo(next);
            mpi.barrier();
            System.out.println("rank %d: the ring is right, and reached rank %d over %s"
                    .formatted(mpi.rank(), next, route.transport()));
        }
    }

    private static byte[] sample(int rank, int length) {
        byte[] data = new byte[length];
        new Random(rank).nextBytes(data);
        return data;
    }
}
