package io.jbtl.cli.info;

import com.fasterxml.jackson.jr.ob.JSON;
import io.jbtl.discovery.inventory.IfaceInfo;
import io.jbtl.discovery.inventory.MdInfo;
import io.jbtl.discovery.inventory.TlInfo;
import io.jbtl.discovery.plan.MdUsage;
import io.jbtl.discovery.plan.ModulePlan;
import io.jbtl.params.Assignment;
import io.jbtl.params.Setting;
import io.jbtl.params.Source;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The report for a program. The keys that {@link InventoryReader} reads are a stored format. */
final class JsonReport {
    private JsonReport() {}

    static String of(InfoReport report) throws IOException {
        Fields root = new Fields()
                .with("format", InventoryReader.FORMAT)
                .with("version", InventoryReader.VERSION)
                .with("ucx_version", report.inventory().ucxVersion())
                .with("one_machine", report.oneMachine())
                .with(
                        "modules",
                        report.plan().modules().stream().map(ModulePlan::name).toList())
                .with(
                        "domains",
                        report.inventory().domains().stream()
                                .map(md -> domain(report, md))
                                .toList())
                .with(
                        "nio",
                        new Fields()
                                .with("in_use", report.nio().inUse())
                                .with("modules", report.nio().modules())
                                .map)
                .with("failures", report.inventory().failures())
                .with(
                        "parameters",
                        report.settings().stream().map(JsonReport::setting).toList())
                .with("unused", report.unused().stream().map(JsonReport::unused).toList())
                .with(
                        "passed_over",
                        report.passedOver().stream().map(Assignment::name).toList())
                .with("warnings", report.warnings())
                .with("problem", report.problem().orElse(null));
        return JSON.std
                        .with(JSON.Feature.PRETTY_PRINT_OUTPUT, JSON.Feature.WRITE_NULL_PROPERTIES)
                        .asString(root.map)
                + "\n";
    }

    private static Map<String, ?> domain(InfoReport report, MdInfo md) {
        MdUsage verdict = report.verdict(md.name());
        return new Fields()
                .with("name", md.name())
                .with("component", md.component())
                .with("role", InfoReport.word(verdict.role()))
                .with("reason", verdict.reason())
                .with(
                        "priority_levels",
                        report.module(md.name()).map(TextReport::priorities).orElse(null))
                .with("failure", md.failure())
                .with("capabilities", words(md.capabilities()))
                .with("max_alloc", md.maxAlloc())
                .with("max_reg", md.maxReg())
                .with("rkey_size", md.rkeySize())
                .with(
                        "transports",
                        IntStream.range(0, md.transports().size())
                                .mapToObj(i -> transport(
                                        md.transports().get(i),
                                        verdict.transports().get(i)))
                                .toList())
                .map;
    }

    private static Map<String, ?> transport(TlInfo tl, MdUsage.Tl verdict) {
        IfaceInfo iface = tl.iface();
        return new Fields()
                .with("name", tl.name())
                .with("device", tl.device())
                .with("type", InfoReport.word(tl.type()))
                .with("uses", words(verdict.uses()))
                .with("reason", verdict.uses().isEmpty() ? verdict.reason() : null)
                .with("failure", tl.failure())
                .with("iface", iface == null ? null : iface(iface))
                .map;
    }

    private static Map<String, ?> iface(IfaceInfo iface) {
        return new Fields()
                .with("am", sizes(iface.am()))
                .with("put", sizes(iface.put()))
                .with("get", sizes(iface.get()))
                .with("atomics32", atomics(iface.atomics32()))
                .with("atomics64", atomics(iface.atomics64()))
                .with("capabilities", words(iface.capabilities()))
                .with("latency_ns", iface.latencyNanos())
                .with("bytes_per_second", iface.bytesPerSecond())
                .with("priority", iface.priority())
                .map;
    }

    private static Map<String, ?> sizes(IfaceInfo.Sizes sizes) {
        return new Fields()
                .with("max_short", sizes.maxShort())
                .with("max_bcopy", sizes.maxBcopy())
                .with("max_zcopy", sizes.maxZcopy())
                .map;
    }

    private static Map<String, ?> atomics(IfaceInfo.Atomics atomics) {
        return new Fields().with("posted", words(atomics.posted())).with("fetching", words(atomics.fetching())).map;
    }

    private static Map<String, ?> setting(Setting setting) {
        Assignment asked = setting.asked();
        return new Fields()
                .with("name", setting.name())
                .with("value", setting.value())
                .with("domain", setting.param().scope())
                .with("source", source(setting.source()))
                .with("asked_as", asked == null ? null : asked.name())
                .with("asked_for", asked == null ? null : asked.value())
                .with("clamped_by", setting.clampedBy())
                .with("explanation", setting.explanation())
                .with("type", setting.param().type().describe())
                .with("level", setting.param().level())
                .with("description", setting.param().description())
                .map;
    }

    private static Map<String, ?> unused(InfoReport.Unused unused) {
        return new Fields()
                .with("name", unused.assignment().name())
                .with("value", unused.assignment().value())
                .with("source", source(unused.assignment().source()))
                .with("reason", unused.reason())
                .map;
    }

    private static Map<String, ?> source(Source source) {
        return new Fields()
                .with("kind", InfoReport.word(source.kind()))
                .with("name", source.name().isEmpty() ? null : source.name())
                .with("line", source.line() == 0 ? null : source.line())
                .map;
    }

    private static List<String> words(Collection<? extends Enum<?>> constants) {
        return constants.stream().sorted().map(InfoReport::word).toList();
    }

    private static final class Fields {
        final Map<String, @Nullable Object> map = new LinkedHashMap<>();

        Fields with(String key, @Nullable Object value) {
            map.put(key, value);
            return this;
        }
    }
}
