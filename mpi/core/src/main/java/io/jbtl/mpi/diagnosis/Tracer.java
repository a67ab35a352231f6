package io.jbtl.mpi.diagnosis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jbtl.mpi.pml.Channel;
import io.jbtl.mpi.pml.EngineObserver;
import io.jbtl.mpi.pml.MessageHeaders;
import io.jbtl.mpi.pml.ReceiveRequest;
import io.jbtl.mpi.pml.SendRequest;
import io.jbtl.spi.Btl;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Records a rank's calls and messages, up to its share of the trace. */
final class Tracer implements EngineObserver {
    /** The calls and the ends of messages of a whole job. Each takes about 150 bytes of the file. */
    private static final int MAX_EVENTS = 200_000;

    /** A shorter call that starts and matches nothing is left out, or a polling loop would fill the trace. */
    private static final long SHORTEST_IDLE_CALL_NANOS = 20_000;

    private static final CallSite BACKGROUND = new CallSite("progress", "");

    /** A thread's present call. */
    private static final class OpenCall {
        int thread = -1;
        long start;
        boolean inside;
        boolean eventful;
    }

    private final Btl btl;
    private final ReportGather gather;
    private final Path file;
    private final RankTrace trace = new RankTrace();
    private final Map<CallSite, Integer> siteIndices = new HashMap<>();
    private final ThreadLocal<OpenCall> openCall = ThreadLocal.withInitial(OpenCall::new);
    private int room;

    Tracer(Btl btl, ReportGather gather, Path file) {
        this.btl = btl;
        this.gather = gather;
        this.file = file;
        room = MAX_EVENTS / btl.size();
        trace.wallClockOffset = ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now()) - System.nanoTime();
    }

    @Override
    public void entered() {
        if (!trace.cut) {
            OpenCall call = openCall.get();
            call.inside = true;
            call.start = System.nanoTime();
        }
    }

    @Override
    public void leaving() {
        OpenCall call = openCall.get();
        if (call.inside) {
            long end = System.nanoTime();
            if (call.eventful || (end - call.start >= SHORTEST_IDLE_CALL_NANOS && takeRoom())) {
                addCall(call, end, CallSite.here());
            }
            call.inside = false;
            call.eventful = false;
        }
    }

    private void addCall(OpenCall call, long end, CallSite site) {
        if (siteIndices.putIfAbsent(site, trace.sites.size()) == null) {
            trace.sites.add(site);
        }
        trace.calls.add(
                new RankTrace.Call(threadOf(call), call.start, end, Objects.requireNonNull(siteIndices.get(site))));
    }

    private int threadOf(OpenCall call) {
        if (call.thread < 0) {
            call.thread = trace.threads.size();
            trace.threads.add(CallSite.shorten(Thread.currentThread().getName()));
        }
        return call.thread;
    }

    private boolean takeRoom() {
        trace.cut = trace.cut || room-- <= 0;
        return !trace.cut;
    }

    /** Makes sure that a call will enclose an event of this moment, and returns whether there is room for both. */
    private boolean enclose() {
        OpenCall call = openCall.get();
        call.eventful = call.eventful || takeRoom();
        return takeRoom();
    }

    private RankTrace.MessageEnd end(int peer, int level, long address, long bytes) {
        OpenCall call = openCall.get();
        long now = System.nanoTime();
        if (!call.inside) {
            call.start = now;
            call.eventful = false;
            addCall(call, now + 1, BACKGROUND);
        }
        return new RankTrace.MessageEnd(threadOf(call), now, peer, level, address, bytes);
    }

    @Override
    public void posting(ReceiveRequest receive) {
        OpenCall call = openCall.get();
        call.eventful = call.eventful || (call.inside && takeRoom());
    }

    @Override
    public void sent(Channel channel, long address, long bytes, @Nullable SendRequest send) {
        if (!trace.cut && enclose()) {
            int index = trace.sends.size();
            trace.sends.add(end(channel.rank, channel.level, address, bytes));
            if (send != null) {
                send.listen(() -> {
                    if (send.isCancelled()) {
                        trace.sends.set(index, null);
                    }
                });
            }
        }
    }

    @Override
    public void matched(ReceiveRequest receive) {
        if (!trace.cut && enclose()) {
            long address = MessageHeaders.address(receive.comm().queues.key(), receive.tag);
            trace.matches.add(end(receive.source, receive.comm().level, address, receive.length()));
        }
    }

    @Override
    public void closing() {
        SortedMap<Integer, RankTrace> all = gather.gather(trace::write, RankTrace::read);
        trace.cut = true;
        if (all.isEmpty()) {
            return;
        }
        // Ranks on one machine share the monotonic clock, which is more exact than a comparison of wall clocks.
        Map<Integer, Long> offsetByNode = new HashMap<>();
        all.forEach((rank, part) ->
                part.wallClockOffset = offsetByNode.computeIfAbsent(btl.node(rank), _ -> part.wallClockOffset));
        // Unlike that of Files, this writer does not fail on a name with half a surrogate pair.
        try (Writer out = new BufferedWriter(new OutputStreamWriter(Files.newOutputStream(file), UTF_8))) {
            new TraceWriter(all, out).write();
        } catch (IOException e) {
            btl.abort(1, "cannot write the trace: " + e);
        }
        boolean cut = all.values().stream().anyMatch(part -> part.cut);
        System.err.println("jbtl: wrote the trace " + file
                + (cut ? ", which ends after a rank's first " + MAX_EVENTS / btl.size() + " events" : ""));
    }
}
