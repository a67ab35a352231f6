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
        return name.toLowerCase(Locale.ROOT).replace('.', '_').replace('-', '_');
    }

    @Override
    public String toString() {
        return Text.shown(name) + " = " + Text.quoted(value) + " (" + source + ")";
    }
}
