package io.jbtl.params;

import com.typesafe.config.Config;
import io.jbtl.params.service.Services;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The parameters of one process, read once from every source. Any thread may call it.
 *
 * <p>{@link Source.Kind} lists the sources in order of precedence. Everything that takes a value or a file throws
 * {@link ParamException} if it cannot be used.
 */
public final class Params {
    /** The system property that names a file written by {@link #save}. */
    public static final String SAVED_PROPERTY = "jbtl.params";

    private final Sources sources;
    private final Map<String, Setting> settings = new TreeMap<>();

    Params(Sources sources, List<Param<?>> declared) {
        this.sources = sources;
        declared.forEach(this::get);
        // A file serves a whole cluster, so a bad value must show on the machine where it is written too.
        UnclaimedNames names = new UnclaimedNames(settings.values());
        for (Assignment assignment : unclaimed()) {
            names.familyOf(assignment.name()).ifPresent(family -> parse(family, assignment));
        }
    }

    /** Reads every source, with nothing set from code. */
    public static Params load() {
        return builder().build();
    }

    /** Starts a description of what the program itself sets. */
    public static Builder builder() {
        return new Builder();
    }

    /** The effective value. From now on {@link #settings} explains it. */
    public synchronized <T> T get(Param<T> param) {
        Assignment asked = sources.find(param.name());
        if (asked == null && param.scope() != null) {
            asked = sources.findPattern(param);
        }
        if (asked == null && param.inherits()) {
            asked = sources.find(param.prefix() + param.suffix());
        }
        T value = asked == null ? param.defaultValue() : parse(param, asked);
        String clampedBy = null;
        for (Param.Limit<T> limit : param.limits()) {
            T limited = limit.apply().apply(value);
            if (!limited.equals(value)) {
                value = limited;
                clampedBy = limit.reason();
            }
        }
        boolean undecided = param.isUndecided() && (asked == null || param.isAuto(asked.value()));
        String text = undecided ? Param.AUTO : param.type().format(value);
        settings.put(param.name(), new Setting(param, text, asked, clampedBy));
        return value;
    }

    /** The same as {@link #get}, with the explanation. */
    public synchronized Setting explain(Param<?> param) {
        get(param);
        return Objects.requireNonNull(settings.get(param.name()));
    }

    private static <T> T parse(Param<T> param, Assignment asked) {
        try {
            return param.isAuto(asked.value())
                    ? param.defaultValue()
                    : param.type().parse(asked.value());
        } catch (IllegalArgumentException e) {
            throw new ParamException("bad value for " + asked + ": " + e.getMessage(), e);
        }
    }

    /** Every parameter that a {@link ParamGroup} declares or that has been read, sorted by name. */
    public synchronized List<Setting> settings() {
        return List.copyOf(settings.values());
    }

    /** Values for a scope that nobody has read, such as a memory domain that this machine lacks. */
    public synchronized List<Assignment> unused() {
        UnclaimedNames names = new UnclaimedNames(settings.values());
        return unclaimed().stream()
                .filter(assignment -> names.familyOf(assignment.name()).isPresent())
                .toList();
    }

    /** Values whose names no component here knows, as most in a file that was written for Open MPI. */
    public synchronized List<Assignment> passedOver() {
        UnclaimedNames names = new UnclaimedNames(settings.values());
        return unclaimed().stream()
                .filter(assignment -> names.familyOf(assignment.name()).isEmpty())
                .toList();
    }

    /** What the user should hear once: values of theirs that were clamped, and names that look like mistakes. */
    public synchronized List<String> warnings() {
        List<String> warnings = new ArrayList<>(sources.warnings());
        for (Setting setting : settings.values()) {
            Assignment asked = setting.asked();
            if (asked != null && setting.overrulesUser()) {
                String which = asked.name().equals(setting.name()) ? "" : " for " + setting.name();
                warnings.add(asked + " is clamped to " + setting.value() + which + ": " + setting.clampedBy());
            }
        }
        warnings.addAll(new UnclaimedNames(settings.values()).warnings(unclaimed()));
        return List.copyOf(warnings);
    }

    /** Adds a sentence to the {@link #warnings}, for a component that finds fault with a value. It appears once. */
    public synchronized void warn(String warning) {
        sources.warnings().add(warning);
    }

    private List<Assignment> unclaimed() {
        return sources.all().stream()
                .filter(assignment -> !settings.containsKey(assignment.name()))
                .filter(assignment -> assignment.name().indexOf('*') < 0
                        || settings.values().stream().noneMatch(setting -> assignment.isPatternFor(setting.param())))
                .toList();
    }

    /**
     * Writes the values, each with its source, for a launcher to hand to its ranks. A JVM whose system property {@link
     * #SAVED_PROPERTY} names the file takes them at their own precedence, and does not read the user's and the site's
     * files again.
     */
    public void save(Path file) {
        SavedParams.write(sources.all(), file);
    }

    /** Collects what the program itself says. One thread at a time may call it. */
    public static final class Builder {
        private final List<Assignment> assignments = new ArrayList<>();
        private final List<Path> tuneFiles = new ArrayList<>();
        private @Nullable Config config;
        private boolean isolated;

        private Builder() {}

        /** Sets a value, as it would be written in a file. It beats every other source. */
        public Builder set(String name, Object value) {
            assignments.add(Assignment.of(name, value.toString(), new Source(Source.Kind.CODE, "", 0)));
            return this;
        }

        /** Sets a value that the user gave as {@code --mca NAME VALUE}. */
        public Builder mca(String name, String value) {
            assignments.add(Assignment.of(name, value, new Source(Source.Kind.COMMAND_LINE, "", 0)));
            return this;
        }

        /** Adds a tuning file, which beats those added before it. Its name decides its format. */
        public Builder tune(Path file) {
            tuneFiles.add(file);
            return this;
        }

        /** Uses this in place of the {@code application.conf} on the class path. */
        public Builder config(Config application) {
            config = application;
            return this;
        }

        /** Reads only what this builder is given, so that a test does not depend on the machine that runs it. */
        public Builder isolated() {
            isolated = true;
            return this;
        }

        /** Reads every source, and checks the values of every declared parameter. */
        public Params build() {
            return build(isolated ? null : Surroundings.ofThisProcess());
        }

        Params build(@Nullable Surroundings surroundings) {
            List<Param<?>> declared = new ArrayList<>();
            for (ParamGroup group : Services.load(
                    ParamGroup.class,
                    ServiceLoader.load(ParamGroup.class, Services.loaderFor(ParamGroup.class)),
                    "io.jbtl.spi.internal.BaseParams",
                    "io.jbtl.discovery.params.UctParams",
                    "io.jbtl.btl.nio.plan.NioParams",
                    "io.jbtl.btl.jvm.JvmParams",
                    "io.jbtl.mpi.internal.MpiParams",
                    "io.jbtl.proxy.internal.ProxyParams",
                    "io.jbtl.tck.internal.MemoryParams")) {
                declared.addAll(group.params());
            }
            Sources sources = new Sources(declared);
            if (surroundings != null) {
                sources.read(surroundings, config == null);
            }
            if (config != null) {
                sources.read(config);
            }
            tuneFiles.forEach(file -> sources.read(file, Source.Kind.TUNE_FILE));
            assignments.forEach(sources::add);
            return new Params(sources, declared);
        }
    }
}
