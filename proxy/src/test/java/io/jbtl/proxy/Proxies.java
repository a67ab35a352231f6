package io.jbtl.proxy;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.proxy.command.CommandDrain;
import io.jbtl.spi.Btl;
import io.jbtl.spi.BtlException;
import io.jbtl.tck.LocalJob;
import io.jbtl.tck.Ranks;
import io.jbtl.tck.memory.MemoryComponent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;

/** A job on the in-memory provider, whose proxies one test thread drives. */
final class Proxies implements AutoCloseable {
    static final Duration BRIEF = Duration.ofMillis(50);
    static final byte[] NOTHING = {};
    private static final Logger LOG = Logger.getLogger("io.jbtl");

    final MemoryComponent memory = new MemoryComponent();
    private final Ranks ranks;
    private final Proxy[] proxies;

    Proxies(int size, UnaryOperator<LocalJob> tuning) {
        ranks = tuning.apply(LocalJob.of(size).component(memory).set("btl_base_close_timeout", "300ms"))
                .open();
        proxies = new Proxy[size];
    }

    Btl btl(int rank) {
        return ranks.get(rank);
    }

    /** Starts a rank's proxy on first use. */
    Proxy get(int rank) {
        if (proxies[rank] == null) {
            proxies[rank] = Proxy.start(btl(rank));
        }
        return proxies[rank];
    }

    /** Returns the endpoint of channel 0 between two ranks, both started. */
    ProxyEndpoint endpoint(int from, int to) {
        get(to);
        return get(from).channel(0).endpoint(to);
    }

    /** Sends until the ring stays full, and returns how many went in. */
    static int fill(ProxyEndpoint endpoint, int length) throws InterruptedException {
        endpoint.sendAsync(0, new byte[length], 0, length).join();
        for (int sent = 1; sent < 10_000; sent++) {
            try {
                endpoint.withTimeout(Duration.ofMillis(200)).send(sent, new byte[length], 0, length);
            } catch (WaitTimeoutException full) {
                return sent;
            }
        }
        throw new AssertionError("nothing held the sender back");
    }

    /** A call that is left blocked on a virtual thread. */
    record Blocked<T>(Thread thread, FutureTask<T> result) {}

    static <T> Blocked<T> block(Callable<T> call) {
        FutureTask<T> task = new FutureTask<>(call);
        Thread thread = Thread.startVirtualThread(task);
        await(() -> thread.getState() == Thread.State.WAITING);
        return new Blocked<>(thread, task);
    }

    static void await(BooleanSupplier condition) {
        assertThat(CommandDrain.await(condition, Duration.ofSeconds(20).toNanos()))
                .isTrue();
    }

    /** Tests that care what closing throws close for themselves first. */
    @Override
    public void close() {
        LOG.setLevel(Level.OFF); // Each proxy would log that it was killed.
        List<AutoCloseable> all = new ArrayList<>();
        for (Proxy proxy : proxies) {
            if (proxy != null) {
                all.add(proxy);
            }
        }
        memory.killAll();
        for (int rank = 0; rank < proxies.length; rank++) {
            all.add(btl(rank));
        }
        for (AutoCloseable each : all) {
            try {
                each.close();
            } catch (BtlException killed) {
                // The ranks were killed so that closing is quick.
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }
        LOG.setLevel(null);
    }
}
