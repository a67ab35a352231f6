package io.jbtl.cli;

import io.jbtl.cli.program.ProgramOptions;
import io.jbtl.params.Params;
import java.util.ArrayList;
import java.util.List;
import java.util.Stack;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** {@code --mca} and {@code --tune}: a mixin of the subcommands that picocli parses. */
public final class ParamOptions {
    @Option(
            names = {"--mca", "-mca"},
            arity = "2",
            paramLabel = "NAME VALUE",
            hideParamSyntax = true,
            parameterConsumer = Pair.class,
            description = "Sets a parameter. May be repeated.")
    private List<String> pairs = new ArrayList<>();

    @Option(
            names = "--tune",
            paramLabel = "FILE[,FILE]",
            description = "Reads parameters from files. May be repeated; later files win.")
    private List<String> tuneFiles = new ArrayList<>();

    /** A builder that holds what the command line says. */
    public Params.Builder builder() {
        Params.Builder builder = Params.builder();
        tuneFiles.forEach(files -> ProgramOptions.tuneFiles(files).forEach(builder::tune));
        for (int i = 0; i < pairs.size(); i += 2) {
            builder.mca(pairs.get(i), pairs.get(i + 1));
        }
        return builder;
    }

    /** Takes a value as it stands, even if it is negative, so that its parameter can say what is wrong with it. */
    static final class Pair implements IParameterConsumer {
        @Override
        public void consumeParameters(Stack<String> words, ArgSpec option, CommandSpec command) {
            if (words.size() < 2 || words.peek().startsWith("-") || words.peek().contains("=")) {
                throw new ParameterException(
                        command.commandLine(), "--mca takes two words, as in --mca btl_uct_memory_domains posix");
            }
            List<String> pairs = option.getValue();
            pairs.add(words.pop());
            pairs.add(words.pop());
        }
    }
}
