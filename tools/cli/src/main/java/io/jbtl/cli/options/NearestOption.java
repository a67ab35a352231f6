package io.jbtl.cli.options;

import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.ToIntFunction;

/** Finds the option that a mistyped word most likely meant. */
final class NearestOption {
    private NearestOption() {}

    /** Returns nothing if no option is near: one may differ in a third of the word's letters, or in two. */
    static Optional<String> to(String word, boolean withJobOptions) {
        String typed = bare(word);
        ToIntFunction<String> distance =
                name -> typed.length() > 2 && bare(name).startsWith(typed) ? 0 : distance(typed, bare(name));
        return Arrays.stream(LaunchOption.values())
                .filter(option -> withJobOptions || !option.isOfJob())
                .flatMap(option -> option.allNames().stream())
                .filter(name -> distance.applyAsInt(name) <= Math.max(2, typed.length() / 3))
                .min(Comparator.comparingInt(distance));
    }

    private static String bare(String word) {
        return word.replaceFirst("^-+", "").replaceFirst("(?s)=.*", "");
    }

    /** Levenshtein's distance. */
    private static int distance(String from, String to) {
        int[] row = new int[to.length() + 1];
        Arrays.setAll(row, j -> j);
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j < row.length; j++) {
                int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
