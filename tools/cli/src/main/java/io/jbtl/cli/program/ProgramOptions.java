package io.jbtl.cli.program;

import io.jbtl.cli.ParamOptions;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The part of the command line that {@code run} and {@code rank} share. */
public final class ProgramOptions {
    @Option(names = "--mpj", description = "The program uses MPJ Express's API (package mpi).")
    private boolean mpj;

    @Option(
            names = {"-cp", "-classpath", "--class-path"},
            paramLabel = "PATH",
            description = "The program's folders and jars. Default: CLASSPATH, or the working directory.")
    private @Nullable String classPath;

    @Option(
            names = "-J",
            paramLabel = "OPTION",
            description = "An option for each rank's JVM, as in -J-Xmx2g or -J-Dname=value. May be repeated.")
    private List<String> jvmOptions = new ArrayList<>();

    @Mixin
    private ParamOptions params = new ParamOptions();

    @Parameters(index = "0", paramLabel = "MAIN", description = "A main class, or a .java file.")
    private String main = "";

    @Parameters(index = "1..*", paramLabel = "ARGS", description = "The program's arguments.")
    private List<String> arguments = new ArrayList<>();

    public Program program() {
        String path = classPath != null ? classPath : System.getenv().getOrDefault("CLASSPATH", ".");
        return new Program(
                main, arguments, path, mpj, jvmOptions, params.builder().build());
    }
}
