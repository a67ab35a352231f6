package io.jbtl.cli.info;

import io.jbtl.cli.ParamOptions;
import io.jbtl.cli.UsageException;
import io.jbtl.discovery.Discovery;
import io.jbtl.discovery.inventory.Inventory;
import io.jbtl.params.Params;
import io.jbtl.uct.UctException;
import io.jbtl.uct.Ucx;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code jbtl info}. */
@Command(
        name = "info",
        sortOptions = false,
        description = "Shows memory domains, TLs and parameters, and why each is what it is.")
public final class InfoCommand implements Callable<Integer> {
    @Option(names = "--parsable", description = "Prints one name=value line per effective parameter.")
    boolean parsable;

    @Option(names = "--json", description = "Prints everything as JSON, which --inventory reads back.")
    boolean json;

    @Option(names = "--template", description = "Prints a commented properties file for the machine.")
    boolean template;

    @Option(names = "--reference", description = "Prints the parameter reference as Markdown.")
    boolean reference;

    @Option(
            names = "--inventory",
            paramLabel = "FILE",
            description = "Plans for the machine whose 'jbtl info --json' is in FILE. Needs no UCX.")
    @Nullable
    Path inventoryFile;

    @Option(names = "--one-machine", description = "Plans for a job on one machine, as 'jbtl run' starts.")
    boolean oneMachine;

    @Option(
            names = "--level",
            paramLabel = "N",
            description = "Leaves out defaults above this level: 3 for users, 6 for tuners, 9 for all (the default).")
    int level = 9;

    @Mixin
    ParamOptions options = new ParamOptions();

    @Spec
    CommandSpec command = CommandSpec.create();

    @Override
    public Integer call() throws IOException {
        if (Stream.of(parsable, json, template, reference).filter(on -> on).count() > 1) {
            throw new UsageException("choose one of --parsable, --json, --template and --reference");
        }
        if (level < 1 || level > 9) {
            throw new UsageException("--level takes 1 to 9, not " + level);
        }
        PrintWriter out = command.commandLine().getOut();
        if (reference) {
            out.print(ParameterReference.of(Params.builder().isolated().build()));
            out.flush();
            return 0;
        }
        Params params = options.builder().build();
        Inventory inventory = inventoryFile == null ? survey(params) : InventoryReader.read(inventoryFile);
        InfoReport report = InfoReport.of(inventory, params, oneMachine, level, inventoryFile == null);
        out.print(render(report));
        out.flush();
        report.warnings().forEach(warning -> command.commandLine().getErr().println("jbtl: warning: " + warning));
        if (report.problem().isPresent()) {
            throw new UsageException(report.problem().get());
        }
        return 0;
    }

    private static Inventory survey(Params params) {
        try {
            return Discovery.survey(params);
        } catch (UctException e) {
            if (!Ucx.isAbsent()) {
                throw e;
            }
            return new Inventory(InfoReport.NO_UCX, List.of(), List.of(String.valueOf(e.getMessage())));
        }
    }

    private String render(InfoReport report) throws IOException {
        if (parsable) {
            return report.settings().stream()
                    .filter(InfoReport::hasValue)
                    .map(setting -> setting.name() + "=" + setting.value() + "\n")
                    .collect(Collectors.joining());
        } else if (json) {
            return JsonReport.of(report);
        }
        return template ? TuningTemplate.of(report) : TextReport.of(report);
    }
}
