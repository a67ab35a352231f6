package io.jbtl.mpi.diagnosis;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One rank's part of a trace. Times are those of its own {@link System#nanoTime}, and a thread is an index of {@link #threads}. */
final class RankTrace {
    record Call(int thread, long start, long end, int site) {}

    /** One end of a message. The address is the same at both. */
    record MessageEnd(int thread, long time, int peer, int level, long address, long bytes) {}

    final List<String> threads = new ArrayList<>();
    final List<CallSite> sites = new ArrayList<>();
    final List<Call> calls = new ArrayList<>();

    /** A send that was cancelled is null. */
    final List<@Nullable MessageEnd> sends = new ArrayList<>();

    final List<MessageEnd> matches = new ArrayList<>();

    /** What turns its times into nanoseconds since 1970. */
    long wallClockOffset;

    /** Whether events were left out because the rank's share of the trace was used up. */
    boolean cut;

    void write(DataOutputStream out) throws IOException {
        out.writeLong(wallClockOffset);
        out.writeBoolean(cut);
        out.writeInt(threads.size());
        for (String thread : threads) {
            out.writeUTF(thread);
        }
        out.writeInt(sites.size());
        for (CallSite site : sites) {
            site.write(out);
        }
        out.writeInt(calls.size());
        for (Call call : calls) {
            out.writeInt(call.thread());
            out.writeLong(call.start());
            out.writeLong(call.end());
            out.writeInt(call.site());
        }
        write(out, sends.stream().filter(Objects::nonNull).toList());
        write(out, matches);
    }

    private static void write(DataOutputStream out, List<MessageEnd> ends) throws IOException {
        out.writeInt(ends.size());
        for (MessageEnd end : ends) {
            out.writeInt(end.thread());
            out.writeLong(end.time());
            out.writeInt(end.peer());
            out.writeInt(end.level());
            out.writeLong(end.address());
            out.writeLong(end.bytes());
        }
    }

    static RankTrace read(DataInputStream in, int ranks) throws IOException {
        var trace = new RankTrace();
        trace.wallClockOffset = in.readLong();
        trace.cut = in.readBoolean();
        for (int left = ToolMessages.readCount(in); left > 0; left--) {
            trace.threads.add(in.readUTF());
        }
        for (int left = ToolMessages.readCount(in); left > 0; left--) {
            trace.sites.add(CallSite.read(in));
        }
        for (int left = ToolMessages.readCount(in); left > 0; left--) {
            trace.calls.add(new Call(
                    in.readInt(), in.readLong(), in.readLong(), ToolMessages.readIndex(in, trace.sites.size())));
        }
        trace.sends.addAll(readEnds(in, ranks));
        trace.matches.addAll(readEnds(in, ranks));
        return trace;
    }

    private static List<MessageEnd> readEnds(DataInputStream in, int ranks) throws IOException {
        List<MessageEnd> ends = new ArrayList<>();
        for (int left = ToolMessages.readCount(in); left > 0; left--) {
            ends.add(new MessageEnd(
                    in.readInt(),
                    in.readLong(),
                    ToolMessages.readIndex(in, ranks),
                    in.readInt(),
                    in.readLong(),
                    in.readLong()));
        }
        return ends;
    }
}
