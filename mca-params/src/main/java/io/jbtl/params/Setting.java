package io.jbtl.params;

import org.jspecify.annotations.Nullable;

/**
 * A parameter's effective value, and why it is what it is. Immutable, so any thread may use it.
 *
 * @param value canonical text: sizes in bytes, flags as a comma list; {@link Param#AUTO} for a parameter whose value
 *     is decided per scope
 * @param asked what the winning source said, or null for a default. It names the pattern or the global parameter if this one
 *     inherited from it
 * @param clampedBy the limit that changed the value, or null if none did
 */
public record Setting(
        Param<?> param,
        String value,
        @Nullable Assignment asked,
        @Nullable String clampedBy) {
    /** The parameter's name. */
    public String name() {
        return param.name();
    }

    /** Where the value came from. */
    public Source source() {
        return asked == null ? new Source(Source.Kind.DEFAULT, "", 0) : asked.source();
    }

    /** One line with the source, what was asked for, and the limit that clamped it. */
    public String explanation() {
        StringBuilder text = new StringBuilder(source().toString());
        if (asked == null) {
            text.append(param.defaultReason().isEmpty() ? "" : ": " + param.defaultReason());
        } else {
            text.append(asked.name().equals(name()) ? "" : ", through " + asked.name());
            text.append(asked.value().equals(value) ? "" : ", asked for " + Text.quoted(asked.value()));
        }
        if (clampedBy != null) {
            text.append(overrulesUser() ? ", clamped: " : ", limited: ").append(clampedBy);
        }
        return text.toString();
    }

    /** Whether a limit changed a definite value of the user's, and not a default or a wish for all there is. */
    boolean overrulesUser() {
        return asked != null
                && clampedBy != null
                && !param.isAuto(asked.value())
                && (asked.name().equals(name()) || !asked.value().equals(param.defaultText()))
                && !param.type().isOpenEnded(asked.value());
    }
}
