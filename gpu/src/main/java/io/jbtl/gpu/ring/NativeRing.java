package io.jbtl.gpu.ring;

import static io.jbtl.gpu.ring.Layout.JBTL_BAD_INDEX;
import static io.jbtl.gpu.ring.Layout.JBTL_BAD_OPCODE;
import static io.jbtl.gpu.ring.Layout.JBTL_BAD_VIEW;
import static io.jbtl.gpu.ring.Layout.JBTL_CLOSED;
import static io.jbtl.gpu.ring.Layout.JBTL_FAILED;
import static io.jbtl.gpu.ring.Layout.JBTL_OK;
import static io.jbtl.gpu.ring.Layout.JBTL_PEER_GONE;
import static io.jbtl.gpu.ring.Layout.JBTL_PENDING;

import io.jbtl.gpu.memory.ProducerMemory;
import io.jbtl.gpu.memory.StagingBuffer;
import io.jbtl.gpu.staging.DeviceProtocol;
import io.jbtl.proxy.command.RingId;
import io.jbtl.proxy.progress.ProxyState;
import io.jbtl.proxy.progress.ProxyTask;
import io.jbtl.proxy.progress.ProxyThread;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.PeerException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The consumer of one ring in native memory: it checks each command, hands it to the layer, and ends it once a flush has shown
 * that it took effect. Only the thread that owns the endpoint calls it, unless a method says otherwise.
 *
 * <pre>
 *   done ≤ flushed ≤ head ≤ done + depth        the commands from done to head are under way
 * </pre>
 */
public final class NativeRing implements ProxyTask {
    /** What the proxy knows of a command that is under way. */
    private final class Slot implements Completion {
        boolean readsSource;
        int status;

        @Override
        public void onComplete(@Nullable BtlException error) {
            readsSource = false;
            if (error != null) {
                status = statusOf(error);
            }
        }
    }

    /** What a command costs of a turn's budget, beyond its bytes. */
    private static final int OVERHEAD = 64;

    private final ProxyThread thread;
    private final Endpoint endpoint;
    private final RingId id;
    private final RingMemory memory;
    private final Consumer<String> warn;
    private final Slot[] slots;
    private final Command command = new Command();
    private final StagedCommand staged;
    private final Completion onFlush = this::noteFlush;

    /** An open view that has an entry on this ring. */
    private record View(int id, List<ViewEntry> entries) {}

    /** There are few. */
    private final List<View> views = new ArrayList<>();

    private long head;
    private long flushed;

    /** The head when the last flush began. */
    private long flushing;

    /** Whether the command at the head has been read and has passed its checks. */
    private boolean begun;

    private boolean warned;
    private volatile long done;
    private volatile boolean ended;

    /** Any thread may call it. {@code staging} is null where this rank has no device memory. */
    public NativeRing(
            ProxyState state, RingId id, Endpoint endpoint, ProducerMemory producers, @Nullable StagingBuffer staging) {
        this.id = id;
        this.endpoint = endpoint;
        thread = state.sender(id).owner();
        warn = state::warn;
        memory = new RingMemory(producers, state.settings().ringDepth());
        slots = new Slot[memory.depth];
        Arrays.setAll(slots, _ -> new Slot());
        staged = new StagedCommand(endpoint, staging, command);
    }

    /** Any thread may call it, and the next three. */
    public ProxyThread thread() {
        return thread;
    }

    long address() {
        return memory.address;
    }

    public int rank() {
        return id.rank();
    }

