package io.jbtl.cli.program;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jbtl.cli.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourceFileTest {
    @TempDir
    Path folder;

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text);
    }

    private String compile(Path file, String classPath) throws IOException {
        return SourceFile.read(file).compile(List.of(classPath), List.of(), folder.resolve("out"));
    }

    @Test
    void findsTheMainClassOfEachKindOfFile() throws IOException {
        assertThat(compile(write("Compact.java", "class A {} void main() {}"), ""))
                .isEqualTo("Compact");
        assertThat(compile(write("my copy.java", "class B {} public class C { void main() {} }"), ""))
                .isEqualTo("C");
        assertThat(compile(write("Saved.java", "\uFEFFpackage p.q;\r\n// é\r\nclass Saved { void main() {} }"), ""))
                .isEqualTo("p.q.Saved");
    }

    @Test
    void usesItsNeighboursAndJarsNamedByWildcard() throws Exception {
        write("src/b/Helper.java", "package b; public class Helper { picocli.CommandLine c; }");
        Path main = write("src/a/App.java", "package a; class App { b.Helper h; void main() {} }");
        Path jar = Path.of(picocli.CommandLine.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        assertThat(compile(main, jar.resolveSibling("*").toString())).isEqualTo("a.App");
        assertThat(folder.resolve("out/b/Helper.class")).exists();
    }

    @Test
    void aFaultNamesItsPlaceAndItsFix() throws IOException {
        Path mpj = write("Mpj.java", "\nimport mpi.MPI; class Mpj {}");
        assertThatThrownBy(() -> compile(mpj, ""))
                .isInstanceOf(UsageException.class)
                .hasMessageContainingAll("Mpj.java:2", "--api mpijava");
        Path broken = write("Broken.java", "class {");
        assertThatThrownBy(() -> compile(broken, "")).hasMessageContaining("Broken.java:1");
        Path latin = Files.writeString(folder.resolve("Latin.java"), "// é x", ISO_8859_1);
        assertThatThrownBy(() -> compile(latin, "")).hasMessageContaining("not UTF-8");
    }
}
