package io.jbtl.mpi.diagnosis;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** One rank's part of a profile. Times are in nanoseconds. */
final class RankProfile {
    /** Size class {@code n} holds the messages of {@code 2^(n-1)} to {@code 2^n - 1} bytes. */
    static final int SIZE_CLASSES = Long.SIZE;

    final Map<CallSite, Long> timeBySite = new HashMap<>();

    /** By the awaited rank, which may be {@link Team#ANY_SOURCE}. */
    final Map<Integer, Long> waitByPeer = new HashMap<>();

    final long[] pointToPoint = new long[SIZE_CLASSES];
    final long[] inCollectives = new long[SIZE_CLASSES];
    final long[] bytes = new long[SIZE_CLASSES];
    long elapsed;

    long timeInMpi() {
        return timeBySite.values().stream().mapToLong(time -> time).sum();
    }

    void write(DataOutputStream out) throws IOException {
        out.writeLong(elapsed);
        out.writeInt(timeBySite.size());
        for (Map.Entry<CallSite, Long> entry : timeBySite.entrySet()) {
            entry.getKey().write(out);
            out.writeLong(entry.getValue());
        }
        out.writeInt(waitByPeer.size());
        for (Map.Entry<Integer, Long> entry : waitByPeer.entrySet()) {
            out.writeInt(entry.getKey());
            out.writeLong(entry.getValue());
        }
        for (int size = 0; size < SIZE_CLASSES; size++) {
            out.writeLong(pointToPoint[size]);
            out.writeLong(inCollectives[size]);
            out.writeLong(bytes[size]);
        }
    }

    static RankProfile read(DataInputStream in) throws IOException {
        var profile = new RankProfile();
        profile.elapsed = in.readLong();
        for (int left = ToolMessages.readCount(in); left > 0; left--) {
            profile.timeBySite.put(CallSite.read(in), in.readLong());
        }
        for (int left = ToolMessages.readCount(in); left > 0; left--) {
            profile.waitByPeer.put(in.readInt(), in.readLong());
        }
        for (int size = 0; size < SIZE_CLASSES; size++) {
            profile.pointToPoint[size] = in.readLong();
            profile.inCollectives[size] = in.readLong();
            profile.bytes[size] = in.readLong();
        }
        return profile;
    }
}
