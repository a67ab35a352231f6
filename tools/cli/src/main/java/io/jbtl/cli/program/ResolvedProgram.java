package io.jbtl.cli.program;

import io.jbtl.cli.UsageException;
import io.jbtl.cli.api.ApiDetector;
import io.jbtl.cli.api.ClassPath;
import io.jbtl.cli.api.DroppedSends;
import io.jbtl.cli.api.Installation;
import io.jbtl.cli.api.MpiApi;
import io.jbtl.cli.api.MpiPackage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A program once it is compiled and its API is known.
 *
 * @param api never {@code AUTO}
 * @param classPath the program's own entries
 * @param installation where jbtl's jars are, kept because finding them lists folders and opens jars
 */
public record ResolvedProgram(String mainClass, MpiApi api, List<String> classPath, Installation installation) {
    /** Compiles a source file into {@code folder}. */
    public static ResolvedProgram of(Program program, Path folder) throws IOException {
        Installation installation = Installation.ofThisJvm();
        Path classes = folder.resolve("classes");
        if (program.api().isSkin() && !isAvailable(program.api(), program, installation)) {
            throw new UsageException(
                    "this installation of jbtl lacks the API " + program.api().word() + ".");
        }
        if (!program.isSourceFile()) {
            return resolve(program, installation, program.main(), program.classPath(), MpiApi.MPIJAVA);
        }
        SourceFile source = SourceFile.read(Path.of(program.main()));
        List<String> classPath = new ArrayList<>(List.of(classes.toString()));
        classPath.addAll(program.classPath());
        List<UsageException> failures = new ArrayList<>();
        for (MpiApi api : candidates(program, installation, source)) {
            List<String> path = installation.classPath(api, program.classPath());
            try {
                return resolve(
                        program, installation, source.compile(path, program.jvmOptions(), classes), classPath, api);
            } catch (UsageException e) {
                failures.add(e);
            }
        }
        // The API that the program was written for has the least to say against it.
        throw Collections.min(
                failures,
                Comparator.comparingInt(
                        failure -> String.valueOf(failure.getMessage()).length()));
    }

    boolean mayDropSends() throws IOException {
        try (var path = new ClassPath(classPath)) {
            return DroppedSends.arePossible(path, mainClass);
        }
    }

    /** The APIs to compile against, the likeliest first. */
    private static List<MpiApi> candidates(Program program, Installation installation, SourceFile source)
            throws IOException {
        if (program.api() != MpiApi.AUTO) {
            return List.of(program.api());
        }
        MpiPackage present = packageOf(program);
        if (present == MpiPackage.USERS_OWN
                || source.hasNeighbour("mpi/MPI.java")
                || (present.isForeign() && source.contains("import io.jbtl."))) {
            return List.of(MpiApi.NONE);
        }
        boolean likeOpenMpi = source.contains("COMM_WORLD.getRank(") || source.contains("COMM_WORLD.getSize(");
        List<MpiApi> skins = (likeOpenMpi
                        ? Stream.of(MpiApi.OPENMPI, MpiApi.MPIJAVA)
                        : Stream.of(MpiApi.MPIJAVA, MpiApi.OPENMPI))
                .filter(installation::has)
                .toList();
        return skins.isEmpty() ? List.of(MpiApi.NONE) : skins;
    }

    private static ResolvedProgram resolve(
            Program program, Installation installation, String mainClass, List<String> classPath, MpiApi fallback)
            throws IOException {
        MpiApi api = program.api();
        if (api == MpiApi.AUTO) {
            List<String> searched = new ArrayList<>(classPath);
            if (!installation.ofScripts()) {
                // Without the scripts, the launcher's class path may hold the program too.
                searched.addAll(installation.common());
            }
            try (var path = new ClassPath(searched)) {
                api = ApiDetector.detect(path, mainClass, fallback);
            }
            // A source file keeps the API that it was compiled against.
            api = api.isSkin() && fallback.isSkin() && program.isSourceFile() ? fallback : api;
            api = api.isSkin() && !isAvailable(api, program, installation) ? MpiApi.NONE : api;
        }
        return new ResolvedProgram(mainClass, api, classPath, installation);
    }

    private static boolean isAvailable(MpiApi skin, Program program, Installation installation) throws IOException {
        return installation.has(skin)
                || packageOf(program) == (skin == MpiApi.MPIJAVA ? MpiPackage.JBTL_MPIJAVA : MpiPackage.JBTL_OPENMPI);
    }

    private static MpiPackage packageOf(Program program) throws IOException {
        try (var path = new ClassPath(program.classPath())) {
            return MpiPackage.on(path);
        }
    }
}
