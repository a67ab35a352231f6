package io.jbtl.proxy;

import io.jbtl.spi.BtlException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** The commands that refer to one region, local or remote, which its release must wait for. Any thread may use it. */
final class Uses {
    private final Hub hub;
    private final String name;
    private final Map<Command, Sender> commands = new ConcurrentHashMap<>();
    private final AtomicBoolean closed = new AtomicBoolean();

    Uses(Hub hub, String name) {
        this.hub = hub;
        this.name = name;
    }

    /** The caller must {@link #remove} the command, even if this throws. */
    void add(Command command, Sender sender) {
        commands.put(command, sender); // First, so that a release that this does not see sees it.
        if (closed.get()) {
            throw new IllegalStateException("the " + name + " is closed");
        }
    }

    void remove(Command command) {
        commands.remove(command);
    }

    /** Refuses more commands, and returns whether that is news. */
    boolean close() {
        return closed.compareAndSet(false, true);
    }

    /** Waits for the commands, and returns the failure of each peer that it gave up on. */
    List<BtlException> drain() {
        Drain drain = new Drain(hub, "releasing the " + name);
        commands.forEach((command, sender) -> drain.add(sender, () -> !commands.containsKey(command)));
        return drain.run();
    }
}
