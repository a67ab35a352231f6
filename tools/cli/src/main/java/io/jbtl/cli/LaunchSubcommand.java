package io.jbtl.cli;

import io.jbtl.cli.launch.LaunchCommand;
import io.jbtl.cli.options.LaunchLine;
import io.jbtl.cli.options.LaunchOption;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** Describes {@code run} or {@code rank} to picocli, for the help and completion. {@link LaunchLine} parses them. */
final class LaunchSubcommand implements Callable<Integer> {
    private final CommandSpec spec = CommandSpec.wrapWithoutInspection(this);
    private final List<String> words = new ArrayList<>();

    private LaunchSubcommand() {}

    static CommandLine create(String name, String description) {
        var command = new LaunchSubcommand();
        CommandSpec spec = command.spec.name(name);
        spec.usageMessage()
                .description(description)
                .customSynopsis("jbtl " + name + (name.equals("run") ? " -n N" : "") + " [OPTION...] MAIN [ARGS...]")
                .sortOptions(false)
                .footer("Options of java, such as -Xmx2g and -Dname=value, go to each rank's JVM.");
        spec.addPositional(PositionalParamSpec.builder()
                .paramLabel("MAIN")
                .arity("0..1")
                .hideParamSyntax(true)
                .description("A main class, a jar or a .java file. What follows is the program's.")
                .build());
        for (LaunchOption option : LaunchOption.values()) {
            if (option.isListedFor(name)) {
                spec.addOption(OptionSpec.builder(option.names().toArray(String[]::new))
                        .type(option.label().isEmpty() ? boolean.class : String.class)
                        .paramLabel(option.label())
                        .description(option.description())
                        .build());
            }
        }
        spec.preprocessor((stack, _, _, _) -> {
            command.words.addAll(stack.reversed());
            stack.clear();
            return true;
        });
        return new CommandLine(spec);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        LaunchLine line = LaunchLine.parse(spec.name(), words);
        if (line.asksForHelp()) {
            spec.commandLine().usage(spec.commandLine().getOut());
            return 0;
        }
        return LaunchCommand.execute(line);
    }
}
