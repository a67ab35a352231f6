package io.jbtl.params;

import java.util.Locale;

/**
 * What one source says about one parameter, before it is read as a type. Immutable, so any thread may use it.
 *
 * @param name in lower case, with underscores for dots
 * @param value without surrounding spaces and quotes
 */
public record Assignment(String name, String value, Source source) {
    static Assignment of(String name, String value, Source source) {
        return new Assignment(canonicalName(Text.unquote(name)), Text.unquote(value), source);
    }

    static String canonicalName(String name) {
        // Lists of domains take regular expressions, so users write a pattern in that way too.
        String starred = name.contains("*") ? name.replaceAll("(?i)(?<!uct)\\.\\*", "*") : name;
        return starred.toLowerCase(Locale.ROOT).replace('.', '_').replace('-', '_');
    }

    /** Whether the name has stars in the place of a scope, and matches that parameter's. A star stands for any characters. */
    boolean isPatternFor(Param<?> param) {
        if (name.indexOf('*') < 0 || param.scope() == null) {
            return false;
        }
        String ending = "_" + param.suffix();
        if (!name.startsWith(param.prefix())
                || !name.endsWith(ending)
                || name.length() <= param.prefix().length() + ending.length()) {
            return false;
        }
        String scope =
                param.name().substring(param.prefix().length(), param.name().length() - ending.length());
        String[] parts = name.substring(param.prefix().length(), name.length() - ending.length())
                .split("\\*", -1);
        int at = scope.startsWith(parts[0]) ? parts[0].length() : -1;
        for (int i = 1; i < parts.length - 1 && at >= 0; i++) {
            int found = scope.indexOf(parts[i], at);
            at = found < 0 ? -1 : found + parts[i].length();
        }
        return at >= 0 && scope.substring(at).endsWith(parts[parts.length - 1]);
    }

    @Override
    public String toString() {
        return Text.shown(name) + " = " + Text.quoted(value) + " (" + source + ")";
    }
}
