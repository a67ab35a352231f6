package io.jbtl.spi;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The holder's side of attaching: the regions that one endpoint holds, from the request to the release. */
final class Attachments {
    private final Channel channel;
    private final Map<Long, Attachment> held = new HashMap<>();

    /** Those whose operations are over, but whose mapping a native call or I/O of the user's still holds. */
    private final List<Attachment> lingering = new ArrayList<>();

    private long lastHandle;

    Attachments(Channel channel) {
        this.channel = channel;
    }

    Attachment attach(Key key) {
        if (held.size() + lingering.size() >= Wire.SLOTS || channel.outbox.size() >= 2 * Wire.SLOTS) {
            throw new IllegalStateException("the endpoint to " + channel.peer + " holds or is releasing " + Wire.SLOTS
                    + " regions, which is the most: close some, and make progress");
        }
        Attachment attachment = new Attachment(channel, ++lastHandle, key.size());
        held.put(attachment.handle, attachment);
        channel.outbox.send(Wire.ATTACH, attachment.handle, key.encode());
        return attachment;
    }

    /** Takes a message of the owner's. Its attachment may have been released while it was on its way. */
    void receive(int tag, long handle, byte[] payload) {
        Attachment attachment = held.get(handle);
        if (attachment == null) {
            return;
        }
        switch (tag) {
            case Wire.PART -> attachment.addToGrant(payload);
            case Wire.GRANT -> {
                Wire.require(payload.length == Integer.BYTES, "a malformed grant");
                attachment.granted(ByteBuffer.wrap(payload).getInt());
            }
            default -> attachment.revoked();
        }
    }

    /** Stops an attachment, and lets go of it once what it has accepted has taken effect. */
    void release(Attachment attachment, RuntimeException cause) {
        if (attachment.stop(cause)) {
            var _ = attachment.tryEndUserMapping();
            Op op = channel.newOp(Op.Kind.RELEASE, null);
            op.remote = attachment;
            channel.queue.add(op);
            channel.changed();
        }
    }

    void releaseAll(RuntimeException cause) {
        held.values().forEach(attachment -> release(attachment, cause));
    }

    void letGo(Attachment attachment) {
        held.remove(attachment.handle);
        lingering.add(attachment);
    }

    /** Lets go of everything, because the endpoint has ended and nothing is in flight. */
    void letGoOfAll(BtlException cause) {
        for (Attachment attachment : List.copyOf(held.values())) {
            attachment.stop(cause);
            letGo(attachment);
        }
    }

    void progress() {
        for (int i = lingering.size() - 1; i >= 0; i--) {
            Attachment attachment = lingering.get(i);
            if (attachment.tryDetach()) {
                lingering.remove(i);
                if (!channel.hasEnded()) {
                    channel.outbox.send(Wire.RELEASE, attachment.handle);
                }
            }
        }
    }

    boolean isIdle() {
        return lingering.isEmpty();
    }
}
