package io.jbtl.spi.region;

import io.jbtl.spi.BtlException;
import io.jbtl.spi.onesided.RmaEndpoint;
import io.jbtl.spi.onesided.RmaOp;
import io.jbtl.spi.onesided.RmaProtocol;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The peer's regions that one endpoint has imported, from the request for access to the release. */
public final class ImportTable {
    private final RmaEndpoint rma;
    private final Map<Long, RegionImport> held = new HashMap<>();

    /** Imports whose operations are over, but whose mapping a native call or I/O of the user's still holds. */
    private final List<RegionImport> detaching = new ArrayList<>();

    private long lastHandle;

    public ImportTable(RmaEndpoint rma) {
        this.rma = rma;
    }

    public RegionImport attach(RegionKey key) {
        if (held.size() + detaching.size() >= RmaProtocol.SLOTS || rma.control.size() >= 2 * RmaProtocol.SLOTS) {
            throw new IllegalStateException("the endpoint to " + rma.peer + " holds or is releasing "
                    + RmaProtocol.SLOTS + " regions, which is the most: close some, and make progress");
        }
        RegionImport imported = new RegionImport(rma, ++lastHandle, key.size());
        held.put(imported.handle, imported);
        rma.control.send(RmaProtocol.ATTACH, imported.handle, key.encode());
        return imported;
    }

    /** Handles a message from the owner. Its import may have been released meanwhile. */
    public void receive(int tag, long handle, byte[] payload) {
        RegionImport imported = held.get(handle);
        if (imported == null) {
            return;
        }
        switch (tag) {
            case RmaProtocol.PART -> imported.addToGrant(payload);
            case RmaProtocol.GRANT -> {
                RmaProtocol.require(payload.length == Integer.BYTES, "a malformed grant");
                imported.granted(ByteBuffer.wrap(payload).getInt());
            }
            default -> imported.revoked();
        }
    }

    /** Stops an import, and releases it once its accepted operations have taken effect. */
    public void release(RegionImport imported, RuntimeException cause) {
        if (imported.stop(cause)) {
            var _ = imported.tryEndUserMapping();
            RmaOp op = rma.newOp(RmaOp.Kind.RELEASE, null);
            op.remote = imported;
            rma.queue.add(op);
            rma.changed();
        }
    }

    public void releaseAll(RuntimeException cause) {
        held.values().forEach(imported -> release(imported, cause));
    }

    public void detach(RegionImport imported) {
        held.remove(imported.handle);
        detaching.add(imported);
    }

    /** Releases every import, because the endpoint has ended and nothing is in flight. */
    public void detachAll(BtlException cause) {
        for (RegionImport imported : List.copyOf(held.values())) {
            imported.stop(cause);
            detach(imported);
        }
    }

    public void progress() {
        for (int i = detaching.size() - 1; i >= 0; i--) {
            RegionImport imported = detaching.get(i);
            if (imported.tryDetach()) {
                detaching.remove(i);
                if (!rma.hasEnded()) {
                    rma.control.send(RmaProtocol.RELEASE, imported.handle);
                }
            }
        }
    }

    public boolean isIdle() {
        return detaching.isEmpty();
    }
}
