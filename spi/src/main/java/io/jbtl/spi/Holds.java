package io.jbtl.spi;

import io.jbtl.spi.provider.Limits;
import io.jbtl.spi.provider.Memory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The owner's side of attaching: which of this rank's regions the peer of one endpoint holds. */
final class Holds {
    private final Channel channel;
    private final Map<Long, Hold> byHandle = new HashMap<>();
    private final List<@Nullable Hold> bySlot = new ArrayList<>();
    private final BitSet taken = new BitSet();

    Holds(Channel channel) {
        this.channel = channel;
    }

    /** {@code provider} is the one that the request came through, and so the one whose grant the holder can read. */
    void attach(long handle, byte[] keyBytes, int provider) {
        int slot = taken.nextClearBit(0);
        Wire.require(slot < Wire.SLOTS && !byHandle.containsKey(handle), "one attachment too many");
        Region region = channel.context.oneSided.regions.find(decode(keyBytes));
        if (region == null || !admit(region, handle, slot, provider)) {
            channel.outbox.send(Wire.REVOKE, handle);
        }
    }

    private static Key decode(byte[] bytes) {
        try {
            return Key.decode(bytes);
        } catch (BtlException e) {
            throw new Wire.Violation("a key that cannot be read");
        }
    }

    private boolean admit(Region region, long handle, int slot, int provider) {
        Memory memory = region.memory(provider);
        byte[] grant = memory == null ? new byte[0] : memory.grant();
        Hold hold = new Hold(channel, region, handle, slot, grant.length > 0);
        if (!region.admit(hold)) {
            return false;
        }
        byHandle.put(handle, hold);
        taken.set(slot);
        if (slot == bySlot.size()) {
            bySlot.add(null);
        }
        bySlot.set(slot, hold);
        for (int at = 0; at < grant.length; at += Limits.MIN_CAPACITY) {
            int end = Math.min(grant.length, at + Limits.MIN_CAPACITY);
            channel.outbox.send(Wire.PART, handle, Arrays.copyOfRange(grant, at, end));
        }
        channel.outbox.send(
                Wire.GRANT,
                handle,
                ByteBuffer.allocate(Integer.BYTES).putInt(slot).array());
        return true;
    }

    void revoke(Hold hold) {
        if (byHandle.containsKey(hold.handle)) {
            channel.outbox.send(Wire.REVOKE, hold.handle);
        }
    }

    void release(long handle) {
        Hold hold = byHandle.remove(handle);
        if (hold != null) {
            bySlot.set(hold.slot, null);
            taken.clear(hold.slot);
            hold.region.dismiss(hold, false);
        }
    }

    /** Returns the region of a place, having checked that the bytes lie in it. */
    Region locate(long place, long length) {
        int slot = Wire.slot(place);
        Hold hold = slot < bySlot.size() ? bySlot.get(slot) : null;
        if (hold == null) {
            throw new Wire.Violation("an operation on a region that it does not hold");
        }
        long size = hold.region.segment().byteSize();
        Wire.require(length >= 0 && length <= size - Wire.offset(place), "an operation outside its region");
        return hold.region;
    }

    /** Forgets a peer that is gone. A failure may be only a silence, so the peer may yet write where it was told. */
    void dismissAll() {
        byHandle.values().forEach(hold -> hold.region.dismiss(hold, hold.unseen));
        byHandle.clear();
        bySlot.clear();
    }
}
