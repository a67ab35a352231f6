package io.jbtl.bench.tune;

import io.jbtl.params.Setting;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says which values are worth trying for a parameter. It is a pure function. */
final class Candidates {
    private Candidates() {}

    /** Returns the default if that is not in force, and the neighbours of the present value. */
    static List<String> of(Setting setting) {
        String value = setting.value();
        Stream<String> near;
        if (setting.param().type().describe().equals("boolean")) {
            near = Stream.of(Boolean.toString(!Boolean.parseBoolean(value)));
        } else if (value.matches("\\d{1,15}")) {
            // A limit on the number of ranks only chooses between two algorithms.
            long number = Long.parseLong(value);
            near = setting.name().endsWith("_ranks")
                    ? Stream.of("0")
                    : Stream.of(Long.toString(number * 4), Long.toString(number / 4));
        } else {
            near = Stream.of("barrier", "bcast", "allreduce", "allgather", "alltoall")
                    .map(dropped -> Arrays.stream(value.split(",", -1))
                            .filter(flag -> !flag.equals(dropped))
                            .collect(Collectors.joining(",")));
        }
        return Stream.concat(Stream.of(setting.param().defaultText()), near)
                .filter(text -> !text.equals(value) && isValid(setting, text))
                .distinct()
                .toList();
    }

    private static boolean isValid(Setting setting, String text) {
        try {
            var _ = setting.param().type().parse(text);
            return true;
        } catch (IllegalArgumentException outOfRange) {
            return false;
        }
    }
}
