package io.jbtl.mpj;

import io.jbtl.mpi.Mpi;
import java.util.Collections;
import java.util.Iterator;
import java.util.Objects;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The program's tests and waits. The core moves messages while the program computes. Any thread may call it. */
final class DeviceProgress {
    private static final int POLLS_PER_YIELD = 8;

    private final Mpi mpi;

    /** The requests that a test found pending. Weak, because a program need never wait for one. */
    private final Set<DeviceRequest> tested =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    /** Threads may race to count, since a lost count only puts a yield off. */
    private int polls;

    DeviceProgress(Mpi mpi) {
        this.mpi = mpi;
    }

    /** Returns {@code found}. MPJ Express waits for any of several requests by testing them without a pause. */
    @SuppressWarnings("ThreadPriorityCheck") // Only the speed of ranks that share a core depends on the yield.
    boolean polled(boolean found) {
        if (!found && ++polls % POLLS_PER_YIELD == 0) {
            Thread.yield();
        }
        return found;
    }

    void remember(DeviceRequest transfer) {
        tested.add(transfer);
    }

    void forget(DeviceRequest transfer) {
        tested.remove(transfer);
    }

    /** Serves {@code mpjdev.Request.iwaitany}, which tests its requests and then asks for one that has ended since. */
    DeviceRequest awaitTested() {
        AtomicReference<@Nullable DeviceRequest> ended = new AtomicReference<>();
        mpi.progressUntil(() -> ended.updateAndGet(found -> found != null ? found : takeEnded()) != null);
        return Objects.requireNonNull(ended.get());
    }

    private @Nullable DeviceRequest takeEnded() {
        synchronized (tested) {
            for (Iterator<DeviceRequest> each = tested.iterator(); each.hasNext(); ) {
                DeviceRequest transfer = each.next();
                if (transfer.isDone()) {
                    each.remove();
                    return transfer;
                }
            }
            return null;
        }
    }
}
