package io.jbtl.proxy.command;

import io.jbtl.proxy.progress.ProxyState;
import io.jbtl.spi.BtlException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** The commands that refer to one region, local or remote, which its release must wait for. Any thread may use it. */
public final class RegionCommands {
    private final ProxyState state;
    private final String name;
    private final Map<ProxyCommand, CommandSender> commands = new ConcurrentHashMap<>();
    private final AtomicBoolean closed = new AtomicBoolean();

    public RegionCommands(ProxyState state, String name) {
        this.state = state;
        this.name = name;
    }

    /** The caller must {@link #remove} the command, even if this throws. */
    public void add(ProxyCommand command, CommandSender sender) {
        commands.put(command, sender); // First, so that a release that this does not see sees it.
        if (closed.get()) {
            throw new IllegalStateException("the " + name + " is closed");
        }
    }

    public void remove(ProxyCommand command) {
        commands.remove(command);
    }

    /** Refuses more commands, and returns whether that is news. */
    public boolean close() {
        return closed.compareAndSet(false, true);
    }

    /** Waits for the commands, and returns the failure of each peer that it gave up on. */
    public List<BtlException> drain() {
        CommandDrain drain = new CommandDrain(state, "releasing the " + name);
        commands.forEach((command, sender) -> drain.add(sender, () -> !commands.containsKey(command)));
        return drain.run();
    }
}
