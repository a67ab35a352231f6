package io.jbtl.cli;

import io.jbtl.cli.info.InfoCommand;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The tree of subcommands, as picocli sees it. */
@Command(
        name = "jbtl",
        description = "Runs, inspects and measures MPI jobs in Java.",
        versionProvider = VersionProvider.class,
        synopsisSubcommandLabel = "COMMAND",
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:success",
            "1:a failure; a job has the status of its first rank to fail",
            "2:a usage or parameter error",
            "124:the job reached its --timeout"
        })
public final class RootCommand {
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

    private RootCommand() {}

    /** Returns the command with its subcommands, ready to execute. */
    public static CommandLine create() {
        return new CommandLine(new RootCommand())
                .addSubcommand(LaunchSubcommand.create("run", "Runs a program as N ranks."))
                .addSubcommand(
                        LaunchSubcommand.create("rank", "Runs a program as one rank, for mpirun or srun to start."))
                .addSubcommand(JavacCommand.create())
                .addSubcommand(new ClasspathCommand())
                .addSubcommand(new InfoCommand())
                .addSubcommand(new BenchCommand())
                .addSubcommand(TuneCommand.create())
                .addSubcommand(new CompletionCommand())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((e, _) -> reportUsage(e))
                .setExecutionExceptionHandler((e, command, _) -> CommandFailure.report(e, command.getErr()));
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
}
