package io.jbtl.cli.program;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.util.JavacTask;
import io.jbtl.cli.UsageException;
import io.jbtl.cli.api.ClassPath;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** A program given as a {@code .java} file. Like {@code java File.java}, it may use the source files beside it. */
final class SourceFile extends SimpleJavaFileObject {
    private static final long MAX_BYTES = 16 << 20;

    private final Path path;
    private final String text;

    private SourceFile(Path path, String text) {
        super(path.toUri(), Kind.SOURCE);
        this.path = path;
        this.text = text;
    }

    static SourceFile read(Path path) throws IOException {
        if (!Files.isRegularFile(path) || !Files.isReadable(path)) {
            throw new UsageException("cannot read the source file " + path.toAbsolutePath() + ": "
                    + (Files.exists(path) ? "it is no file that this user may read." : "it does not exist."));
        }
        if (Files.size(path) > MAX_BYTES) {
            throw new UsageException(path + " is over " + (MAX_BYTES >> 20) + " MiB. Compile it, and name its class.");
        }
        try {
            // Some editors save a byte-order mark, which javac refuses.
            return new SourceFile(path, Files.readString(path).replaceFirst("^\uFEFF", ""));
        } catch (CharacterCodingException _) {
            throw new UsageException(path + " is not UTF-8. Save it as that, or compile it with javac -encoding.");
        }
    }

    boolean contains(String part) {
        return text.contains(part);
    }

    /** Whether {@code name} lies in this file's folder or in the one above, where a package's files would. */
    boolean hasNeighbour(String name) {
        Path file = path.toAbsolutePath();
        return Files.exists(file.resolveSibling(name)) || Files.exists(file.resolveSibling("../" + name));
    }

    /**
     * Compiles into {@code classes}, and returns the name of the main class.
     *
     * @param jvmOptions those of the ranks, a few of which the compiler needs too
     */
    String compile(List<String> classPath, List<String> jvmOptions, Path classes) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        if (javac == null) {
            throw new UsageException("running a .java file needs a JDK, and this Java has no compiler.");
        }
        var messages = new StringWriter();
        List<String> options = new ArrayList<>(List.of("-g", "-proc:none", "-Xprefer:source"));
        for (String option : jvmOptions) {
            if (option.equals("--enable-preview")) {
                options.addAll(List.of(
                        option, "--source", Integer.toString(Runtime.version().feature())));
            } else if (option.startsWith("--add-modules=") || option.startsWith("--add-exports=")) {
                options.add(option);
            }
        }
        var parser = (JavacTask) javac.getTask(new StringWriter(), null, null, options, null, List.of(this));
        CompilationUnitTree unit = parser.parse().iterator().next();
        String folders = unit.getPackageName() == null ? "" : unit.getPackageName() + ".";
        options.addAll(List.of(
                "-cp",
                ClassPath.join(ClassPath.expand(classPath)),
                "-sourcepath",
                root(folders).toString()));
        options.addAll(List.of("-d", Files.createDirectories(classes).toString()));
        if (!javac.getTask(messages, null, null, options, null, List.of(this)).call()) {
            String hint = hint(messages.toString());
            throw new UsageException(path + " does not compile." + hint + "\n"
                    + messages.toString().stripTrailing());
        }
        return folders + mainClass(unit);
    }

    private static String hint(String messages) {
        if (Stream.of("mpjdev", "xdev", "runtime.").anyMatch(name -> messages.contains("package " + name))) {
            return " It uses MPJ Express's internals, and so needs --mpj.";
        }
        return messages.contains("package mpi does not exist") ? " It needs --api mpijava or --api openmpi." : "";
    }

    /** The folder where the file's package starts, or its own folder if it does not lie in its package's. */
    private Path root(String packagePrefix) {
        Path folder = path.toAbsolutePath().resolveSibling("").normalize();
        Path inner = Path.of(packagePrefix.replace('.', '/'));
        return folder.endsWith(inner)
                ? folder.resolve("../".repeat(inner.getNameCount())).normalize()
                : folder;
    }

    /** The first class that declares {@code main}; else the one named like the file, which may inherit it. */
    private String mainClass(CompilationUnitTree unit) {
        for (var declaration : unit.getTypeDecls()) {
            if (declaration instanceof ClassTree type
                    && type.getMembers().stream()
                            .anyMatch(member -> member instanceof MethodTree method
                                    && method.getName().contentEquals("main"))) {
                return type.getSimpleName().toString();
            }
        }
        return path.getFileName().toString().replaceFirst("\\.java$", "");
    }

    @Override
    public String getName() {
        return path.toString();
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return text;
    }

    /** As under {@code java File.java}, a public class need not be named like its file. */
    @Override
    public boolean isNameCompatible(String simpleName, JavaFileObject.Kind kind) {
        return kind == Kind.SOURCE && !simpleName.endsWith("-info");
    }
}
