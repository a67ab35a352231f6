package io.jbtl.params;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Describes a parameter: its name, type, range, default and level. Immutable, so any thread may use it; keep it in a
 * constant, and read its value with {@link Params#get}.
 *
 * <p>A value outside the type's range is an error. A value beyond a limit given to {@link #clamp} is clamped.
 */
public final class Param<T> {
    /** The value of an {@link #automatic} parameter that leaves the choice to each scope. */
    public static final String AUTO = "auto";

    private final String name;
    private final ValueType<T> type;
    private final Default<T> initial;
    private final Help help;
    private final Scoping scoping;
    private final List<Limit<T>> limits;

    private record Default<T>(T value, String reason, boolean automatic) {}

    private record Help(int level, String text) {}

    private record Scoping(String prefix, @Nullable String scope, boolean inherits) {}

    record Limit<T>(UnaryOperator<T> apply, String reason) {}

    private Param(
            String name, ValueType<T> type, Default<T> initial, Help help, Scoping scoping, List<Limit<T>> limits) {
        this.name = name;
        this.type = type;
        this.initial = initial;
        this.help = help;
        this.scoping = scoping;
        this.limits = limits;
    }

    /** A parameter with a type of the caller's. */
    public static <T> Param<T> of(String name, T initial, ValueType<T> type) {
        if (!name.matches("[a-z][a-z0-9_]*")) {
            throw new IllegalArgumentException("a parameter's name has lower-case letters, digits and _: " + name);
        }
        return new Param<>(
                name,
                type,
                new Default<>(initial, "", false),
                new Help(9, ""),
                new Scoping("", null, false),
                List.of());
    }

    /** A switch, such as {@code true}, {@code no} or {@code 1}. */
    public static Param<Boolean> bool(String name, boolean initial) {
        return of(name, initial, Types.BOOLEAN);
    }

    /** A whole number from {@code min} to {@code max}. */
    public static Param<Integer> integer(String name, int initial, int min, int max) {
        return of(name, initial, Types.integer(min, max));
    }

    /** A number of bytes: {@code 8192}, {@code 0x2000}, {@code 8k} or {@code 8 KB}. */
    public static Param<Long> size(String name, long initial, long min, long max) {
        return of(name, initial, Types.size(min, max));
    }

    /** A time with its unit: {@code 500ms}, {@code 30s}. */
    public static Param<Duration> duration(String name, Duration initial, Duration min, Duration max) {
        return of(name, initial, Types.duration(min, max, null));
    }

    /** A time whose unit may be left out, because Open MPI has the parameter as a number of {@code plainUnit}. */
    public static Param<Duration> duration(
            String name, Duration initial, Duration min, Duration max, ChronoUnit plainUnit) {
        return of(name, initial, Types.duration(min, max, plainUnit));
    }

    /** One constant of an enum, written in lower case with {@code -} for {@code _}. */
    public static <E extends Enum<E>> Param<E> choice(String name, E initial) {
        return of(name, initial, Types.choice(initial.getDeclaringClass()));
    }

    /** A subset of an enum's constants, all by default, written as names or as a mask of their bits. */
    public static <E extends Enum<E>> Param<Set<E>> flags(String name, Class<E> type, ToLongFunction<E> bit) {
        return of(name, Collections.unmodifiableSet(EnumSet.allOf(type)), new FlagsType<>(type, bit));
    }

    /** A comma list of names or patterns; see {@link NameList}. */
    public static Param<NameList> names(String name, String initial) {
        return of(name, NameList.parse(initial), Types.NAMES);
    }

    /** Adds the help text and Open MPI's level: 1-3 for users, 4-6 for tuners, 7-9 for developers. */
    public Param<T> describe(int level, String text) {
        if (level < 1 || level > 9) {
            throw new IllegalArgumentException("the level of " + name + " must be 1 to 9, not " + level);
        }
        return new Param<>(name, type, initial, new Help(level, text), scoping, limits);
    }

    /** Makes {@code <prefix><rest>} the global default of a family {@code <prefix><scope>_<rest>}; see {@link #in}. */
    public Param<T> scopedAfter(String prefix) {
        if (prefix.isEmpty() || !name.startsWith(prefix)) {
            throw new IllegalArgumentException(name + " does not start with the prefix '" + prefix + "'");
        }
        return new Param<>(name, type, initial, help, new Scoping(prefix, null, false), limits);
    }

    /** Says that each scope has a default of its own, which the value {@code auto} asks for. */
    public Param<T> automatic(String reason) {
        return new Param<>(name, type, new Default<>(initial.value(), reason, true), help, scoping, limits);
    }

    /** The family's member for one scope. Its own value, from any source, beats that of a name with {@code *} in its scope, which beats the global one. */
    public Param<T> in(String scope) {
        return member(scope, true);
    }

    /** The family's member for a scope to which the global value does not apply. */
    public Param<T> apartIn(String scope) {
        return member(scope, false);
    }

    private Param<T> member(String scope, boolean inherits) {
        if (!isFamily()) {
            throw new IllegalStateException(name + " has no scopes");
        }
        String member = scoping.prefix() + Assignment.canonicalName(scope) + "_" + suffix();
        return new Param<>(member, type, initial, help, new Scoping(scoping.prefix(), scope, inherits), limits);
    }

    /** Replaces the default, and says where it comes from. */
    public Param<T> withDefault(T value, String reason) {
        return new Param<>(name, type, new Default<>(value, reason, initial.automatic()), help, scoping, limits);
    }

    /** Adds a limit. Where it changes a value that the user set, {@link Params#warnings} says so with the reason. */
    public Param<T> clamp(UnaryOperator<T> limit, String reason) {
        List<Limit<T>> more = Stream.concat(limits.stream(), Stream.of(new Limit<>(limit, reason)))
                .toList();
        return new Param<>(name, type, initial, help, scoping, more);
    }

    /** The full name, with the scope if it has one. */
    public String name() {
        return name;
    }

    /** How its values are read and written. */
    public ValueType<T> type() {
        return type;
    }

    /** Whom it is for; see {@link #describe}. */
    public int level() {
        return help.level();
    }

    /** The help text. */
    public String description() {
        return help.text();
    }

    /** The default as canonical text. */
    public String defaultText() {
        return isUndecided() ? AUTO : type.format(initial.value());
    }

    /** Where the default comes from, or nothing for a constant. */
    public String defaultReason() {
        return initial.reason();
    }

    /** Whether {@link #in} derives parameters from this one. */
    public boolean isFamily() {
        return !scoping.prefix().isEmpty() && scoping.scope() == null;
    }

    /** The scope given to {@link #in}, or null for a global parameter. */
    public @Nullable String scope() {
        return scoping.scope();
    }

    T defaultValue() {
        return initial.value();
    }

    boolean inherits() {
        return scoping.inherits();
    }

    boolean isAuto(String text) {
        return initial.automatic() && text.equalsIgnoreCase(AUTO);
    }

    boolean isUndecided() {
        return initial.automatic() && scoping.scope() == null;
    }

    String prefix() {
        return scoping.prefix();
    }

    String suffix() {
        String scope = scoping.scope();
        return name.substring(prefix().length() + (scope == null ? 0 : scope.length() + 1));
    }

    List<Limit<T>> limits() {
        return limits;
    }

    @Override
    public String toString() {
        return name;
    }
}
