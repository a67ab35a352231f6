package io.jbtl.cli.launch;

import io.jbtl.cli.program.ProgramOptions;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code jbtl run}. */
@Command(name = "run", description = "Runs a program as N ranks on this machine.", sortOptions = false)
public final class RunCommand implements Callable<Integer> {
    private enum Binding {
        CORES,
        NONE
    }

    @Option(
            names = {"-n", "-np"},
            required = true,
            paramLabel = "N",
            description = "The number of ranks.")
    private int ranks;

    @Option(names = "--keep-going", description = "Lets the other ranks run on when one fails.")
    private boolean keepGoing;

    @Option(
            names = "--bind",
            paramLabel = "cores|none",
            description = "Whether each rank gets its own share of the cores, when they fit. Default: cores.")
    private Binding binding = Binding.CORES;

    @Mixin
    private ProgramOptions options = new ProgramOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        return Launcher.run(new JobSpec(options.program(), ranks, binding != Binding.NONE, keepGoing));
    }
}
