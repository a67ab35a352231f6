package io.jbtl.cli.program;

import io.jbtl.params.Params;
import java.util.List;

/**
 * What each rank runs, and in what JVM.
 *
 * @param main a class name, or the path of a {@code .java} file
 * @param classPath follows jbtl's own jars; may be empty
 * @param mpj whether the program uses MPJ Express's API
 * @param jvmOptions follow jbtl's own, and so win
 * @param params reach every rank, each with its source
 */
public record Program(
        String main, List<String> arguments, String classPath, boolean mpj, List<String> jvmOptions, Params params) {
    public Program {
        arguments = List.copyOf(arguments);
        jvmOptions = List.copyOf(jvmOptions);
    }

    boolean isSourceFile() {
        return main.endsWith(".java");
    }
}
