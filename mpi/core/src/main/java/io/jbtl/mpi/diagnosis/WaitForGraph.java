package io.jbtl.mpi.diagnosis;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedSet;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * What one rank knows of the ranks that are blocked, and the pure logic that finds a deadlock in that.
 *
 * <p>A rank's <i>epoch</i> changes whenever it calls, sends or matches anything. A blocked rank goes on as soon as any
 * rank that it waits for does. An edge counts only once the awaited rank has answered a question from the epoch in which
 * it still is: the answer travels behind all its earlier messages, so none of those is in flight.
 */
final class WaitForGraph {
    /** Stands for the epoch of an awaited rank that has not answered, or is running. */
    static final long UNKNOWN = -1;

    /** @param awaited the ranks that it waits for, each with the epoch in which that answered */
    record Blocked(long epoch, SortedMap<Integer, Long> awaited, String description) {}

    private final Map<Integer, Blocked> blocked = new HashMap<>();

    /** Notes a rank's state. Null means that it is running. */
    void put(int rank, @Nullable Blocked state) {
        if (state == null) {
            blocked.remove(rank);
        } else {
            blocked.put(rank, state);
        }
    }

    void clear() {
        blocked.clear();
    }

    Blocked get(int rank) {
        return Objects.requireNonNull(blocked.get(rank));
    }

    /**
     * Returns {@code self} and the ranks that it waits for, directly or not, nearest first. It does not look past a lower
     * rank, since the lowest rank of a deadlock is the one to report it.
     */
    SequencedSet<Integer> reachedFrom(int self) {
        SequencedSet<Integer> reached = new LinkedHashSet<>(List.of(self));
        for (var queue = new ArrayDeque<>(reached); !queue.isEmpty(); ) {
            int rank = queue.poll();
            if (rank >= self && blocked.containsKey(rank)) {
                get(rank).awaited().keySet().stream().filter(reached::add).forEach(queue::add);
            }
        }
        return reached;
    }

    /** Returns a shortest cycle from {@code self} back to it, if it is the lowest rank of a deadlock, and otherwise nothing. */
    List<Integer> deadlockCycle(int self) {
        Set<Integer> reached = reachedFrom(self);
        Map<Integer, List<Integer>> waiters = new HashMap<>();
        for (int rank : reached) {
            if (rank < self || !blocked.containsKey(rank)) {
                return List.of();
            }
            for (Map.Entry<Integer, Long> edge : get(rank).awaited().entrySet()) {
                Blocked awaited = blocked.get(edge.getKey());
                if (awaited == null || awaited.epoch() != edge.getValue()) {
                    return List.of();
                }
                waiters.computeIfAbsent(edge.getKey(), _ -> new ArrayList<>()).add(rank);
            }
        }
        // A search backwards gives each rank its next step towards self. If one has none, self only waits for a
        // deadlock.
        Map<Integer, Integer> next = new HashMap<>();
        for (var queue = new ArrayDeque<>(List.of(self)); !queue.isEmpty(); ) {
            int rank = queue.poll();
            for (int waiter : waiters.getOrDefault(rank, List.of())) {
                if (next.putIfAbsent(waiter, rank) == null) {
                    queue.add(waiter);
                }
            }
        }
        if (next.size() < reached.size()) {
            return List.of();
        }
        List<Integer> cycle = new ArrayList<>(List.of(self));
        do {
            cycle.add(Objects.requireNonNull(next.get(cycle.getLast())));
        } while (cycle.getLast() != self);
        return cycle;
    }
}
