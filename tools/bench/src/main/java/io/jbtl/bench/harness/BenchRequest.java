package io.jbtl.bench.harness;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * What the command asks of its ranks. Any thread may use it.
 *
 * @param size in bytes, or {@link #TABLE}
 * @param virtualThreads 0 for none
 * @param time how long to measure each size
 * @param turns the folder of {@link Turns}, or empty
 */
public record BenchRequest(
        String test,
        String level,
        int size,
        int virtualThreads,
        boolean json,
        Duration warmUp,
        Duration time,
        String turns) {
    public static final int TABLE = -1;

    public List<String> toArguments() {
        return Stream.<Object>of(test, level, size, virtualThreads, json, warmUp, time, turns)
                .map(String::valueOf)
                .toList();
    }

    public static BenchRequest of(String[] arguments) {
        List<String> words = List.of(arguments);
        return new BenchRequest(
                words.get(0),
                words.get(1),
                Integer.parseInt(words.get(2)),
                Integer.parseInt(words.get(3)),
                Boolean.parseBoolean(words.get(4)),
                Duration.parse(words.get(5)),
                Duration.parse(words.get(6)),
                words.get(7));
    }
}
