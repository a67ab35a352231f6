package io.jbtl.cli.program;

import io.jbtl.cli.UsageException;
import io.jbtl.cli.api.ClassPath;
import io.jbtl.cli.api.MpiApi;
import io.jbtl.cli.diagnosis.Diagnostics;
import io.jbtl.cli.options.LaunchLine;
import io.jbtl.cli.options.LaunchOption;
import io.jbtl.params.Params;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Checks the options that {@code run} and {@code rank} share, and makes a {@link Program} of them. */
public final class ProgramOptions {
    private final LaunchLine line;
    private final @Nullable Path workingDirectory;

    private ProgramOptions(LaunchLine line) {
        this.line = line;
        String folder = line.last(LaunchOption.WORKING_DIRECTORY);
        workingDirectory = folder == null ? null : Path.of(folder).toAbsolutePath();
        if (workingDirectory != null
                && !(Files.isDirectory(workingDirectory) && Files.isExecutable(workingDirectory))) {
            throw new UsageException("-wdir names " + workingDirectory + ", which is no folder that can be entered.");
        }
    }

    /** Reads a line for a job of at most so many ranks. */
    public static Program read(LaunchLine line, int ranks) {
        return new ProgramOptions(line).program(ranks);
    }

    private Program program(int ranks) {
        String main = line.main();
        List<String> classPath = new ArrayList<>();
        List<String> jvmOptions = new ArrayList<>();
        boolean isJar = line.has(LaunchOption.JAR) || (main.endsWith(".jar") && !isClassNamedJar(main));
        if (isJar) {
            ExecutableJar jar = ExecutableJar.read(locate(main));
            main = jar.mainClass();
            classPath.add(jar.path().toString());
            jvmOptions.addAll(jar.jvmOptions());
        } else if (main.endsWith(".java")) {
            main = locate(main).toString();
        }
        classPath.addAll(classPath(isJar));
        jvmOptions.addAll(line.all(LaunchOption.JVM));
        MpiApi api = api();
        boolean plainArgs = line.has(LaunchOption.PLAIN_ARGS);
        if (plainArgs && api == MpiApi.MPJ_EXPRESS) {
            throw line.usage("--plain-args cannot go with --mpj, because MPJ Express needs its three arguments.");
        }
        return new Program(
                main,
                line.arguments(),
                api,
                plainArgs,
                classPath,
                jvmOptions,
                params(),
                environment(),
                workingDirectory,
                Diagnostics.read(line, api, ranks));
    }

    private boolean isClassNamedJar(String main) {
        for (String entry : classPath(false)) {
            if (Files.exists(Path.of(entry, main.replace('.', '/') + ".class"))) {
                return true;
            }
        }
        return false;
    }

    /** A relative path is looked for where the command was typed, and then in the ranks' working directory. */
    private Path locate(String file) {
        Path path = Path.of(file);
        return workingDirectory == null
                ? path
                : Files.exists(path) ? path.toAbsolutePath() : workingDirectory.resolve(path);
    }

    private List<String> classPath(boolean isJar) {
        String given = line.last(LaunchOption.CLASS_PATH);
        List<String> entries = new ArrayList<>();
        if (given != null || !isJar) {
            entries.addAll(
                    ClassPath.split(given != null ? given : System.getenv().getOrDefault("CLASSPATH", ".")));
        }
        if (line.has(LaunchOption.MPJRUN)) {
            entries.add(".");
        }
        if (workingDirectory == null) {
            return entries;
        }
        List<String> absolute = new ArrayList<>();
        for (String entry : entries) {
            Path here = Path.of(entry).toAbsolutePath();
            absolute.add(here.toString());
            if (!here.equals(workingDirectory.resolve(entry))) {
                absolute.add(workingDirectory.resolve(entry).toString());
            }
        }
        return absolute;
    }

    private MpiApi api() {
        String word = line.last(LaunchOption.API);
        if (!line.has(LaunchOption.MPJ)) {
            return word != null ? MpiApi.parse(word) : line.has(LaunchOption.MPJRUN) ? MpiApi.MPIJAVA : MpiApi.AUTO;
        }
        if (word != null && MpiApi.parse(word) != MpiApi.MPJ_EXPRESS && MpiApi.parse(word) != MpiApi.AUTO) {
            throw line.usage("--mpj means --api mpj-express, and cannot go with --api " + word + ".");
        }
        return MpiApi.MPJ_EXPRESS;
    }

    private Params params() {
        Params.Builder builder = Params.builder();
        for (String files : line.all(LaunchOption.TUNE)) {
            for (Path file : tuneFiles(files)) {
                builder.tune(file);
            }
        }
        for (String limit : line.all(LaunchOption.EAGER_LIMIT)) {
            builder.mca("mpj_eager_limit", limit);
        }
        if (line.has(LaunchOption.DEBUG)) {
            for (String timeout : Diagnostics.PEER_TIMEOUTS) {
                builder.mca(timeout, Diagnostics.LONGEST_PEER_TIMEOUT);
            }
        }
        List<String> pairs = line.all(LaunchOption.MCA);
        for (int i = 0; i < pairs.size(); i += 2) {
            builder.mca(pairs.get(i), pairs.get(i + 1));
        }
        return builder.build();
    }

    /** The files that one {@code --tune} names. Commas separate them, unless a file has that very name. */
    public static List<Path> tuneFiles(String value) {
        List<Path> files = new ArrayList<>();
        for (String name : Files.exists(Path.of(value)) ? new String[] {value} : value.split(",", 0)) {
            files.add(Path.of(name));
        }
        return files;
    }

    /** A name with no value needs nothing, because the ranks inherit the environment. */
    private Map<String, String> environment() {
        Map<String, String> environment = new HashMap<>();
        for (String export : line.all(LaunchOption.EXPORT)) {
            int equals = export.indexOf('=');
            if (equals == 0 || export.isEmpty() || export.startsWith("-")) {
                throw line.usage("-x takes NAME or NAME=VALUE, not '" + export + "'.");
            } else if (equals > 0) {
                environment.put(export.substring(0, equals), export.substring(equals + 1));
            }
        }
        return environment;
    }
}
