package io.jbtl.cli.info;

import io.jbtl.discovery.plan.MdUsage;
import io.jbtl.params.Assignment;
import io.jbtl.params.Setting;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A properties file that changes nothing until a line is uncommented. What the user has set stays in force in it. */
final class TuningTemplate {
    private static final Pattern LINE_OF_PROSE = Pattern.compile("(.{1,100})(?: +|$)");

    private final StringBuilder text = new StringBuilder();

    private TuningTemplate() {}

    static String of(InfoReport report) {
        TuningTemplate template = new TuningTemplate();
        template.comment(
                "jbtl's parameters on a machine with UCX " + report.inventory().ucxVersion()
                        + ". Remove the # before a name to set it. Keep the suffix .properties, and pass the file to --tune"
                        + " or save it as ~/.jbtl/mca-params.properties.");
        template.heading("Global parameters. A domain's own value, further down, beats the global one.");
        for (Setting setting : report.settingsOf(null)) {
            template.text.append('\n');
            template.comment(setting.param().description() + " ("
                    + setting.param().type().describe() + "; level "
                    + setting.param().level() + ")");
            template.setting(setting);
        }
        for (MdUsage verdict : report.plan().verdicts()) {
            template.heading(verdict.domain() + " [" + InfoReport.word(verdict.role()) + "]: " + verdict.reason());
            report.settingsOf(verdict.domain()).stream()
                    // A line for a domain that is not in use would have no effect, and would only earn a warning.
                    .filter(setting -> verdict.role() != MdUsage.Role.UNUSED || setting.asked() != null)
                    .forEach(template::setting);
        }
        List<Assignment> patterns = report.settings().stream()
                .flatMap(setting -> Stream.ofNullable(setting.asked()))
                .filter(asked -> asked.name().contains("*"))
                .distinct()
                .toList();
        if (!patterns.isEmpty()) {
            template.heading("Families of domains. A domain's own value beats these, and these beat the global one.");
            patterns.forEach(template::assignment);
        }
        if (!report.unused().isEmpty()) {
            template.heading("Unused on this machine");
            report.unused().forEach(unused -> template.assignment(unused.assignment()));
        }
        return template.text.toString();
    }

    private void setting(Setting setting) {
        Assignment asked = setting.asked();
        if (asked != null && asked.name().equals(setting.name())) {
            assignment(asked);
        } else {
            text.append('#');
            entry(setting.name(), setting.value());
        }
    }

    private void assignment(Assignment assignment) {
        entry(assignment.name(), assignment.value());
    }

    private void entry(String name, String value) {
        text.append(escaped(name).replaceAll("[ :=]", "\\\\$0"))
                .append(" = ")
                .append(escaped(value))
                .append('\n');
    }

    private static String escaped(String text) {
        return text.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r");
    }

    private void heading(String title) {
        text.append("\n# ").append("-".repeat(100)).append('\n');
        comment(title);
    }

    private void comment(String prose) {
        LINE_OF_PROSE
                .matcher(prose)
                .results()
                .forEach(line -> text.append("# ").append(line.group(1)).append('\n'));
    }
}
