package io.jbtl.params;

import com.typesafe.config.Config;
import io.jbtl.params.Source.Kind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads the sources, and keeps for each name the assignment that wins. */
final class Sources {
    private static final List<String> FILE_NAMES =
            List.of("mca-params.conf", "mca-params.hocon", "mca-params.properties");

    private final Map<String, Assignment> winners = new TreeMap<>();
    private final List<String> warnings = new ArrayList<>();
    private final Set<String> frameworks = new HashSet<>(Set.of("btl"));

    Sources(List<Param<?>> declared) {
        declared.forEach(param -> frameworks.add(framework(param.name())));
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
        if (withApplicationConfig) {
            read(HoconFormat.application(warnings::add));
        }
        for (String prefix : List.of("OMPI_MCA_", "JBTL_MCA_")) {
            surroundings.environment().forEach((variable, value) -> {
                if (variable.regionMatches(true, 0, prefix, 0, prefix.length())) {
                    Source source = new Source(Kind.ENVIRONMENT, variable, 0);
                    Assignment assignment = Assignment.of(variable.substring(prefix.length()), value, source);
                    if (prefix.equals("JBTL_MCA_") || isSharedWithOpenMpi(assignment.name())) {
                        add(assignment);
                    }
                }
            });
        }
        surroundings.properties().forEach((name, value) -> {
            if (isOurs(name)) {
                add(Assignment.of(name, value, new Source(Kind.SYSTEM_PROPERTY, name, 0)));
            }
        });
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

    private static boolean isSharedWithOpenMpi(String name) {
        return name.equals("btl") || name.startsWith("btl_base_") || name.startsWith("btl_uct_");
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

    Collection<Assignment> all() {
        return winners.values();
    }

    List<String> warnings() {
        return warnings;
    }
}
