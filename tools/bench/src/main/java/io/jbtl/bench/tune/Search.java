package io.jbtl.bench.tune;

import io.jbtl.bench.harness.Figures;
import io.jbtl.mpi.Team;
import io.jbtl.params.Setting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tunes one subject, a parameter at a time. For each value it opens two layers, with and without it, and lets them take turns. A gain must show again on two
 * fresh layers, since where a layer's memory happens to lie changes its speed too. All ranks run it in step, and rank 0 decides.
 */
final class Search {
    private static final int WARM_UP_TURNS = 4;
    private static final int PAIRS = 9;

    /** The JIT gets this part of the time, and at most this long. */
    private static final int WARM_UP_FRACTION = 6;

    private static final long MOST_WARM_UP_MILLIS = 2500;

    private final Team world;
    private final Subject subject;
    private final Map<String, String> chosen;
    private final @Nullable TuningFile file;
    private final long end;
    private final List<String> notes = new ArrayList<>();

    /** The subject's values as they have come out, for each set that has been measured. */
    private final Set<Map<String, String>> tried = new HashSet<>();

    private Map<String, Setting> present = Map.of();
    private List<Double> figures = List.of();
    private boolean late;

    /** {@code chosen} has the values for the file, and gains this subject's. Only rank 0 has the {@code file}. {@code end} is a time of the clock. */
    Search(Team world, Subject subject, Map<String, String> chosen, @Nullable TuningFile file, long end) {
        this.world = world;
        this.subject = subject;
        this.chosen = chosen;
        this.file = file;
        this.end = end;
    }

    private <T> T ofRankZero(Class<? super T> type, T value) {
        return world.objects().bcast(type, value, 0);
    }

    void run() {
        say("warming up");
        long warm = System.currentTimeMillis()
                + Math.min(MOST_WARM_UP_MILLIS, (end - System.currentTimeMillis()) / WARM_UP_FRACTION);
        try (var side = new Side(subject, chosen)) {
            present = side.settings();
            for (int turn = 0; side.measures() && !side.onAny(System.currentTimeMillis() > warm); turn++) {
                side.takeTurn(turn % subject.tests().size(), false);
            }
        }
        Map<String, String> atStart = ofRankZero(Map.class, valuesOf(present));
        tried.add(atStart);
        Map<String, String> defaults = new HashMap<>();
        for (String name : subject.names()) {
            Setting setting = present.get(name);
            if (setting != null && setting.asked() != null) {
                defaults.put(name, setting.param().defaultText());
            }
        }
        defaults = ofRankZero(Map.class, defaults);
        keep(defaults.keySet(), atStart);
        // Values limit each other, so a bad one can hide what mending another would gain.
        attempt(defaults, true);
        for (String name : subject.names()) {
            for (boolean gained = true; gained && !late; ) {
                Setting setting = present.get(name);
                gained = false;
                for (String value : this.<List<String>>ofRankZero(
                        List.class, setting == null ? List.of() : Candidates.of(setting))) {
                    gained = gained
                            || attempt(
                                    Map.of(name, value),
                                    ofRankZero(
                                            Boolean.class,
                                            setting != null
                                                    && value.equals(
                                                            setting.param().defaultText())));
                }
            }
        }
        if (late) {
            note("The time was up before all was tried. Give a longer --time for the rest.");
        }
    }

    private Map<String, String> valuesOf(Map<String, Setting> settings) {
        Map<String, String> values = new HashMap<>();
        subject.names().stream()
                .map(settings::get)
                .filter(Objects::nonNull)
                .forEach(setting -> values.put(setting.name(), setting.value()));
        return values;
    }

    private void keep(Set<String> names, Map<String, String> values) {
        for (String name : subject.names()) {
            if (names.contains(name) || chosen.containsKey(name)) {
                chosen.put(name, Objects.requireNonNull(values.get(name)));
            }
        }
        save();
    }

    /** Measures a change, and keeps it if it gains. */
    private boolean attempt(Map<String, String> change, boolean toDefaults) {
        Map<String, String> others = new LinkedHashMap<>(chosen);
        others.putAll(change);
        Comparison first = null;
        while (!change.isEmpty() && !outOfTime()) {
            Comparison comparison;
            Map<String, String> outcome;
            Map<String, Setting> settings;
            try (var after = new Side(subject, others)) {
                settings = after.settings();
                outcome = ofRankZero(Map.class, valuesOf(settings));
                // A limit of the transport may have turned the value into one that is known.
                comparison = first != null || tried.add(outcome) ? compareWith(after) : null;
            }
            if (comparison == null) {
                var _ = outOfTime();
                return false;
            }
            boolean gains = Comparison.showGain(first == null ? comparison : first, comparison, toDefaults);
            if (gains && first == null) {
                first = comparison;
                continue;
            }
            figures = comparison.results().stream()
                    .map(result -> gains ? result.after() : result.before())
                    .toList();
            if (gains) {
                present = settings;
                keep(change.keySet(), outcome);
            }
            String what = String.join(
                    ", ",
                    change.keySet().stream()
                            .sorted()
                            .map(name -> name + " " + outcome.get(name))
                            .toList());
            note((gains ? "Kept " : first == null ? "Tried " : "Not confirmed: ") + what + ": "
                    + comparison.describe(subject.tests()));
            return gains;
        }
        return false;
    }

    private boolean outOfTime() {
        late = ofRankZero(Boolean.class, late || System.currentTimeMillis() > end);
        return late;
    }

    /** Returns null if the time ran out. */
    private @Nullable Comparison compareWith(Side after) {
        Comparison comparison = null;
        try (var before = new Side(subject, chosen)) {
            boolean inTime = after.measures();
            for (int pair = -WARM_UP_TURNS; pair < PAIRS && inTime; pair++) {
                for (int test = 0; test < subject.tests().size() && inTime; test++) {
                    (pair % 2 == 0 ? before : after).takeTurn(test, pair >= 0);
                    (pair % 2 == 0 ? after : before).takeTurn(test, pair >= 0);
                    inTime = !after.onAny(System.currentTimeMillis() > end);
                }
            }
            comparison = inTime ? Comparison.of(before.times, after.times) : null;
        }
        return world.objects().<@Nullable Comparison>bcast(Comparison.class, comparison, 0);
    }

    private void say(String progress) {
        if (file != null) {
            System.err.println("jbtl: " + subject.title() + ": " + progress);
        }
    }

    private void note(String sentence) {
        say(sentence);
        notes.add(sentence);
        save();
    }

    private void save() {
        var text = new StringBuilder(
                figures.isEmpty() ? "" : "# Microseconds for each message or call, with this file's values:\n");
        for (int test = 0; test < figures.size(); test++) {
            text.append("#   %-20s %s%n".formatted(subject.tests().get(test), Figures.format(figures.get(test))));
        }
        notes.forEach(sentence -> text.append("# ").append(sentence).append('\n'));
        subject.names().stream()
                .filter(chosen::containsKey)
                .forEach(name ->
                        text.append(name).append(" = ").append(chosen.get(name)).append('\n'));
        if (file != null) {
            file.set(subject.title(), text.toString(), chosen.keySet());
        }
    }
}
