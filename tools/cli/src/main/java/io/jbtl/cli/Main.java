package io.jbtl.cli;

import io.jbtl.cli.launch.LaunchCommand;
import io.jbtl.cli.options.LaunchLine;
import java.io.PrintWriter;
import java.util.List;

/** The {@code jbtl} command. Results go to standard output, and diagnostics to standard error. */
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        if (args.length > 0 && (args[0].equals("run") || args[0].equals("rank"))) {
            launch(args[0], List.of(args).subList(1, args.length));
        }
        System.exit(RootCommand.create().execute(args));
    }

    /** Starts a job without picocli, which takes longer to set up than the rest. Returns only for the help. */
    private static void launch(String command, List<String> words) {
        int status;
        try {
            LaunchLine line = LaunchLine.parse(command, words);
            if (line.asksForHelp()) {
                return;
            }
            status = LaunchCommand.execute(line);
        } catch (Exception e) {
            status = CommandFailure.report(e, new PrintWriter(System.err, true, System.err.charset()));
        }
        if (status == 0) {
            // System.exit first sets up a logger, and there is no shutdown hook left to run.
            Runtime.getRuntime().halt(0);
        }
        System.exit(status);
    }
}
