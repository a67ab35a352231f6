package io.jbtl.bench.tune;

import io.jbtl.params.Setting;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Says which values are worth trying for a parameter. It is a pure function. */
final class Candidates {
    private Candidates() {}

    /** Returns the default if that is not in force, and the neighbours of the present value, for a job of so many ranks. */
    static List<String> of(Setting setting, int ranks) {
        String value = setting.value();
        Stream<String> near;
        if (setting.param().type().describe().equals("boolean")) {
            near = Stream.of(Boolean.toString(!Boolean.parseBoolean(value)));
        } else if (value.matches("\\d{1,15}")) {
            near = neighbours(setting, Long.parseLong(value), ranks).mapToObj(Long::toString);
        } else {
            // One collective at a time changes sides, so that one which loses cannot hold back those that gain.
            List<String> on = List.of(value.split(",", -1));
            near = Stream.of("barrier", "bcast", "allreduce", "allgather", "alltoall")
                    .map(changed -> Stream.of(setting.param().defaultText().split(",", -1))
                            .filter(flag -> on.contains(flag) != flag.equals(changed))
                            .collect(Collectors.joining(",")));
        }
        return Stream.concat(Stream.of(setting.param().defaultText()), near)
                .filter(text -> !text.equals(value) && isValid(setting, text))
                .distinct()
                .toList();
    }

    private static LongStream neighbours(Setting setting, long number, int ranks) {
        if (setting.name().endsWith("_ranks")) {
            // A limit on the number of ranks only chooses between two algorithms.
            return LongStream.of(number < ranks ? ranks : 0);
        }
        // Within a JVM, a lower limit wins the tests, whose ranks run in step and resend unchanged arrays. But it
        // makes senders wait for receivers, and programs that swap halos took 1.2 to 1.4 times as long with it.
        long least = setting.name().startsWith("btl_jvm_")
                ? Long.parseLong(setting.param().defaultText())
                : 0;
        return LongStream.of(number * 4, number / 4).filter(next -> next > number || next >= least);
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
