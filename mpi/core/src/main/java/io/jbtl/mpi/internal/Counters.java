package io.jbtl.mpi.internal;

import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** One rank's counters. */
@SuppressWarnings("EnumOrdinal") // The index never leaves this class.
public final class Counters {
    private final long[] values = new long[Counter.values().length];

    public void add(Counter counter, long amount) {
        values[counter.ordinal()] += amount;
    }

    public void raise(Counter counter, long level) {
        values[counter.ordinal()] = Math.max(values[counter.ordinal()], level);
    }

    public Map<String, Long> byName() {
        Map<String, Long> all = new TreeMap<>();
        for (Counter counter : Counter.values()) {
            all.put(counter.name().toLowerCase(Locale.ROOT), values[counter.ordinal()]);
        }
        return all;
    }
}
