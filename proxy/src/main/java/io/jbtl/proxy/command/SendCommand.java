package io.jbtl.proxy.command;

import io.jbtl.proxy.protocol.ProxyProtocol;
import io.jbtl.spi.Claim;
import io.jbtl.spi.Endpoint;

/** A message, which goes in as many fragments as the endpoint's limit demands. */
public final class SendCommand extends ProxyCommand {
    private static final int UNSENT = -1;

    private final long header;
    private final byte[] data;
    private int sent = UNSENT;

    /** Takes {@code data} for itself. */
    public SendCommand(long header, byte[] data) {
        this.header = header;
        this.data = data;
    }

    @Override
    Posted post(CommandSender sender) {
        Endpoint endpoint = sender.endpoint();
        if (sent == UNSENT && !begin(sender, endpoint)) {
            return Posted.NOTHING;
        }
        while (sent < data.length) {
            int length = Math.min(data.length - sent, endpoint.eagerLimit());
            if (!sender.hasBudget()
                    || endpoint.trySend(ProxyProtocol.MORE, sender.address().channel(), data, sent, length)
                            .shouldRetry()) {
                return Posted.PART;
            }
            sent += length;
            sender.spend(length);
        }
        return Posted.ENDED;
    }

    private boolean begin(CommandSender sender, Endpoint endpoint) {
        if (!sender.hasCredit(data.length)) {
            return false;
        }
        sender.orderMessage();
        int length = Math.min(data.length, endpoint.eagerLimit() - ProxyProtocol.FIRST_PREFIX);
        Claim claim = endpoint.tryClaim(ProxyProtocol.FIRST, header, ProxyProtocol.FIRST_PREFIX + length);
        if (claim == null) {
            return false;
        }
        claim.putInt(0, sender.address().channel())
                .putInt(Integer.BYTES, data.length)
                .putArray(ProxyProtocol.FIRST_PREFIX, data, 0, length)
                .commit();
        sent = length;
        sender.beganMessage(data.length);
        sender.spend(length);
        return true;
    }
}
