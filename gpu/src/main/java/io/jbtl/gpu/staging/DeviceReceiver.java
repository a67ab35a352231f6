package io.jbtl.gpu.staging;

import io.jbtl.gpu.memory.DeviceMemory;
import io.jbtl.gpu.memory.StagingBuffer;
import io.jbtl.proxy.progress.ProxyTask;
import io.jbtl.proxy.progress.ProxyThread;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Fragment;
import io.jbtl.spi.PeerException;
import java.util.Map;
import java.util.function.Consumer;

/**
 * One proxy thread's handlers of what peers write and add to this rank's device memory. A region that has closed, or that a
 * copy has failed on, is no longer in the table and never returns. So one answer speaks for all the writes before it.
 */
public final class DeviceReceiver {
    private final ProxyThread thread;
    private final Map<Long, DeviceMemory> regions;
    private final StagingBuffer staging;
    private final Consumer<String> warn;

    /** Other threads change {@code regions}, which has them by id. */
    public DeviceReceiver(
            ProxyThread thread, Map<Long, DeviceMemory> regions, StagingBuffer staging, Consumer<String> warn) {
        this.thread = thread;
        this.regions = regions;
        this.staging = staging;
        this.warn = warn;
    }

    /** The thread itself calls it. */
    public void install() {
        thread.context().onReceive(DeviceProtocol.WRITE, this::onWrite);
        thread.context().onReceive(DeviceProtocol.CONFIRM, this::onConfirm);
        thread.context().onReceive(DeviceProtocol.ADD, this::onAdd);
    }

    private void onWrite(Fragment fragment) {
        DeviceMemory region = regions.get(fragment.header());
        int length = fragment.length() - Long.BYTES;
        if (length < 0
                || length > StagingBuffer.BYTES
                || (region != null && !holds(region, fragment.getLong(0), length))) {
            thread.reject(fragment, "a write outside its device region");
        } else if (region != null) {
            try {
                // Under the region's lock, because the buffer is freed only after every region has closed.
                synchronized (region) {
                    if (regions.containsKey(fragment.header())) {
                        fragment.get(Long.BYTES, staging.bytes, 0, length);
                        region.write(fragment.getLong(0), staging, length);
                    }
                }
            } catch (BtlException e) {
                giveUp(fragment.header(), e);
            }
        }
    }

    private void onConfirm(Fragment fragment) {
        if (fragment.length() != Long.BYTES) {
            thread.reject(fragment, "a damaged question about a device region");
        } else {
            answer(fragment, regions.containsKey(fragment.getLong(0)));
        }
    }

    private void onAdd(Fragment fragment) {
        if (fragment.length() != DeviceProtocol.ADD_BYTES) {
            thread.reject(fragment, "a damaged addition to a device region");
            return;
        }
        long id = fragment.getLong(0);
        long offset = fragment.getLong(Long.BYTES);
        DeviceMemory region = regions.get(id);
        if (region != null && !(region.counters && offset % Long.BYTES == 0 && holds(region, offset, Long.BYTES))) {
            thread.reject(fragment, "an addition to a word that is no counter");
            return;
        }
        boolean added = false;
        try {
            if (region != null) {
                region.add(offset, fragment.getLong(2 * Long.BYTES), staging);
                added = true;
            }
        } catch (BtlException | IllegalStateException e) {
            giveUp(id, e);
        }
        answer(fragment, added);
    }

    private static boolean holds(DeviceMemory region, long offset, long length) {
        return offset >= 0 && offset <= region.size - length;
    }

    private void giveUp(long id, RuntimeException cause) {
        if (regions.remove(id) != null) {
            warn.accept("peers can no longer reach a device region: " + cause.getMessage());
        }
    }

    private void answer(Fragment question, boolean success) {
        Endpoint peer = question.endpoint();
        long request = question.header();
        if (!tryAnswer(peer, request, success)) {
            thread.schedule((_, _) -> tryAnswer(peer, request, success) ? ProxyTask.Turn.DONE : ProxyTask.Turn.BLOCKED);
        }
    }

    private static boolean tryAnswer(Endpoint peer, long request, boolean success) {
        try {
            return !peer.trySend(DeviceProtocol.ANSWER, request, success ? 1 : 0)
                    .shouldRetry();
        } catch (PeerException gone) {
            return true; // Nobody waits for it.
        }
    }
}
