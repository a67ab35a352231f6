package io.jbtl.mpj;

import io.jbtl.mpi.Team;
import java.util.UUID;
import xdev.Device;
import xdev.ProcessID;

/** Translates MPJ Express's processes, contexts and tags to the core's ranks, worlds and tags, and back. */
final class MpjIds {
    /** Keeps -1 apart from the largest tag, since programs use both as marks. */
    private static final int FOLD = 0x4000_0000;

    private MpjIds() {}

    static UUID uuid(int rank) {
        return new UUID(0, rank);
    }

    static ProcessID process(int rank) {
        return new ProcessID(uuid(rank));
    }

    static int rank(ProcessID process) {
        UUID uuid = process.uuid();
        return uuid.equals(Device.ANY_SRC.uuid()) ? Team.ANY_SOURCE : (int) uuid.getLeastSignificantBits();
    }

    static int world(int context) {
        return context & Integer.MAX_VALUE;
    }

    /**
     * MPI has no negative tags, but MPJ Express takes them, so programs use them. Each shares the core's tag with a
     * number 2<sup>30</sup> away, and the message says which was meant.
     */
    static int sentTag(int tag) {
        return tag >= 0 ? tag : (tag ^ FOLD) & Integer.MAX_VALUE;
    }

    static int wantedTag(int tag) {
        return tag == Device.ANY_TAG ? Team.ANY_TAG : sentTag(tag);
    }

    static int receivedTag(int tag, boolean negative) {
        return negative ? (tag ^ FOLD) | Integer.MIN_VALUE : tag;
    }
}
