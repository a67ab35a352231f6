package io.jbtl.bootstrap.pmix;

import io.jbtl.spi.BtlException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the launcher's own libpmix. A client of another release or build may not be able to talk to the launcher. */
final class PmixLibrary {
    private static final String VARIABLE = "JBTL_PMIX_LIB";
    private static final Pattern MAPPED = Pattern.compile("^[^/\n]*(/.*/libpmix\\.so[.0-9]*)$", Pattern.MULTILINE);

    private PmixLibrary() {}

    static SymbolLookup load() {
        String name = System.getenv().getOrDefault(VARIABLE, "");
        if (name.isEmpty()) {
            // Slurm's daemon is root's and cannot be looked into; there the system's library is the likeliest.
            name = ofNearestAncestor().orElse("libpmix.so.2");
        }
        try {
            SymbolLookup library = SymbolLookup.libraryLookup(name, Arena.global());
            if (library.find("PMIx_Init").isEmpty()) {
                throw new IllegalArgumentException("it has no PMIx_Init");
            }
            return library;
        } catch (IllegalArgumentException e) {
            throw new BtlException(
                    "rank " + System.getenv("PMIX_RANK") + " was started through PMIx, but cannot load " + name
                            + " as the PMIx library. Set " + VARIABLE + " to the launcher's libpmix.so.2.",
                    e);
        }
    }

    private static Optional<String> ofNearestAncestor() {
        return Stream.iterate(
                        Optional.of(ProcessHandle.current()),
                        Optional::isPresent,
                        process -> process.flatMap(ProcessHandle::parent))
                .flatMap(process -> process.flatMap(PmixLibrary::mappedBy).stream())
                .findFirst();
    }

    private static Optional<String> mappedBy(ProcessHandle process) {
        try {
            byte[] maps = Files.readAllBytes(Path.of("/proc/" + process.pid() + "/maps"));
            Matcher line = MAPPED.matcher(new String(maps, StandardCharsets.UTF_8));
            // A rank in a container may not see its launcher's files.
            return line.find() && Files.exists(Path.of(line.group(1))) ? Optional.of(line.group(1)) : Optional.empty();
        } catch (IOException _) {
            return Optional.empty();
        }
    }
}
