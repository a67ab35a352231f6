package io.jbtl.cli.program;

import io.jbtl.cli.api.MpiApi;
import io.jbtl.cli.api.SharedStateScan;
import io.jbtl.params.Setting;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How many ranks share a JVM, and why.
 *
 * @param reason completes "because ..."
 */
public record JvmSharing(int ranksPerJvm, String reason) {
    /** The parameters that choose a provider, a module or a domain, which ranks in one JVM would not use. */
    private static final List<String> CHOICES = List.of(
            "btl",
            "btl_nio_modules",
            "btl_nio_tcp_devices",
            "btl_uct_connection_domains",
            "btl_uct_devices",
            "btl_uct_memory_domains",
            "btl_uct_transports");

    public static JvmSharing asked(int ranksPerJvm) {
        return new JvmSharing(ranksPerJvm, "--ranks-per-jvm asks for that");
    }

    /** Decides for {@code --ranks-per-jvm auto}: {@code wanted} ranks share a JVM, unless the program or its user could tell. */
    public static JvmSharing ifUnnoticed(int wanted, Program program, ResolvedProgram resolved) throws IOException {
        String obstacle = wanted == 1 ? "no NUMA node has a second rank" : obstacle(program, resolved);
        return obstacle != null
                ? new JvmSharing(1, obstacle)
                : new JvmSharing(wanted, "the program uses no state of the whole JVM");
    }

    private static @Nullable String obstacle(Program program, ResolvedProgram resolved) throws IOException {
        if (resolved.api() == MpiApi.MPJ_EXPRESS) {
            return "the program runs on MPJ Express's jar";
        } else if (program.diagnostics().debuggedRank() >= 0) {
            return "--debug stops a whole JVM";
        }
        String option = new JvmFlags(program).optionAgainstSharing();
        if (option != null) {
            return "a JVM option with '" + option + "' applies to a whole JVM";
        }
        for (Setting setting : program.params().settings()) {
            if (setting.asked() != null
                    && CHOICES.contains(setting.name())
                    && !setting.value().equals(setting.param().defaultText())
                    && !setting.value().equals("jvm")) {
                return "the parameter " + setting.name() + " chooses a transport";
            }
        }
        return SharedStateScan.find(
                resolved.installation(), resolved.api(), resolved.classPath(), resolved.mainClass());
    }
}
