package io.jbtl.cli.options;

import java.util.List;
import java.util.Set;

/** Recognises the options of the {@code java} command that a launch line may hold with no {@code -J}. */
final class JvmOptionSyntax {
    private static final List<String> PREFIXES = List.of("-X", "-D", "-javaagent:", "-agentlib:", "-agentpath:");

    /** These may be followed by a colon or an equals sign, and a value. */
    private static final Set<String> FLAGS = Set.of(
            "-ea",
            "-da",
            "-esa",
            "-dsa",
            "-enableassertions",
            "-disableassertions",
            "-enablesystemassertions",
            "-disablesystemassertions",
            "-verbose",
            "-server",
            "-client",
            "-showversion",
            "--enable-preview",
            "--illegal-native-access",
            "--sun-misc-unsafe-memory-access");

    private static final Set<String> WITH_VALUE = Set.of(
            "--add-opens",
            "--add-exports",
            "--add-modules",
            "--add-reads",
            "--module-path",
            "--patch-module",
            "--enable-native-access");

    private JvmOptionSyntax() {}

    static boolean takesNextWord(String word) {
        return WITH_VALUE.contains(word);
    }

    static boolean isWhole(String word) {
        for (String prefix : PREFIXES) {
            if (word.startsWith(prefix)) {
                return true;
            }
        }
        int end = 0;
        while (end < word.length() && word.charAt(end) != ':' && word.charAt(end) != '=') {
            end++;
        }
        return FLAGS.contains(word.substring(0, end)) || WITH_VALUE.contains(word.substring(0, end));
    }
}
