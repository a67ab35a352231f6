package io.jbtl.cli;

import io.jbtl.cli.info.InfoCommand;
import io.jbtl.cli.launch.RankCommand;
import io.jbtl.cli.launch.RunCommand;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code jbtl} command. Results go to standard output, and diagnostics to standard error. */
@Command(
        name = "jbtl",
        description = "Runs, inspects and measures jobs on jbtl, a byte-transfer layer for Java.",
        versionProvider = VersionProvider.class,
        synopsisSubcommandLabel = "COMMAND",
        subcommands = {
            InfoCommand.class,
            RunCommand.class,
            RankCommand.class,
            BenchCommand.class,
            CompletionCommand.class,
        },
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:success",
            "1:a failure; a job has the status of its first rank to fail",
            "2:a usage or parameter error"
        })
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Shows the versions of jbtl, UCX and Java.")
    boolean version;

    private Main() {}

    public static void main(String[] args) {
        System.exit(commandLine().execute(args));
    }

    /** The command with its subcommands, ready to execute. */
    public static CommandLine commandLine() {
        var jbtl = new CommandLine(new Main());
        // Whatever follows the program belongs to the program.
        jbtl.getSubcommands()
                .forEach((name, command) -> command.setStopAtPositional(name.equals("run") || name.equals("rank")));
        return jbtl.setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((e, _) -> reportUsage(e))
                .setExecutionExceptionHandler((e, command, _) -> report(e, command.getErr()));
    }

    private static int reportUsage(ParameterException e) {
        CommandLine command = e.getCommandLine();
        PrintWriter err = command.getErr();
        err.println("jbtl: " + e.getMessage());
        if (command.getParent() != null) {
            UnmatchedArgumentException.printSuggestions(e, err);
            err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        } else {
            command.usage(err);
        }
        return CommandFailure.USAGE;
    }

    private static int report(Exception e, PrintWriter err) {
        CommandFailure failure = CommandFailure.of(e);
        if (!failure.selfExplaining()) {
            e.printStackTrace(err);
        }
        err.println("jbtl: " + failure.message());
        return failure.status();
    }
}
