package io.jbtl.cli;

import io.jbtl.cli.api.ClassPath;
import io.jbtl.cli.api.Installation;
import io.jbtl.cli.api.MpiApi;
import io.jbtl.cli.options.ArgumentFile;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.spi.ToolProvider;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code jbtl javac}. It tries each package {@code mpi} until one fits, and otherwise shows the errors of the one that fits best. */
@Command(
        name = "javac",
        description = "Compiles with jbtl's JDK, against the package mpi that fits the sources.",
        customSynopsis = "jbtl javac [--api mpijava|openmpi|mpj-express|none] JAVAC-ARGS...")
final class JavacCommand implements Callable<Integer> {
    @Parameters(paramLabel = "JAVAC-ARGS", description = "Whatever javac takes. jbtl's jars join its class path.")
    private List<String> words = new ArrayList<>();

    @Spec
    private CommandSpec spec = CommandSpec.create();

    private final List<String> options = new ArrayList<>();
    private String classPath = System.getenv().getOrDefault("CLASSPATH", ".");
    private MpiApi asked = MpiApi.AUTO;

    private record Attempt(int status, String out, String err) {}

    static CommandLine create() {
        return new CommandLine(new JavacCommand())
                .setStopAtPositional(true)
                .setUnmatchedOptionsArePositionalParams(true)
                .setPosixClusteredShortOptionsAllowed(false);
    }

    @Override
    public Integer call() throws IOException {
        sortWords();
        ToolProvider javac = ToolProvider.findFirst("javac")
                .orElseThrow(() -> new UsageException("this Java has no compiler. Set JAVA_HOME to a JDK."));
        Installation installation = Installation.ofThisJvm();
        Attempt best = null;
        for (MpiApi api : asked == MpiApi.AUTO ? List.of(MpiApi.MPIJAVA, MpiApi.OPENMPI) : List.of(asked)) {
            List<String> all = new ArrayList<>(List.of(
                    "-cp", ClassPath.join(ClassPath.expand(installation.classPath(api, ClassPath.split(classPath))))));
            all.addAll(options);
            var out = new StringWriter();
            var err = new StringWriter();
            int status = javac.run(new PrintWriter(out), new PrintWriter(err), all.toArray(String[]::new));
            if (best == null || status == 0 || err.toString().length() < best.err.length()) {
                best = new Attempt(status, out.toString(), err.toString());
            }
            if (status == 0) {
                break;
            }
        }
        Attempt shown = Objects.requireNonNull(best);
        spec.commandLine().getOut().append(shown.out).flush();
        spec.commandLine().getErr().append(shown.err).flush();
        return shown.status;
    }

    /** The class path may also be in a file of arguments, where it would win over ours. */
    private void sortWords() {
        Deque<String> rest = new ArrayDeque<>();
        words.forEach(word ->
                rest.addAll(word.startsWith("@") ? ArgumentFile.read(Path.of(word.substring(1))) : List.of(word)));
        while (!rest.isEmpty()) {
            String word = rest.pop();
            String[] parts = word.startsWith("--") ? word.split("=", 2) : new String[] {word};
            if (word.startsWith("-J")) {
                System.err.println("jbtl: " + word + " has no effect, since the compiler runs in this command's JVM.");
            } else if (!List.of("--api", "-cp", "-classpath", "--class-path").contains(parts[0])) {
                options.add(word);
            } else if (parts.length == 1 && rest.isEmpty()) {
                throw new UsageException(word + " needs a value.");
            } else if (parts[0].equals("--api")) {
                asked = MpiApi.parse(parts.length == 2 ? parts[1] : rest.pop());
            } else {
                classPath = parts.length == 2 ? parts[1] : rest.pop();
            }
        }
    }
}
