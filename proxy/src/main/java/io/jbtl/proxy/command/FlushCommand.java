package io.jbtl.proxy.command;

/** Ends when the one-sided commands before it have taken effect. It has no buffer, so its caller may leave any time. */
public final class FlushCommand extends ProxyCommand {
    @Override
    Posted post(CommandSender sender) {
        return sender.endpoint().tryFlush(error -> sender.finish(this, error)).shouldRetry()
                ? Posted.NOTHING
                : Posted.IN_FLIGHT;
    }

    @Override
    boolean isAbandonable() {
        return true;
    }
}
