package io.jbtl.cli.options;

import io.jbtl.params.service.EditDistance;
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
        ToIntFunction<String> distance = name ->
                typed.length() > 2 && bare(name).startsWith(typed) ? 0 : EditDistance.between(typed, bare(name));
        return Arrays.stream(LaunchOption.values())
                .filter(option -> withJobOptions || !option.isOfJob())
                .flatMap(option -> option.allNames().stream())
                .filter(name -> distance.applyAsInt(name) <= Math.max(2, typed.length() / 3))
                .min(Comparator.comparingInt(distance));
    }

    private static String bare(String word) {
        return word.replaceFirst("^-+", "").replaceFirst("(?s)=.*", "");
    }
}
