package io.jbtl.cli.info;

import io.jbtl.discovery.inventory.Inventory;
import io.jbtl.discovery.inventory.Placement;
import io.jbtl.discovery.inventory.UctResources;
import io.jbtl.discovery.plan.MdUsage;
import io.jbtl.discovery.plan.ModulePlan;
import io.jbtl.discovery.plan.Plan;
import io.jbtl.discovery.plan.Planner;
import io.jbtl.params.Assignment;
import io.jbtl.params.NameList;
import io.jbtl.params.Param;
import io.jbtl.params.Params;
import io.jbtl.params.Setting;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that {@code jbtl info} knows, before it is put in one form or another. */
record InfoReport(
        Inventory inventory,
        boolean oneMachine,
        Plan plan,
        NioSummary nio,
        List<Setting> settings,
        List<Unused> unused,
        List<Assignment> passedOver,
        List<String> warnings) {
    /** The version in the inventory of a machine that has no UCX. */
    static final String NO_UCX = "absent";

    /** A value that has no effect on this machine. */
    record Unused(Assignment assignment, String reason) {}

    static InfoReport of(Inventory inventory, Params params, boolean oneMachine, int level, boolean thisMachine) {
        Plan plan = Planner.plan(
                new UctResources.Recorded(inventory, thisMachine ? Placement.here(0) : Placement.UNKNOWN),
                params,
                oneMachine);
        List<String> withoutNio = params.warnings();
        NioSummary nio = thisMachine
                ? NioSummary.of(params, oneMachine, !inventory.ucxVersion().equals(NO_UCX))
                : NioSummary.UNKNOWN;
        List<Setting> all = params.settings();
        Map<String, String> reasons = new HashMap<>();
        all.stream().map(Setting::param).filter(Param::isFamily).forEach(family -> {
            for (MdUsage verdict : plan.verdicts()) {
                reasons.put(family.in(verdict.domain()).name(), whyUnused(verdict));
            }
        });
        return new InfoReport(
                inventory,
                oneMachine,
                plan,
                nio,
                all.stream()
                        .filter(setting -> setting.param().level() <= level || setting.asked() != null)
                        .toList(),
                params.unused().stream()
                        .map(value -> new Unused(
                                value, reasons.getOrDefault(value.name(), "this machine has no such memory domain")))
                        .toList(),
                params.passedOver(),
                nio.inUse()
                        ? params.warnings()
                        : Stream.concat(withoutNio.stream(), all.stream().flatMap(InfoReport::warnIfUctIsOff))
                                .toList());
    }

    /** Returns why no job can run here. */
    Optional<String> problem() {
        return nio.inUse() ? Optional.ofNullable(nio.problem()) : plan.problem();
    }

    private static Stream<String> warnIfUctIsOff(Setting setting) {
        return setting.name().equals("btl") && !NameList.parse(setting.value()).includes("uct")
                ? Stream.of(setting.asked() + " leaves out uct, the component that this report describes")
                : Stream.empty();
    }

    private static String whyUnused(MdUsage verdict) {
        return verdict.role() == MdUsage.Role.DATA
                ? "it does not apply to " + verdict.domain()
                : verdict.domain() + " is " + word(verdict.role());
    }

    /** False for a global default that leaves the choice to each domain. */
    static boolean hasValue(Setting setting) {
        return !setting.value().equals(Param.AUTO)
                || setting.param().defaultReason().isEmpty();
    }

    /** One domain's parameters, or for null the global ones. */
    List<Setting> settingsOf(@Nullable String domain) {
        return settings.stream()
                .filter(setting -> Objects.equals(setting.param().scope(), domain))
                .toList();
    }

    Optional<ModulePlan> module(String domain) {
        return plan.modules().stream()
                .filter(module -> module.name().equals(domain))
                .findFirst();
    }

    MdUsage verdict(String domain) {
        return plan.verdicts().stream()
                .filter(verdict -> verdict.domain().equals(domain))
                .findFirst()
                .orElseThrow();
    }

    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
