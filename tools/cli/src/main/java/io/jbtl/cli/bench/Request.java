package io.jbtl.cli.bench;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * What the command asks of its ranks. Any thread may use it; it holds no buffer.
 *
 * @param size in bytes, or {@link #TABLE}
 * @param virtualThreads 0 for none
 * @param time how long to measure each size
 * @param turns the folder of {@link Turns}, or empty
 * @param launcherArguments what the rank's launcher put before ours, as MPJ Express's does
 */
public record Request(
        String test,
        String level,
        int size,
        int virtualThreads,
        boolean json,
        Duration warmUp,
        Duration time,
        String turns,
        List<String> launcherArguments) {
    static final int TABLE = -1;

    private static final int WORDS = 8;

    List<String> toArguments() {
        return Stream.<Object>of(test, level, size, virtualThreads, json, warmUp, time, turns)
                .map(String::valueOf)
                .toList();
    }

    static Request of(List<String> arguments) {
        int first = arguments.size() - WORDS;
        List<String> words = arguments.subList(first, arguments.size());
        return new Request(
                words.get(0),
                words.get(1),
                Integer.parseInt(words.get(2)),
                Integer.parseInt(words.get(3)),
                Boolean.parseBoolean(words.get(4)),
                Duration.parse(words.get(5)),
                Duration.parse(words.get(6)),
                words.get(7),
                arguments.subList(0, first));
    }
}
