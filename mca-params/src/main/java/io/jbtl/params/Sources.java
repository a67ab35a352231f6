package io.jbtl.params;

import com.typesafe.config.Config;
import io.jbtl.params.Source.Kind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads the sources, and keeps for each name the assignment that wins. */
final class Sources {
    private static final List<String> FILE_NAMES =
            List.of("mca-params.conf", "mca-params.hocon", "mca-params.properties");

    private static final List<String> SHARED_PREFIXES =
            List.of("btl_base_", "btl_uct_", "btl_tcp_if_", "btl_tcp_port_");

    private final Map<String, Assignment> winners = new TreeMap<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    private final Set<String> frameworks = new HashSet<>(Set.of("btl"));

    private final Set<String> declaredNames = new HashSet<>();

    Sources(List<Param<?>> declared) {
        for (Param<?> param : declared) {
            frameworks.add(framework(param.name()));
            declaredNames.add(param.name());
        }
    }

    /** The higher kind wins, and within a kind the later. */
    void add(Assignment assignment) {
        winners.merge(
                assignment.name(),
                assignment,
                (old, next) -> next.source().kind().compareTo(old.source().kind()) <= 0 ? next : old);
    }

    void read(Surroundings surroundings, boolean withApplicationConfig) {
        String saved = surroundings.properties().get(Params.SAVED_PROPERTY);
        if (saved == null) {
            readDirectory(surroundings.siteDirectory(), Kind.SITE_FILE);
            readDirectory(surroundings.userDirectory(), Kind.USER_FILE);
        } else {
            SavedParams.read(Path.of(saved)).forEach(this::add);
        }
        if (withApplicationConfig && hasApplicationConfig(surroundings.properties())) {
            read(HoconFormat.application(warnings::add));
        }
        for (String prefix : List.of("OMPI_MCA_", "JBTL_MCA_")) {
            surroundings.environment().forEach((variable, value) -> {
                if (variable.regionMatches(true, 0, prefix, 0, prefix.length())) {
                    Source source = new Source(Kind.ENVIRONMENT, variable, 0);
                    Assignment assignment = Assignment.of(variable.substring(prefix.length()), value, source);
                    if (prefix.equals("JBTL_MCA_")) {
                        add(assignment);
                    } else {
                        addFromOpenMpi(assignment);
                    }
                }
            });
        }
        readUcxVariables(surroundings.environment());
        surroundings.properties().forEach((name, value) -> {
            if (isOurs(name)) {
                add(Assignment.of(name, value, new Source(Kind.SYSTEM_PROPERTY, name, 0)));
            }
        });
    }

    /** Most programs have none, and loading the library to find that out would slow the start of each rank. */
    private static boolean hasApplicationConfig(Map<String, String> properties) {
        ClassLoader loader = Objects.requireNonNullElse(
                Thread.currentThread().getContextClassLoader(), ClassLoader.getSystemClassLoader());
        for (String format : List.of("conf", "json", "properties")) {
            if (loader.getResource("application." + format) != null) {
                return true;
            }
        }
        return !Collections.disjoint(properties.keySet(), List.of("config.resource", "config.file", "config.url"));
    }

    void read(Config application) {
        HoconFormat.assignments(application, Kind.APPLICATION_CONFIG, this::isOurs)
                .forEach(this::add);
    }

    void read(Path file, Kind kind) {
        Source source = new Source(kind, file.toAbsolutePath().toString(), 0);
        ParamFile.read(file, source).forEach(this::add);
    }

    private void readDirectory(Path directory, Kind kind) {
        FILE_NAMES.stream().map(directory::resolve).filter(Files::exists).forEach(file -> read(file, kind));
    }

    /** Open MPI's variables are mostly about Open MPI, but they are also how {@code mpirun --mca} reaches a rank. */
    private void addFromOpenMpi(Assignment assignment) {
        String name = assignment.name();
        String framework = framework(name);
        if (name.equals("btl")
                && assignment.value().startsWith("^")
                && List.of(assignment.value().toLowerCase(Locale.ROOT).split("[\\^,\\s]+", -1))
                        .contains("uct")) {
            // UCX's documents advise sites to set this, because Open MPI's own uct component clashes with its UCX one.
            warnings.add(assignment
                    + " is about Open MPI's uct component, and is passed over. To leave out jbtl's, use JBTL_MCA_btl");
        } else if (declaredNames.contains(name)
                || name.equals("btl")
                || SHARED_PREFIXES.stream().anyMatch(name::startsWith)
                || (frameworks.contains(framework) && !framework.equals("btl") && !framework.equals("mpi"))) {
            add(assignment);
        }
    }

    /** These two are read by UCX's upper layer, which jbtl does not use. */
    private void readUcxVariables(Map<String, String> environment) {
        String devices = environment.get("UCX_NET_DEVICES");
        if (devices != null) {
            add(Assignment.of("ucx_net_devices", devices, new Source(Kind.ENVIRONMENT, "UCX_NET_DEVICES", 0)));
        }
        String transports = environment.getOrDefault("UCX_TLS", "");
        if (!transports.isBlank() && !transports.strip().equals("all")) {
            warnings.add(
                    "UCX_TLS = " + Text.quoted(transports)
                            + " has no effect on jbtl. To choose a transport, set btl_uct_memory_domains or btl_uct_transports");
        }
    }

    /** System properties and the application's config are mostly about other things, secrets among them. */
    private boolean isOurs(String name) {
        return frameworks.contains(framework(Assignment.canonicalName(name)));
    }

    private static String framework(String name) {
        return name.split("_", 2)[0];
    }

    @Nullable
    Assignment find(String name) {
        return winners.get(name);
    }

    /** Returns the pattern that sets a scope's parameter: that of the highest source, and among those the longest. */
    @Nullable
    Assignment findPattern(Param<?> param) {
        Assignment best = null;
        for (Assignment each : winners.values()) {
            if (each.isPatternFor(param) && (best == null || beats(each, best))) {
                best = each;
            }
        }
        return best;
    }

    private static boolean beats(Assignment pattern, Assignment other) {
        int order = pattern.source().kind().compareTo(other.source().kind());
        return order != 0 ? order < 0 : pattern.name().length() > other.name().length();
    }

    Collection<Assignment> all() {
        return winners.values();
    }

    Set<String> warnings() {
        return warnings;
    }
}