    /** Returns whether every command below a number has ended. */
    public boolean hasEnded(long commands) {
        return ended || done >= commands;
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    public void attach(int view, List<ViewEntry> entries) {
        views.add(new View(view, entries));
    }

    /** Returns a number above that of every command of a view that has been posted so far. */
    public long postedUpTo(int view) {
        long end = head;
        for (long number = head; number < done + memory.depth; number++) {
            end = memory.isPosted(number) && memory.viewOf(number) == view ? number + 1 : end;
        }
        return end;
    }

    /** Returns whether the peer holds the ring up. If not, a producer that has taken a ticket and not posted may. */
    public boolean waitsForPeer() {
        return begun || done < head;
    }

    /** Fails the view's commands from now on. */
    public void detach(int view) {
        views.removeIf(each -> each.id == view);
        if (begun && command.viewId == view) {
            pass(JBTL_BAD_VIEW);
        }
    }

    public void answer(long request, boolean success) {
        staged.answer(request, success);
    }

    @Override
    public Turn serve(ProxyThread unused, long budget) {
        if (ended) {
            return Turn.DONE;
        }
        long before = head + done + staged.position();
        try {
            post(budget);
            if (flushing == flushed && flushing < head) {
                flushing = head;
                flushing = endpoint.tryFlush(onFlush).shouldRetry() ? flushed : flushing;
            }
            retire();
            if (head + done + staged.position() != before) {
                return Turn.BUSY;
            } else if (thread.terminalError(endpoint) == null) {
                return views.isEmpty() ? Turn.BLOCKED : Turn.POLLING;
            }
        } catch (PeerException gone) {
            retire();
        }
        end(JBTL_PEER_GONE);
        return Turn.DONE;
    }

    private void post(long budget) {
        for (long left = budget; left > 0 && head - done < memory.depth && (begun || memory.isPosted(head)); ) {
            int status = begun ? JBTL_OK : begin();
            status = status == JBTL_OK ? attempt(left) : status;
            if (status == JBTL_PENDING) {
                return;
            }
            left -= OVERHEAD + (status == JBTL_OK && command.source != null ? command.length : 0);
            pass(status);
        }
    }

    private int begin() {
        memory.read(head, command);
        List<ViewEntry> view = null;
        for (int i = 0; i < views.size() && view == null; i++) {
            view = views.get(i).id == command.viewId ? views.get(i).entries : null;
        }
        int status = command.resolve(view, this);
        begun = status == JBTL_OK;
        if (!begun) {
            warnOnce("its "
                    + switch (status) {
                        case JBTL_BAD_OPCODE -> "opcode is unknown";
                        case JBTL_BAD_VIEW -> "view is closed";
                        case JBTL_BAD_INDEX -> "index names no entry of the right kind and peer";
                        default -> "offset or length is outside its region, or its counter is misaligned";
                    });
        } else if (command.touchesDeviceMemory()) {
            staged.begin(DeviceProtocol.request(id.channel(), head));
        }
        return status;
    }

    private int attempt(long budget) {
        Slot slot = slots[memory.slotOf(head)];
        try {
            if (command.touchesDeviceMemory()) {
                return staged.advance(budget) ? JBTL_OK : JBTL_PENDING;
            }
            slot.readsSource = command.source != null;
            if (!command.tryPost(endpoint, slot).shouldRetry()) {
                return JBTL_OK;
            }
            slot.readsSource = false;
            return JBTL_PENDING;
        } catch (PeerException gone) {
            throw gone;
        } catch (BtlException | IllegalStateException e) {
            slot.readsSource = false;
            return statusOf(e);
        }
    }

    private void pass(int status) {
        if (status != JBTL_OK) {
            slots[memory.slotOf(head)].status = status;
        }
        begun = false;
        head++;
    }

    /** A flush gets the errors of the operations that had no completion, and cannot say whose they were. */
    private void noteFlush(@Nullable BtlException error) {
        for (long number = flushed; error != null && number < flushing; number++) {
            Slot slot = slots[memory.slotOf(number)];
            slot.status = slot.status == JBTL_OK ? statusOf(error) : slot.status;
        }
        flushed = flushing;
    }

    private void retire() {
        long number = done;
        for (; number < flushed && !slots[memory.slotOf(number)].readsSource; number++) {
            Slot slot = slots[memory.slotOf(number)];
            if (slot.status != JBTL_OK) {
                memory.noteFailure(number, slot.status);
                slot.status = JBTL_OK;
            }
        }
        if (number != done) {
            memory.setDone(number);
            done = number;
        }
    }

    private int statusOf(RuntimeException error) {
        if (error instanceof PeerException) {
            return JBTL_PEER_GONE;
        }
        warnOnce(String.valueOf(error.getMessage()));
        return JBTL_FAILED;
    }

    private void warnOnce(String why) {
        if (!warned) {
            warned = true;
            warn.accept("a native command to " + id + " has failed: " + why
                    + ". Later failures show only in their tickets");
        }
    }

    /** Ends every command, now and later, with {@code JBTL_CLOSED}. */
    @Override
    public void stop() {
        end(JBTL_CLOSED);
    }

    @Override
    public void abort(BtlException cause) {
        end(JBTL_FAILED);
    }

    private void end(int status) {
        if (!ended) {
            memory.setState(status);
            ended = true;
        }
    }
}
