package io.jbtl.proxy;

/** Ends when the one-sided commands before it have taken effect. It has no buffer, so its caller may leave any time. */
final class Flush extends Command {
    @Override
    Posted post(Sender sender) {
        return sender.endpoint().tryFlush(error -> sender.finish(this, error)).shouldRetry()
                ? Posted.NOTHING
                : Posted.IN_FLIGHT;
    }

    @Override
    boolean isAbandonable() {
        return true;
    }
}
