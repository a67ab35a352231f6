package io.jbtl.tck.rules;

import static org.junit.jupiter.api.Assertions.assertTrue;

import io.jbtl.spi.Btl;
import io.jbtl.spi.Context;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.provider.Component;
import io.jbtl.tck.LocalJob;
import io.jbtl.tck.ProviderFactory;
import io.jbtl.tck.Ranks;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The job of one rule. It opens on first use, and the test's thread steps its contexts. Every wait has a deadline. */
public final class RuleFixture implements AutoCloseable {
    private static final int SETTLING_ROUNDS = 100;
    private static final int ROUNDS_BEFORE_NAPPING = 50;

    private final ProviderFactory factory;
    private final LocalJob job;
    private final Duration timeout;
    private final Function<UnaryOperator<Component>, Ranks> opener;
    private final List<Context> stepped = new ArrayList<>();
    private UnaryOperator<Component> wrap = UnaryOperator.identity();
    private @Nullable Ranks ranks;

    /** {@code opener} opens the job on what its argument makes of each component. */
    public RuleFixture(
            ProviderFactory factory, LocalJob job, Duration timeout, Function<UnaryOperator<Component>, Ranks> opener) {
        this.factory = factory;
        this.job = job;
        this.timeout = timeout;
        this.opener = opener;
    }

    /** Sets the context count of each rank, before the job opens. */
    void contextCounts(int... counts) {
        for (int rank = 0; rank < counts.length; rank++) {
            job.set(rank, factory.contextCountParameter(), counts[rank]);
        }
    }

    /** Wraps the components, before the job opens. */
    void wrap(UnaryOperator<Component> wrap) {
        this.wrap = wrap;
    }

    public Ranks ranks() {
        if (ranks == null) {
            ranks = opener.apply(wrap);
        }
        return ranks;
    }

    Btl btl(int rank) {
        return ranks().get(rank);
    }

    public Context context(int rank) {
        return context(rank, 0);
    }

    /** Opens a context, and steps it from now on. */
    public Context context(int rank, int index) {
        Context context = btl(rank).context(index);
        if (!stepped.contains(context)) {
            stepped.add(context);
        }
        return context;
    }

    /** Stops stepping a context, until it is asked for again. */
    void pause(Context context) {
        stepped.remove(context);
    }

    /** Returns a flow from context 0 of one rank to context 0 of another. */
    CheckedStream flow(int from, int to) {
        return flow(from, to, Endpoint.NO_LEVEL, from);
    }

    CheckedStream flow(int from, int to, int level, int tag) {
        CheckedStream flow = new CheckedStream(from, tag, level);
        flow.receiveIn(context(to));
        return flow.sendOn(context(from).endpoint(to, level));
    }

    /** Sends {@code count} more messages, and waits until all of the flow have arrived. */
    void carry(CheckedStream flow, int count) {
        offer(flow, count);
        until(flow, flow::isDrained);
    }

    /** Waits until {@code count} more messages are accepted. */
    void offer(CheckedStream flow, int count) {
        long target = flow.sent() + count;
        until(flow, () -> flow.sendUpTo(target));
    }

    void checkRoute(Endpoint endpoint) {
        assertTrue(factory.isUnderTest(endpoint.route()), () -> "another path was tested: " + endpoint);
    }

    /** Steps the contexts until {@code done}. {@code what} is turned into text only if that never happens. */
    void until(Object what, BooleanSupplier done) {
        await(what, done, this::step);
    }

    /** Waits in one context, on any thread. */
    void until(Context context, Object what, BooleanSupplier done) {
        await(what, done, () -> context.progressOrIdle() >= 0);
    }

    private void await(Object what, BooleanSupplier done, BooleanSupplier step) {
        long start = System.nanoTime();
        for (int idle = 0; !done.getAsBoolean(); ) {
            if (System.nanoTime() - start > timeout.toNanos()) {
                throw new AssertionError("waited " + timeout.toMillis() + " ms for " + what);
            }
            idle = step.getAsBoolean() ? 0 : idle + 1;
            if (idle > ROUNDS_BEFORE_NAPPING) {
                nap();
            }
        }
    }

    /** Steps for a while, so that what must not happen has its chance. */
    void settle() {
        for (int round = 0; round < SETTLING_ROUNDS; round++) {
            step();
            nap();
        }
    }

    boolean step() {
        int work = 0;
        for (Context context : stepped) {
            work += context.progress();
        }
        return work > 0;
    }

    static void nap() {
        LockSupport.parkNanos(20_000);
    }

    <T> Future<T> fork(Callable<T> task) {
        FutureTask<T> future = new FutureTask<>(task);
        Thread.ofPlatform().daemon().start(future);
        return future;
    }

    public <T> T join(Object what, Future<T> future) throws InterruptedException {
        try {
            return future.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            throw new AssertionError(what + " threw " + e.getCause(), e.getCause());
        } catch (TimeoutException e) {
            throw new AssertionError("waited " + timeout.toMillis() + " ms for " + what, e);
        }
    }

    /** Closes a rank on another thread, while the others are stepped. */
    void closeRank(int rank) throws InterruptedException {
        Btl btl = btl(rank);
        pause(btl.context(0));
        Future<Btl> closing = fork(() -> {
            btl.close();
            return btl;
        });
        until("rank " + rank + " to close", closing::isDone);
        join("closing rank " + rank, closing);
    }

    @Override
    public void close() {
        if (ranks != null) {
            ranks.close();
        }
    }
}
