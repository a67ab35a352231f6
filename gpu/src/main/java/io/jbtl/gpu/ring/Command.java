package io.jbtl.gpu.ring;

import static io.jbtl.gpu.ring.Layout.JBTL_ADD;
import static io.jbtl.gpu.ring.Layout.JBTL_BAD_INDEX;
import static io.jbtl.gpu.ring.Layout.JBTL_BAD_OPCODE;
import static io.jbtl.gpu.ring.Layout.JBTL_BAD_RANGE;
import static io.jbtl.gpu.ring.Layout.JBTL_BAD_VIEW;
import static io.jbtl.gpu.ring.Layout.JBTL_OK;
import static io.jbtl.gpu.ring.Layout.JBTL_PUT;
import static io.jbtl.gpu.ring.Layout.JBTL_PUT_SIGNAL;

import io.jbtl.spi.AtomicOp;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.Outcome;
import io.jbtl.spi.Region;
import io.jbtl.spi.RemoteRegion;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The command at the head of a ring, and the checks that it must pass. Each ring reuses one. */
final class Command {
    int viewId;
    int opcode;
    int sourceIndex;
    int targetIndex;
    int counterIndex;
    long sourceOffset;
    long targetOffset;
    long length;
    long counterOffset;
    long addend;

    // Each is null where the opcode has no use for it.
    ViewEntry.@Nullable Local source;
    ViewEntry.@Nullable Remote target;
    ViewEntry.@Nullable Remote counter;

    /** Finds its regions in a view, and returns {@code JBTL_OK} or what is wrong. */
    int resolve(@Nullable List<ViewEntry> view, NativeRing ring) {
        source = null;
        target = null;
        counter = null;
        if (opcode != JBTL_PUT && opcode != JBTL_ADD && opcode != JBTL_PUT_SIGNAL) {
            return JBTL_BAD_OPCODE;
        } else if (view == null) {
            return JBTL_BAD_VIEW;
        }
        if (opcode != JBTL_ADD) {
            source = sourceIndex < view.size() && view.get(sourceIndex) instanceof ViewEntry.Local local ? local : null;
            target = remote(view, targetIndex, ring);
            if (source == null || target == null) {
                return JBTL_BAD_INDEX;
            } else if (!holds(source, sourceOffset, length) || !holds(target, targetOffset, length)) {
                return JBTL_BAD_RANGE;
            }
        }
        if (opcode != JBTL_PUT) {
            counter = remote(view, counterIndex, ring);
            if (counter == null || !counter.counters()) {
                return JBTL_BAD_INDEX;
            } else if (counterOffset % Long.BYTES != 0 || !holds(counter, counterOffset, Long.BYTES)) {
                return JBTL_BAD_RANGE;
            }
        }
        return JBTL_OK;
    }

    private static ViewEntry.@Nullable Remote remote(List<ViewEntry> view, int index, NativeRing ring) {
        return index < view.size()
                        && view.get(index) instanceof ViewEntry.Remote remote
                        && remote.ring().equals(ring)
                ? remote
                : null;
    }

    private static boolean holds(ViewEntry entry, long offset, long length) {
        return (offset | length) >= 0 && offset <= entry.size() - length;
    }

    boolean touchesDeviceMemory() {
        return (source != null && source.host() == null)
                || (target != null && target.host() == null)
                || (counter != null && counter.host() == null);
    }

    /** Hands a command on host memory to the layer. Only a put uses {@code completion}. */
    Outcome tryPost(Endpoint endpoint, Completion completion) {
        if (source == null) {
            endpoint.fence();
            return hostOf(counter).tryAtomicLong(AtomicOp.ADD, counterOffset, addend);
        }
        Region data = Objects.requireNonNull(source.host());
        return counter == null
                ? hostOf(target).tryPut(targetOffset, data, sourceOffset, length, completion)
                : hostOf(target)
                        .tryPutWithSignal(
                                targetOffset,
                                data,
                                sourceOffset,
                                length,
                                hostOf(counter),
                                counterOffset,
                                addend,
                                completion);
    }

    private static RemoteRegion hostOf(ViewEntry.@Nullable Remote entry) {
        return Objects.requireNonNull(Objects.requireNonNull(entry).host());
    }
}
