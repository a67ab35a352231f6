package io.jbtl.proxy.command;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.Completion;
import io.jbtl.spi.Fetch;
import io.jbtl.spi.Outcome;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A one-sided command: one call of the layer, which a completion ends. */
public final class RmaCommand extends ProxyCommand implements Completion {
    private final CommandSender sender;
    private final long length;
    private final List<RegionCommands> regions;
    private final Function<RmaCommand, Outcome> operation;
    private @Nullable Fetch fetch;

    /** {@code regions} cannot be released before it is over. */
    public RmaCommand(
            CommandSender sender, long length, List<RegionCommands> regions, Function<RmaCommand, Outcome> operation) {
        this.sender = sender;
        this.length = length;
        this.regions = regions;
        this.operation = operation;
    }

    /** Returns where an atomic leaves this command's result. */
    public Fetch fetch() {
        if (fetch == null) {
            fetch = new Fetch(this);
        }
        return fetch;
    }

    @Override
    void hold() {
        regions.forEach(uses -> uses.add(this, sender));
    }

    @Override
    public void release() {
        regions.forEach(uses -> uses.remove(this));
    }

    @Override
    Posted post(CommandSender unused) {
        sender.orderAccess();
        if (operation.apply(this).shouldRetry()) {
            return Posted.NOTHING;
        }
        sender.postedAccess(length);
        return Posted.IN_FLIGHT;
    }

    @Override
    public void onComplete(@Nullable BtlException error) {
        if (error == null && fetch != null) {
            result = fetch.value();
        }
        sender.finish(this, error);
    }
}
