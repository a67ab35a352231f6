package io.jbtl.uct;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UcxLoadingTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource
    void loadingLeavesTheJvmAloneWhateverTheSiteAsks(UcxInstallation ucx) throws Exception {
        UcxInstallation.Output output = UcxInstallation.java(
                directory,
                Map.of(
                        "JBTL_UCX_HOME",
                        ucx.home(),
                        "UCX_HANDLE_ERRORS",
                        "bt",
                        "UCX_MEM_EVENTS",
                        "yes",
                        "UCX_LOG_LEVEL",
                        "error"),
                Main.class);
        String header =
                Files.readString(Path.of(ucx.home().isEmpty() ? "/usr" : ucx.home(), "include/uct/api/version.h"));
        List<String> lines = output.out().lines().toList();
        assertThat(lines).as(output.err()).hasSize(3).startsWith("handlers kept", "munmap kept");
        assertThat(header).contains('"' + lines.getLast() + '"');
        assertThat(output.err()).as("UCX's log, at the user's level").contains("Transport 'pigeon' does not exist");
    }

    @Test
    void handlersTakenByAnEarlierLoadAreGivenBack() throws Exception {
        UcxInstallation.Output output =
                UcxInstallation.java(directory, Map.of("JBTL_UCX_HOME", ""), Main.class, "libucs.so.0");
        // The first line shows that the probe does see a handler being taken.
        assertThat(output.out().lines()).as(output.err()).startsWith("handlers changed", "handlers kept");
    }

    @Test
    void aMissingUcxIsNamedWithItsPackages() throws Exception {
        Map<String, String> environment = Map.of("JBTL_UCX_HOME", directory.toString());
        assertThat(UcxInstallation.java(directory, environment, Main.class).err())
                .contains("UctException: JBTL_UCX_HOME is " + directory, "libucx0", "conda-forge");

        Files.createFile(Files.createDirectory(directory.resolve("lib")).resolve("libucs.so.0"));
        assertThat(UcxInstallation.java(directory, environment, Main.class).err())
                .contains("UctException: Cannot load " + directory + "/lib/libucs.so.0", "libucx0");
    }

    static final class Main {
        public static void main(String[] preload) {
            List<Long> handlers = handlers();
            byte[] munmap = munmap();
            for (String library : preload) {
                SymbolLookup.libraryLookup(library, Arena.global());
                report("handlers", handlers.equals(handlers()));
            }
            try (UctMd md = IfacePair.openMd("posix");
                    UctWorker worker = new UctWorker()) {
                UctIface.open(worker, md, "posix", "memory", Map.of(), (ep, status) -> {});
                report("handlers", handlers.equals(handlers()));
                report("munmap", Arrays.equals(munmap, munmap()));
                try {
                    UctIface.open(worker, md, "pigeon", "loft", Map.of(), (ep, status) -> {});
                } catch (UctException expected) {
                    System.out.println(Ucx.version().orElseThrow());
                }
            }
        }

        private static void report(String what, boolean same) {
            System.out.println(what + (same ? " kept" : " changed"));
        }

        private static byte[] munmap() {
            return RawMemory.bytes(Native.libc("munmap").address(), 16);
        }

        private static List<Long> handlers() {
            List<Long> handlers = new ArrayList<>();
            try (CallArena arena = new CallArena()) {
                long action = arena.struct();
                for (int signal = 1; signal < 32; signal++) {
                    Native.call(Native.libc("sigaction"), signal, 0, action);
                    handlers.add(RawMemory.getLong(action));
                }
            }
            return handlers;
        }
    }
}
