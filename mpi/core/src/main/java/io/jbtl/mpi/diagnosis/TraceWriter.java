package io.jbtl.mpi.diagnosis;

import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigValueFactory;
import io.jbtl.mpi.pml.MessageHeaders;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.SortedMap;

/** Writes the Chrome trace format: a process for each rank, a slice for each call, and a flow for each message. */
final class TraceWriter {
    /** Messages with the same envelope are matched in the order in which they were sent. */
    private record Envelope(int source, int destination, int level, long address) {}

    private final SortedMap<Integer, RankTrace> ranks;
    private final Writer out;
    private final long origin;
    private String separator = "\n";

    TraceWriter(SortedMap<Integer, RankTrace> ranks, Writer out) {
        this.ranks = ranks;
        this.out = out;
        origin = ranks.values().stream()
                .flatMapToLong(rank -> rank.calls.stream().mapToLong(call -> call.start() + rank.wallClockOffset))
                .min()
                .orElse(0);
    }

    void write() throws IOException {
        out.write("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
        for (Map.Entry<Integer, RankTrace> rank : ranks.entrySet()) {
            writeCalls(rank.getKey(), rank.getValue());
        }
        writeMessages();
        out.write("\n]}\n");
    }

    private void writeCalls(int rank, RankTrace trace) throws IOException {
        event("M", "process_name", rank, 0, Map.of("args", Map.of("name", "rank " + rank)));
        for (int thread = 0; thread < trace.threads.size(); thread++) {
            event("M", "thread_name", rank, thread, Map.of("args", Map.of("name", trace.threads.get(thread))));
        }
        for (RankTrace.Call call : trace.calls) {
            CallSite site = trace.sites.get(call.site());
            double start = micros(timeOf(rank, call.start()));
            double duration = micros(call.end() - call.start());
            event(
                    "X",
                    site.call(),
                    rank,
                    call.thread(),
                    Map.of("ts", start, "dur", duration, "args", Map.of("at", site.line())));
        }
    }

    private void writeMessages() throws IOException {
        Map<Envelope, Queue<RankTrace.MessageEnd>> sends = new HashMap<>();
        ranks.forEach((rank, trace) -> trace.sends.stream()
                .filter(Objects::nonNull)
                .forEach(send -> sends.computeIfAbsent(
                                new Envelope(rank, send.peer(), send.level(), send.address()), _ -> new ArrayDeque<>())
                        .add(send)));
        long id = 0;
        for (Map.Entry<Integer, RankTrace> receiver : ranks.entrySet()) {
            int rank = receiver.getKey();
            for (RankTrace.MessageEnd match : receiver.getValue().matches) {
                var queue = sends.get(new Envelope(match.peer(), rank, match.level(), match.address()));
                RankTrace.MessageEnd send = queue == null ? null : queue.poll();
                if (send != null) {
                    writeMessage(++id, send, rank, match);
                }
            }
        }
    }

    private void writeMessage(long id, RankTrace.MessageEnd send, int receiver, RankTrace.MessageEnd match)
            throws IOException {
        int tag = MessageHeaders.tag(match.address());
        String name = match.bytes() + " bytes, " + (tag < 0 ? "collective" : "tag " + tag);
        long arrived = timeOf(receiver, match.time());
        // A send is noted just after it has left, so the receiver may have been quicker.
        long sent = Math.min(timeOf(match.peer(), send.time()), arrived);
        event("s", name, match.peer(), send.thread(), Map.of("cat", "message", "id", id, "ts", micros(sent)));
        event(
                "f",
                name,
                receiver,
                match.thread(),
                Map.of("cat", "message", "id", id, "ts", micros(arrived), "bp", "e"));
    }

    private long timeOf(int rank, long ownTime) {
        return ownTime + Objects.requireNonNull(ranks.get(rank)).wallClockOffset - origin;
    }

    private static double micros(long nanos) {
        return nanos / 1e3;
    }

    /** Events are written one at a time, so that the whole trace is never in memory as text. */
    private void event(String phase, String name, int rank, int thread, Map<String, Object> more) throws IOException {
        Map<String, Object> event = new HashMap<>(more);
        event.putAll(Map.of("ph", phase, "name", name, "pid", rank + 1, "tid", thread + 1));
        out.write(separator + ConfigValueFactory.fromMap(event).render(ConfigRenderOptions.concise()));
        separator = ",\n";
    }
}
