package io.jbtl.bench.tune;

import io.jbtl.bench.harness.Figures;
import io.jbtl.mpi.Team;
import io.jbtl.params.Setting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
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

    private static final long MOST_WARM_UP_NANOS = 2_500_000_000L;

    /** All ranks throw it at the same step. */
    private static final class TimeIsUp extends Exception {
        private static final long serialVersionUID = 1;
    }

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

    /**
     * {@code chosen} has the values that have won so far, and gains this subject's. Only rank 0 has the {@code file}. {@code end} is a
     * time of {@link System#nanoTime}.
     */
    Search(Team world, Subject subject, Map<String, String> chosen, @Nullable TuningFile file, long end) {
        this.world = world;
        this.subject = subject;
        this.chosen = chosen;
        this.file = file;
        this.end = end;
    }

    void run() {
        warmUp();
        String ending = "All was tried.";
        try {
            measureNoise();
            // Values limit each other, so a bad one can hide what mending another would gain.
            Set<Map<String, String>> atStart = Set.of(valuesOf(present));
            tried.addAll(atStart);
            if (!attempt(defaultsOfWhatIsSet(), true)) {
                tried.retainAll(atStart);
            }
            for (String name : subject.names()) {
                while (improve(name)) {
                    // The new value has neighbours of its own.
                }
            }
        } catch (TimeIsUp _) {
            ending = "The time was up before all was tried, so give a longer --time.";
        }
        note(ending + " Values changed: " + won().size(), true);
    }

    private void warmUp() {
        say("warming up");
        long warm = System.nanoTime() + Math.min(MOST_WARM_UP_NANOS, (end - System.nanoTime()) / WARM_UP_FRACTION);
        try (var side = new Side(subject, chosen)) {
            present = side.settings();
            for (int turn = 0; side.measures() && !side.onAny(System.nanoTime() - warm > 0); turn++) {
                side.takeTurn(turn % subject.tests().size(), false);
            }
        }
    }

    /** Compares the present values with themselves. */
    private void measureNoise() throws TimeIsUp {
        Comparison same = compare(chosen);
        figures = same.results().stream().map(Comparison.Result::before).toList();
        note(
                "The same values twice: " + same.describe(subject.tests())
                        + (same.isNoisy()
                                ? ". That much noise can hide a gain, so use idle machines and more --time"
                                : ""),
                false);
    }

    private Map<String, String> defaultsOfWhatIsSet() {
        Map<String, String> defaults = new HashMap<>();
        for (String name : subject.names()) {
            Setting setting = present.get(name);
            if (setting != null && setting.asked() != null) {
                defaults.put(name, setting.param().defaultText());
            }
        }
        return ofRankZero(Map.class, defaults);
    }

    /** Tries the candidates for one parameter until one gains, and returns whether one did. */
    private boolean improve(String name) throws TimeIsUp {
        Setting setting = present.get(name);
        List<String> candidates =
                ofRankZero(List.class, setting == null ? List.of() : Candidates.of(setting, world.size()));
        String defaultText =
                ofRankZero(String.class, setting == null ? "" : setting.param().defaultText());
        for (String value : candidates) {
            if (attempt(Map.of(name, value), value.equals(defaultText))) {
                return true;
            }
        }
        return false;
    }

    /** Measures a change, and keeps it if it gains twice. */
    private boolean attempt(Map<String, String> change, boolean toDefaults) throws TimeIsUp {
        if (ofRankZero(Boolean.class, isLate())) {
            throw new TimeIsUp();
        }
        Map<String, String> others = new HashMap<>(chosen);
        others.putAll(change);
        Map<String, Setting> settings;
        Map<String, String> outcome;
        Comparison first;
        try (var after = new Side(subject, others)) {
            settings = after.settings();
            outcome = valuesOf(settings);
            // A limit of the transport may have turned the value into one that is known.
            if (!tried.add(outcome)) {
                return false;
            }
            first = compare(after);
        }
        boolean promising = Comparison.showGain(first, first, toDefaults);
        Comparison last = promising ? compare(others) : first;
        boolean gains = Comparison.showGain(first, last, toDefaults);
        figures = last.results().stream()
                .map(result -> gains ? result.after() : result.before())
                .toList();
        if (gains) {
            present = settings;
            chosen.putAll(change);
            chosen.replaceAll(outcome::getOrDefault);
        }
        String what = change.keySet().stream()
                .sorted()
                .map(name -> name + " " + outcome.get(name))
                .collect(Collectors.joining(", "));
        note(
                (gains ? "Kept " : promising ? "Not confirmed: " : "Tried ") + what + ": "
                        + last.describe(subject.tests()),
                false);
        return gains;
    }

    private Comparison compare(Map<String, String> values) throws TimeIsUp {
        try (var after = new Side(subject, values)) {
            return compare(after);
        }
    }

    private Comparison compare(Side after) throws TimeIsUp {
        Comparison comparison;
        try (var before = new Side(subject, chosen)) {
            boolean inTime = after.measures();
            for (int pair = -WARM_UP_TURNS; pair < PAIRS && inTime; pair++) {
                for (int test = 0; test < subject.tests().size() && inTime; test++) {
                    (pair % 2 == 0 ? before : after).takeTurn(test, pair >= 0);
                    (pair % 2 == 0 ? after : before).takeTurn(test, pair >= 0);
                    inTime = !after.onAny(isLate());
                }
            }
            comparison = inTime ? Comparison.of(before.times, after.times) : null;
        }
        comparison = world.objects().<@Nullable Comparison>bcast(Comparison.class, comparison, 0);
        if (comparison == null) {
            throw new TimeIsUp();
        }
        return comparison;
    }

    private boolean isLate() {
        return System.nanoTime() - end > 0;
    }

    private <T> T ofRankZero(Class<? super T> type, T value) {
        return world.objects().bcast(type, value, 0);
    }

    /** Returns the values that the subject's parameters have on rank 0. It is collective. */
    private Map<String, String> valuesOf(Map<String, Setting> settings) {
        Map<String, String> values = new HashMap<>();
        subject.names().stream()
                .map(settings::get)
                .filter(Objects::nonNull)
                .forEach(setting -> values.put(setting.name(), setting.value()));
        return ofRankZero(Map.class, values);
    }

    private Map<String, String> won() {
        Map<String, String> won = new TreeMap<>(chosen);
        won.keySet().retainAll(subject.names());
        return won;
    }

    private void say(String progress) {
        if (file != null) {
            System.err.println("jbtl: " + subject.title() + ": " + progress);
        }
    }

    /** Shows a step, and saves all that is known so far. */
    private void note(String sentence, boolean isLast) {
        if (file == null) {
            return;
        }
        say(sentence);
        notes.add(sentence);
        List<String> comments = new ArrayList<>();
        if (!figures.isEmpty()) {
            comments.add("Microseconds for each message or call, with this file's values:");
        }
        for (int test = 0; test < figures.size(); test++) {
            comments.add("  %-20s %s".formatted(subject.tests().get(test), Figures.format(figures.get(test))));
        }
        comments.addAll(notes);
        if (!isLast) {
            comments.add("The run has not come any further.");
        }
        file.set(subject.title(), comments, won());
    }
}
