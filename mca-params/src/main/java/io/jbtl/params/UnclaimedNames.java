package io.jbtl.params;

import io.jbtl.params.service.EditDistance;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Sorts the names that no parameter has claimed: for a scope that is absent here, mistyped, or another component's and
 * so passed over.
 */
final class UnclaimedNames {
    private static final int MOST_WARNINGS = 20;
    private static final int TYPO_DISTANCE = 2;

    private final List<Param<?>> known;
    private final List<Param<?>> families;
    private final List<String> scopePrefixes;

    UnclaimedNames(Collection<Setting> settings) {
        known = settings.stream().<Param<?>>map(Setting::param).toList();
        // Longest first, or x_rndv_eager_limit would be the eager_limit of "x_rndv".
        families = known.stream()
                .filter(Param::isFamily)
                .sorted(Comparator.comparingInt(family -> -family.suffix().length()))
                .toList();
        scopePrefixes = known.stream()
                .filter(param -> param.scope() != null)
                .map(param -> param.prefix() + Assignment.canonicalName(Objects.requireNonNull(param.scope())) + "_")
                .distinct()
                .toList();
    }

    /** The family to which the name belongs, if it is a good name for a scope that is absent. */
    Optional<Param<?>> familyOf(String name) {
        return families.stream()
                .filter(family -> name.startsWith(family.prefix())
                        && name.endsWith("_" + family.suffix())
                        && name.length() > family.name().length() + 1)
                .findFirst()
                .filter(family -> !continuesPresentScope(name, family) && !misspellsPresentScope(name, family));
    }

    /** posix_rdnv_eager_limit is a slip, whereas mlx5_10_eager_limit beside mlx5_1 is another adapter. */
    private boolean continuesPresentScope(String name, Param<?> family) {
        String scoped = name.substring(0, name.length() - family.suffix().length());
        return scopePrefixes.stream()
                .anyMatch(prefix -> scoped.startsWith(prefix)
                        && scoped.substring(prefix.length()).matches("[a-z_]+"));
    }

    /** posx is a slip too. Names of adapters differ in a digit, and short ones are too easily alike. */
    private boolean misspellsPresentScope(String name, Param<?> family) {
        String scoped = name.substring(0, name.length() - family.suffix().length());
        return scoped.substring(family.prefix().length()).matches("[a-z]{4,8}_")
                && scopePrefixes.stream().anyMatch(prefix -> EditDistance.between(scoped, prefix) <= TYPO_DISTANCE);
    }

    List<String> warnings(List<Assignment> unclaimed) {
        List<Assignment> suspects = unclaimed.stream()
                .filter(assignment -> familyOf(assignment.name()).isEmpty() && isSuspect(assignment))
                .toList();
        List<String> warnings = new ArrayList<>();
        for (Assignment suspect : suspects.subList(0, Math.min(suspects.size(), MOST_WARNINGS))) {
            warnings.add("unknown parameter " + suspect + " is ignored"
                    + suggest(suspect.name())
                            .map(name -> "; did you mean " + name + "?")
                            .orElse(""));
        }
        if (suspects.size() > MOST_WARNINGS) {
            warnings.add((suspects.size() - MOST_WARNINGS) + " more unknown parameters are ignored");
        }
        return warnings;
    }

    private boolean isSuspect(Assignment assignment) {
        String name = assignment.name();
        if (Stream.of("btl_uct_", "btl_nio_", "jbtl_", "ompi_mca_btl_uct_").anyMatch(name::startsWith)) {
            return true;
        }
        // A slip in the prefix itself, such as blt_uct_; but btl_tcp_ and btl_ofi_ are Open MPI's.
        String start = name.substring(0, Math.min(name.length(), "btl_uct_".length()));
        if ((name.contains("uct_") || name.contains("utc_"))
                && EditDistance.between(start, "btl_uct_") <= TYPO_DISTANCE) {
            return true;
        }
        return name.length() > 8
                && known.stream()
                        .anyMatch(param -> !param.name().startsWith("btl_uct_")
                                && Math.abs(name.length() - param.name().length()) <= TYPO_DISTANCE
                                && name.charAt(0) == param.name().charAt(0)
                                && EditDistance.between(name, param.name()) <= TYPO_DISTANCE);
    }

    private Optional<String> suggest(String name) {
        Set<String> candidates = new TreeSet<>();
        known.forEach(param -> candidates.add(param.name()));
        // The scope may be one that only another machine has; its name then ends in a digit.
        for (Param<?> family : families) {
            for (int end = family.prefix().length() + 1; end < Math.min(name.length(), 64); end++) {
                if (name.startsWith(family.prefix())
                        && name.charAt(end) == '_'
                        && Character.isDigit(name.charAt(end - 1))) {
                    candidates.add(name.substring(0, end + 1) + family.suffix());
                }
            }
        }
        return Text.nearest(name, candidates).map(Text::shown);
    }
}
