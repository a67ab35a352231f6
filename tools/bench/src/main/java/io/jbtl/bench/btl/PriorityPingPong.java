package io.jbtl.bench.btl;

import io.jbtl.bench.harness.BadBenchmarkException;
import io.jbtl.bench.harness.Measurement;
import io.jbtl.bench.harness.Samples;
import io.jbtl.bench.harness.SelfTimedTrial;
import io.jbtl.bench.harness.TrialBuffers;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fragment;
import io.jbtl.spi.Route;
import java.time.Duration;
import java.util.Map;
import java.util.stream.DoubleStream;

/**
 * {@code priority}: half a ping-pong while rank 0 keeps a bulk stream to the same peer full. Periods in which the ping
 * has level 0 alternate with periods in which it shares the stream's endpoint, as in a program that names no level.
 *
 * <p>Within one machine there is no wire to saturate, and a receiver that only copies keeps the queue empty. So this
 * one hashes every byte, which makes it the slower side. The result says how often the queue was really full.
 */
final class PriorityPingPong implements SelfTimedTrial {
    private static final int BULK = 1;
    private static final int PING = 2;
    private static final int PONG = 3;
    private static final int END = 4;
    private static final long PERIOD_NANOS = 100_000_000;

    /** A receiver that keeps up never lets the stream meet back-pressure. */
    private static final int MAX_FILL_BYTES = 64 << 20;

    private final BtlSession session;
    private final Context context;
    private final Endpoint bulk;
    private final Endpoint urgent;
    private final TrialBuffers load;
    private final TrialBuffers ping;
    private final int loadHash;
    private Endpoint replyTo;
    private boolean replyDue;
    private boolean answered;
    private boolean ended;
    private long bulkCount;
    private long pingsWhenFull;
    private Map<String, Object> details = Map.of();

    PriorityPingPong(BtlSession session, int size) {
        this.session = session;
        context = session.context;
        bulk = session.peer;
        urgent = context.endpoint(bulk.rank(), 0);
        replyTo = bulk;
        if (session.size() != 2 || size > bulk.eagerLimit()) {
            throw new BadBenchmarkException(
                    "priority needs two ranks, and a size of at most " + bulk.eagerLimit() + ".");
        }
        load = new TrialBuffers(bulk.eagerLimit());
        loadHash = hash(load.outgoing);
        ping = new TrialBuffers(size);
        context.onReceive(BULK, this::onBulk);
        context.onReceive(PING, fragment -> {
            fragment.getArray(0, ping.incoming, 0, size);
            replyTo = fragment.endpoint();
            replyDue = true;
            reply();
        });
        context.onReceive(PONG, fragment -> {
            fragment.getArray(0, ping.incoming, 0, size);
            answered = true;
        });
        context.onReceive(END, _ -> ended = true);
    }

    private void onBulk(Fragment fragment) {
        if (fragment.header() != bulkCount++) {
            throw new IllegalStateException("bulk message " + fragment.header() + " came out of order");
        }
        fragment.getArray(0, load.incoming, 0, load.incoming.length);
        if (hash(load.incoming) != loadHash) {
            throw new IllegalStateException("bulk message " + fragment.header() + " arrived wrong");
        }
    }

    /** FNV-1a. */
    private static int hash(byte[] bytes) {
        int hash = 0x811c9dc5;
        for (byte each : bytes) {
            hash = (hash ^ (each & 0xff)) * 0x01000193;
        }
        return hash;
    }

    private void reply() {
        replyDue = replyDue
                && replyTo.trySend(PONG, 0, ping.outgoing, 0, ping.outgoing.length)
                        .shouldRetry();
    }

    private boolean offerBulk() {
        boolean accepted = !bulk.trySend(BULK, bulkCount, load.outgoing, 0, load.outgoing.length)
                .shouldRetry();
        bulkCount += accepted ? 1 : 0;
        return accepted;
    }

    /** Returns half the round trip, from the moment that the ping is ready to go. */
    private double pingPong(Endpoint endpoint) {
        int filled = 0;
        while (filled < MAX_FILL_BYTES && offerBulk()) {
            filled += load.outgoing.length;
        }
        pingsWhenFull += filled < MAX_FILL_BYTES ? 1 : 0;
        answered = false;
        long start = System.nanoTime();
        endpoint.send(PING, 0, ping.outgoing, 0, ping.outgoing.length);
        context.progress();
        while (!answered) {
            offerBulk();
            context.progressOrIdle();
        }
        return (System.nanoTime() - start) / 2.0;
    }

    @Override
    public void run(int count) {
        for (int i = 0; session.initiates() && i < count; i++) {
            pingPong(urgent);
            pingPong(bulk);
        }
    }

    @Override
    public void finish() {
        if (session.initiates()) {
            bulk.send(END, 0, ping.outgoing, 0, 0);
            return;
        }
        while (!ended) {
            context.progressOrIdle();
            reply();
        }
        ended = false;
    }

    @Override
    public Measurement measure(Duration time) {
        DoubleStream.Builder means = DoubleStream.builder();
        DoubleStream.Builder first = DoubleStream.builder();
        DoubleStream.Builder shared = DoubleStream.builder();
        pingsWhenFull = 0;
        long bulkBefore = bulkCount;
        long start = System.nanoTime();
        if (session.initiates()) {
            do {
                means.add(period(urgent, first));
                period(bulk, shared);
            } while (System.nanoTime() - start < time.toNanos());
        }
        finish();
        var _ = session.max(0);
        double seconds = (System.nanoTime() - start) / 1e9;
        verify();
        Samples withLevel = new Samples(first.build());
        if (session.initiates()) {
            Samples without = new Samples(shared.build());
            details = Map.of(
                    "p50_no_priorities", Math.round(without.percentile(50)) / 1e3,
                    "p99_no_priorities", Math.round(without.percentile(99)) / 1e3,
                    "p99_ratio", Math.round(1e3 * withLevel.percentile(99) / without.percentile(99)) / 1e3,
                    "percent_saturated", 100 * pingsWhenFull / (withLevel.count() + without.count()),
                    "bulk_bytes_per_second", Math.round((bulkCount - bulkBefore) * load.outgoing.length / seconds));
        }
        return new Measurement(new Samples(means.build()), withLevel, Double.NaN);
    }

    /** Returns the mean. */
    private double period(Endpoint endpoint, DoubleStream.Builder samples) {
        double sum = 0;
        int count = 0;
        for (long start = System.nanoTime(); count == 0 || System.nanoTime() - start < PERIOD_NANOS; count++) {
            double nanos = pingPong(endpoint);
            samples.add(nanos);
            sum += nanos;
        }
        return sum / count;
    }

    @Override
    public void verify() {
        ping.verify();
    }

    @Override
    public Route route() {
        return urgent.route();
    }

    @Override
    public Map<String, Object> details() {
        return details;
    }

    @Override
    public void close() {
        for (int tag = BULK; tag <= END; tag++) {
            context.removeHandler(tag);
        }
    }
}
