package io.jbtl.mpi.diagnosis;

import io.jbtl.mpi.pml.MatchQueues;
import io.jbtl.mpi.pml.ProgramThreads;
import io.jbtl.mpi.pml.ProgressEngine;
import io.jbtl.mpi.pml.UnexpectedMessage;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Describes what this rank is doing, for a job that may be stuck. Any thread may call it. It reads the engine without
 * the progress lock, so that nothing can hold it up; a rank that is stuck changes nothing meanwhile.
 */
public final class RankState {
    private static final int MAX_LINES = 8;
    private static final int ATTEMPTS = 5;

    /** The core that each rank of this process has opened last. */
    private static final Map<Integer, WeakReference<ProgressEngine>> LATEST = new ConcurrentHashMap<>();

    private record Envelope(int source, int tag) {}

    private RankState() {}

    static void watch(int rank, ProgressEngine engine) {
        if (Thread.currentThread().getThreadGroup() instanceof RankGroup group) {
            group.engine = engine;
        } else {
            LATEST.put(rank, new WeakReference<>(engine));
        }
    }

    private static @Nullable ProgressEngine latest(int rank) {
        WeakReference<ProgressEngine> engine = LATEST.get(rank);
        return engine == null ? null : engine.get();
    }

    /** Closes the core that a rank opened last, for a program that exits without {@code MPI.Finalize}. */
    public static void closeAtExit(int rank) {
        ProgressEngine engine = latest(rank);
        if (engine != null) {
            engine.closeAtExit();
        }
    }

    /** Returns a line that says where the program is, and then lines about its pending and unmatched messages. {@code member} is any living thread of the rank. */
    public static List<String> describe(int rank, Thread member) {
        return describe(latest(rank), member);
    }

    static List<String> describe(@Nullable ProgressEngine engine, Thread member) {
        List<String> lines = new ArrayList<>(List.of(position(member)));
        for (int attempt = 0; engine != null && attempt < ATTEMPTS; attempt++) {
            try {
                List<String> unmatched = unmatched(engine);
                lines.addAll(pending(engine, lines.getFirst().startsWith("in ")));
                lines.addAll(unmatched);
                break;
            } catch (RuntimeException changing) {
                // The rank is not stuck, and has changed a queue under this thread.
            }
        }
        lines.replaceAll(line -> line.replaceAll("\\R", " "));
        return lines;
    }

    /** Returns the stacks of all threads but those of other ranks than {@code member}'s. */
    public static Map<Thread, StackTraceElement[]> stacksOfRank(Thread member) {
        Map<Thread, StackTraceElement[]> stacks = new HashMap<>(Thread.getAllStackTraces());
        stacks.keySet().removeIf(new ProgramThreads(member)::isOfAnotherRank);
        return stacks;
    }

    private static String position(Thread member) {
        Set<String> calls = new TreeSet<>();
        Set<String> elsewhere = new TreeSet<>();
        stacksOfRank(member).forEach((thread, stack) -> {
            CallSite site = CallSite.of(stack);
            if (thread.equals(Thread.currentThread()) && !thread.equals(member)) {
                return; // It only asks.
            } else if (site.isInCall()) {
                calls.add(site.toString());
            } else if (!site.line().isEmpty() && !thread.isDaemon()) {
                elsewhere.add(site.line());
            }
        });
        if (!calls.isEmpty()) {
            return "in " + String.join(", and in ", firstOf(List.copyOf(calls)));
        }
        return elsewhere.isEmpty()
                ? "outside the program's code"
                : "outside MPI, at " + String.join(", and at ", firstOf(List.copyOf(elsewhere)));
    }

    /** A collective's own messages are left out. They differ from rank to rank, and say nothing about the program. */
    private static List<String> pending(ProgressEngine engine, boolean inCall) {
        return firstOf(PendingOperation.of(engine).stream()
                .filter(operation -> !operation.isOfCollective())
                .sorted(Comparator.comparing(operation -> !operation.awaited()))
                .map(operation -> (inCall && operation.awaited() ? "waits for " : "has started ") + operation)
                .distinct()
                .toList());
    }

    private static List<String> unmatched(ProgressEngine engine) {
        Map<Envelope, LongSummaryStatistics> sizes = new LinkedHashMap<>();
        for (MatchQueues queues : engine.contextIds.all()) {
            for (UnexpectedMessage message : queues.unexpectedMessages()) {
                if (message.tag >= 0) {
                    sizes.computeIfAbsent(
                                    new Envelope(message.from.rank, message.tag), _ -> new LongSummaryStatistics())
                            .accept(message.length());
                }
            }
        }
        List<String> lines = new ArrayList<>();
        sizes.forEach((from, size) ->
                lines.add("has " + size.getCount() + " unmatched message" + (size.getCount() == 1 ? "" : "s")
                        + " from rank " + from.source() + " with tag " + from.tag() + ", " + size.getSum() + " bytes"));
        return firstOf(lines);
    }

    static List<String> firstOf(List<String> lines) {
        if (lines.size() <= MAX_LINES) {
            return lines;
        }
        List<String> first = new ArrayList<>(lines.subList(0, MAX_LINES));
        first.add("(" + (lines.size() - MAX_LINES) + " more)");
        return first;
    }
}
