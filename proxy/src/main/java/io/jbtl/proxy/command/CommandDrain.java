package io.jbtl.proxy.command;

import io.jbtl.proxy.progress.ProxyState;
import io.jbtl.spi.BtlException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for commands to end, and gives up on the peers that keep them past {@code proxy_drain_timeout}. */
public final class CommandDrain {
    private record Awaited(CommandSender sender, BooleanSupplier done) {}

    private static final long MIN_NAP_NANOS = 50_000;
    private static final long MAX_NAP_NANOS = 10_000_000;

    /** Ending a failed peer's commands needs no peer, only a turn of each proxy thread. */
    public static final long GRACE_NANOS = 10_000_000_000L;

    private final ProxyState state;
    private final String step;
    private final List<Awaited> awaited = new ArrayList<>();

    public CommandDrain(ProxyState state, String step) {
        this.state = state;
        this.step = step;
    }

    public void add(CommandSender sender, BooleanSupplier done) {
        awaited.add(new Awaited(sender, done));
    }

    /** Returns the failure of each peer that it gave up on. */
    public List<BtlException> run() {
        if (await(this::isDone, state.settings().drainTimeout().toNanos())) {
            return List.of();
        }
        Map<Integer, BtlException> failures = new LinkedHashMap<>();
        for (Awaited late : awaited) {
            failures.computeIfAbsent(late.sender.address().rank(), rank -> state.declareFailed(rank, reason(late)));
        }
        var _ = await(this::isDone, GRACE_NANOS);
        return List.copyOf(failures.values());
    }

    private String reason(Awaited late) {
        return step + " waited " + state.settings().drainTimeout().toMillis() + " ms (proxy_drain_timeout) for commands"
                + " to " + late.sender.address() + ": " + late.sender.obstacle();
    }

    private boolean isDone() {
        awaited.removeIf(each -> each.done.getAsBoolean());
        return awaited.isEmpty();
    }

    /** Throws the first, with the others suppressed. */
    public static void throwAny(List<BtlException> errors) {
        if (!errors.isEmpty()) {
            BtlException first = errors.getFirst();
            errors.stream().skip(1).forEach(first::addSuppressed);
            throw first;
        }
    }

    /** Polls, since a drain is rare and a signal would cost every command. An interruption is kept for later. */
    public static boolean await(BooleanSupplier condition, long timeout) {
        long start = System.nanoTime();
        boolean interrupted = false;
        boolean met = condition.getAsBoolean();
        for (long waited = 0; !met && waited < timeout; met = condition.getAsBoolean()) {
            LockSupport.parkNanos(Math.clamp(waited / 8, MIN_NAP_NANOS, MAX_NAP_NANOS));
            interrupted |= Thread.interrupted();
            waited = System.nanoTime() - start;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return met;
    }
}
