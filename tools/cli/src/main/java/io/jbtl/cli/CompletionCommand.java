package io.jbtl.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

/** {@code jbtl completion}. */
@Command(name = "completion", description = "Prints a completion script for bash and zsh.")
final class CompletionCommand implements Runnable {
    @Override
    public void run() {
        System.out.print(AutoComplete.bash("jbtl", RootCommand.create()));
    }
}
