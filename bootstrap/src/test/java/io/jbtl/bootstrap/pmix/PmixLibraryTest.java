package io.jbtl.bootstrap.pmix;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.jbtl.spi.BtlException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PmixLibraryTest {
    @TempDir
    Path folder;

    @Test
    void findsLibpmixOrOpenMpisPlugInAmongAProcesssMappings() {
        String start = "55-56 r--p 00 fe:01 7 /usr/bin/mpirun\n7f-80 rw-p 00 00:00 0\n7f-80 r--p 00 fe:01 9    ";
        String bundled = "/opt/open mpi/lib/openmpi/mca_pmix_pmix3x.so";
        assertThat(PmixLibraryFinder.mappedIn(start + bundled + "\n")).isEqualTo(bundled);
        assertThat(PmixLibraryFinder.mappedIn(start + bundled + "\n" + start + "/lib/libpmix.so.2.6.2\n"))
                .isEqualTo("/lib/libpmix.so.2.6.2");
        assertThat(PmixLibraryFinder.mappedIn(start + "/lib/openmpi/mca_pmix_ext3x.so\n"))
                .isNull();
    }

    @Test
    @Tag("slow")
    void aLibraryWithOlderStructsIsRefusedBeforeItIsCalled() throws Exception {
        String old = libraryOfVersion("2.2.5");
        assertThatThrownBy(() -> PmixLibrary.load(List.of(old)))
                .isInstanceOf(BtlException.class)
                .hasMessageContainingAll(old, "2.2.5", "needs PMIx 3.0 or later", "JBTL_PMIX_LIB");
        for (String version : List.of("3.0.0", "OpenPMIx 10.0.1 (PMIx Standard: 1.0)")) {
            assertThat(PmixLibrary.load(List.of("/no/such/file", libraryOfVersion(version))))
                    .asString()
                    .contains(version);
        }
    }

    private String libraryOfVersion(String version) throws Exception {
        assumeTrue(Files.exists(Path.of("/usr/bin/cc")), "needs gcc");
        Path source = Files.writeString(Files.createTempFile(folder, "pmix", ".c"), """
                int PMIx_Init(void) { __builtin_trap(); }
                const char *PMIx_Get_version(void) { return "%s"; }
                """.formatted(version));
        String library = source + ".so";
        Process cc = new ProcessBuilder("cc", "-shared", "-fPIC", "-o", library, source.toString())
                .redirectErrorStream(true)
                .start();
        String messages = cc.inputReader().readAllAsString();
        assertThat(cc.waitFor()).as(messages).isZero();
        return library;
    }
}
