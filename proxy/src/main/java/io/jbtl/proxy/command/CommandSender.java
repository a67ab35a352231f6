package io.jbtl.proxy.command;

import io.jbtl.proxy.command.ProxyCommand.Posted;
import io.jbtl.proxy.progress.PriorityOrder;
import io.jbtl.proxy.progress.ProxyState;
import io.jbtl.proxy.progress.ProxyTask;
import io.jbtl.proxy.progress.ProxyThread;
import io.jbtl.proxy.protocol.ProxyProtocol;
import io.jbtl.proxy.protocol.SettingsExchange.PeerSettings;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.Endpoint;
import io.jbtl.spi.PeerException;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One ring and the endpoint that it feeds. Application threads {@link #submit}; the rest is for the owning thread. The
 * first thread owns it until the peer has said how many threads it has, and then hands it on for good.
 */
public final class CommandSender implements ProxyTask {
    private final RingId address;
    private final int number;
    private final CommandRing<ProxyCommand> ring;
    private final ProxyState state;
    private volatile ProxyThread owner;
    private volatile @Nullable BtlException failure;
    private volatile @Nullable PeerSettings terms;
    private volatile @Nullable Endpoint published;

    // Only the owner writes these two; a drain reads them.
    private volatile long finished;
    private volatile long lost;

    private @Nullable Endpoint endpoint;
    private long unread;
    private long budget;
    private boolean accessSinceFence;
    private boolean messageSinceFence;

    public CommandSender(ProxyState state, RingId address) {
        this.state = state;
        this.address = address;
        this.number = address.channel() * state.ranks() + address.rank();
        this.ring = new CommandRing<>(state.settings().ringDepth());
        this.owner = state.thread(0);
    }

    public RingId address() {
        return address;
    }

    public ProxyThread owner() {
        return owner;
    }

    /** Queues a command, and waits for room if need be. If this throws or returns false, for a timeout, it is not queued. */
    public boolean submit(ProxyCommand command, long timeout) throws InterruptedException {
        checkUsable();
        try {
            command.hold();
            if (!ring.reserve(timeout)) {
                command.release();
                return false;
            }
            if (!ring.put(command)) {
                throw ProxyState.closedError();
            }
        } catch (InterruptedException | RuntimeException e) {
            command.release();
            throw e;
        }
        alert();
        return true;
    }

    private void checkUsable() {
        state.checkOpen();
        BtlException cause = failure;
        if (cause != null) {
            throw cause;
        }
    }

    /** Makes the owner look at the ring. Any thread may call it. */
    public void alert() {
        if (ring.signal()) {
            owner.schedule(this);
        }
    }

    /** Fails what is queued, and all that follows. Any thread may call it. */
    public void fail(BtlException cause) {
        if (failure == null) {
            failure = cause;
        }
    }

    /** Refuses a message that the peer's queue could never take, once that is known. Any thread may call it. */
    public void checkLength(int length) {
        PeerSettings known = terms;
        if (known != null && length > known.queueSize()) {
            throw new IllegalArgumentException("cannot send " + length + " bytes to " + address + ", whose"
                    + " proxy_queue_size is " + known.queueSize() + ": raise that, split the message, or use a put");
        }
    }

    /** Returns the endpoint once the {@link #owner} is final, and throws if it never will be. Any thread may call it. */
    public Optional<Endpoint> connected() {
        checkUsable();
        return Optional.ofNullable(published);
    }

    public boolean knowsPeer() {
        return terms != null;
    }

    /** Says, for an error message, why commands are not moving. Any thread may call it, and may see stale facts. */
    public String obstacle() {
        PeerSettings known = terms;
        if (known == null) {
            return "that rank's proxy has not answered; has it started one?";
        }
        return unread >= known.queueSize()
                ? "that rank is not reading the channel"
                : "the transport is waiting for that rank";
    }

    public long seal() {
        return ring.seal();
    }

    public long finished() {
        return finished;
    }

    /** Returns the failure that cost messages whose senders had already returned, if there was one. */
    public @Nullable BtlException loss() {
        BtlException cause = failure;
        return lost == 0 || cause == null
                ? null
                : new BtlException(lost + " messages for " + address + " were not sent: " + cause.getMessage(), cause);
    }

    @Override
    public int urgency() {
        return PriorityOrder.of(address.level());
    }

    @Override
    public Turn serve(ProxyThread thread, long budget) {
        if (endpoint == null && failure == null) {
            try {
                Turn turn = connect(thread);
                if (turn != Turn.BUSY) {
                    return turn;
                }
            } catch (BtlException e) {
                fail(e);
            }
        }
        this.budget = budget;
        return postCommands(thread);
    }

    /** Returns {@link Turn#BUSY} if this thread may go on to post. */
    private Turn connect(ProxyThread thread) {
        if (terms == null) {
            PeerSettings stated = thread.settingsExchange().ask(address.rank());
            if (stated == null) {
                dropWithdrawn();
                return Turn.BLOCKED;
            }
            if (address.channel() >= stated.channels()) {
                throw new BtlException("cannot reach " + address + ": that rank's proxy_channels is "
                        + stated.channels() + ". Give every rank enough channels");
            }
            terms = stated;
            // A context that the peer's proxy does not own would never answer.
            owner = state.thread(Math.floorMod(number, Math.min(state.settings().threads(), stated.threads())));
            if (owner != thread) {
                owner.schedule(this);
                return Turn.DONE;
            }
        }
        endpoint = thread.context().endpoint(address.rank(), address.level());
        published = endpoint;
        return Turn.BUSY;
    }

    /** Drops the withdrawn commands at the head of the ring, so that a drain does not wait for them. */
    private void dropWithdrawn() {
        for (ProxyCommand next; (next = ring.peek()) != null && next.isWithdrawn(); ring.remove()) {
            countFinished();
        }
        ring.giveRoom();
    }

    private Turn postCommands(ProxyThread thread) {
        while (true) {
            ProxyCommand command = ring.peek();
            if (command == null) {
                ring.giveRoom();
                if (ring.tryDeactivate()) {
                    return Turn.DONE;
                }
            } else if (hasBudget() && attempt(command)) {
                ring.remove();
                spend(ProxyProtocol.MESSAGE_OVERHEAD);
            } else {
                ring.giveRoom();
                return hasBudget() ? blocked(thread) : Turn.BUSY;
            }
        }
    }

    /** Returns whether the command may leave the ring. */
    private boolean attempt(ProxyCommand command) {
        if (!command.beginAttempt()) {
            countFinished();
            return true;
        }
        BtlException cause = failure;
        if (cause != null) {
            finish(command, cause);
            return true;
        }
        Posted posted;
        try {
            posted = command.post(this);
        } catch (RuntimeException e) {
            // A fault of one command, such as a stale key, is for its caller alone.
            if (e instanceof PeerException gone) {
                fail(gone);
            }
            finish(command, e);
            return true;
        }
        if (posted == Posted.ENDED) {
            finish(command, null);
            return true;
        }
        command.endAttempt(posted != Posted.NOTHING);
        return posted == Posted.IN_FLIGHT;
    }

    /** A ring that waits for credit makes no call that would tell it that the peer is gone. */
    private Turn blocked(ProxyThread thread) {
        BtlException gone = thread.terminalError(endpoint());
        if (gone == null) {
            return Turn.BLOCKED;
        }
        fail(gone);
        return Turn.BUSY;
    }

    @Override
    public void abort(BtlException cause) {
        fail(cause);
        budget = Long.MAX_VALUE;
        var _ = postCommands(owner);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // One writer.
    void finish(ProxyCommand command, @Nullable RuntimeException error) {
        if (!command.end(error) && error != null) {
            // Nobody waits for this message, so the next caller must hear, and nothing may follow the gap.
            fail(error instanceof BtlException fault ? fault : new BtlException("a send failed: " + error, error));
            lost++;
        }
        countFinished();
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // One writer.
    private void countFinished() {
        finished++;
    }

    public Endpoint endpoint() {
        return Objects.requireNonNull(endpoint);
    }

    boolean hasBudget() {
        return budget > 0;
    }

    void spend(long bytes) {
        budget -= bytes;
    }

    /** A message may begin while any room is left, so that a long one cannot wait for credit that is never returned. */
    boolean hasCredit(int length) {
        checkLength(length);
        return unread < Objects.requireNonNull(terms).queueSize();
    }

    /** The layer keeps messages in order by itself, but nothing else. */
    void orderMessage() {
        if (accessSinceFence) {
            fence();
        }
    }

    void orderAccess() {
        if (accessSinceFence || messageSinceFence) {
            fence();
        }
    }

    private void fence() {
        endpoint().fence();
        accessSinceFence = false;
        messageSinceFence = false;
    }

    void beganMessage(int length) {
        unread += ProxyProtocol.cost(length);
        messageSinceFence = true;
    }

    void postedAccess(long length) {
        spend(length);
        accessSinceFence = true;
    }

    /** Takes back credit that arrived at {@code thread}, and returns whether the peer owed that much there. */
    public boolean returnCredit(ProxyThread thread, long cost) {
        if (thread != owner || cost <= 0 || cost > unread) {
            return false;
        }
        unread -= cost;
        return true;
    }
}
