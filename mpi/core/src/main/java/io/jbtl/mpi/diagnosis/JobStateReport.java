package io.jbtl.mpi.diagnosis;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;

/** Folds the states of a job's ranks into one report. It is a pure function. */
public final class JobStateReport {
    private static final int MAX_ENTRIES = 32;
    private static final int MAX_DETAILS = 24;

    private JobStateReport() {}

    /** Each state is a rank's lines from {@link RankState#describe}. Ranks with the same first line share an entry. */
    public static String of(SortedMap<Integer, List<String>> states) {
        Map<String, List<Integer>> byPosition = new LinkedHashMap<>();
        states.forEach((rank, lines) -> byPosition
                .computeIfAbsent(lines.getFirst(), _ -> new ArrayList<>())
                .add(rank));
        List<String> entries = new ArrayList<>();
        byPosition.forEach((position, ranks) -> {
            Map<String, List<Integer>> byDetail = new LinkedHashMap<>();
            for (int rank : ranks) {
                Objects.requireNonNull(states.get(rank)).stream()
                        .skip(1)
                        .distinct()
                        .forEach(detail -> byDetail.computeIfAbsent(detail, _ -> new ArrayList<>())
                                .add(rank));
            }
            List<String> details = new ArrayList<>();
            byDetail.forEach(
                    (detail, some) -> details.add("\n    " + (some.equals(ranks) ? "" : name(some) + ": ") + detail));
            entries.add("\n  " + name(ranks) + ": " + position + join(details, MAX_DETAILS, "\n    "));
        });
        return join(entries, MAX_ENTRIES, "\n  ");
    }

    private static String join(List<String> parts, int most, String indent) {
        return String.join("", parts.subList(0, Math.min(most, parts.size())))
                + (parts.size() > most ? indent + "(" + (parts.size() - most) + " more)" : "");
    }

    /** Names ranks that are in ascending order, as in "ranks 0-2, 5". */
    private static String name(List<Integer> ranks) {
        List<String> runs = new ArrayList<>();
        for (int first = 0, last = 0; first < ranks.size(); first = ++last) {
            while (last + 1 < ranks.size() && ranks.get(last + 1) == ranks.get(last) + 1) {
                last++;
            }
            runs.add(ranks.get(first) + (last == first ? "" : "-" + ranks.get(last)));
        }
        return (ranks.size() == 1 ? "rank " : "ranks ") + String.join(", ", runs);
    }
}
