package io.jbtl.spi;

/** What the owner knows of one attachment to one of its regions. Only its channel's context changes it. */
final class Hold {
    final Channel channel;
    final Region region;
    final long handle;
    final int slot;

    /** Whether the holder was told how to reach the memory without this rank's help. */
    final boolean unseen;

    Hold(Channel channel, Region region, long handle, int slot, boolean unseen) {
        this.channel = channel;
        this.region = region;
        this.handle = handle;
        this.slot = slot;
        this.unseen = unseen;
    }

    /** Asks the context to tell the holder. Any thread may call it. */
    void revokeLater() {
        channel.context.oneSided.revokeLater(this);
    }

    @Override
    public String toString() {
        return channel.peer + " (through context " + channel.context.index() + ")";
    }
}
