package io.jbtl.bootstrap.pmix;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jbtl.spi.BtlException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A loaded PMIx library, of a version whose structs are those of {@link PmixAbi}. It is never unloaded. */
final class PmixLibrary {
    /** Before 3.0, {@code pmix_value_t} and {@code pmix_info_t} were eight bytes shorter. */
    private static final int OLDEST_MAJOR = 3;

    private static final int RTLD_LAZY = 0x1;
    private static final int RTLD_GLOBAL = 0x100;
    private static final int LONGEST_MESSAGE = 1024;

    /**
     * Linking a signature costs milliseconds, so one serves all, and it is the one that the UCT binding links too. On
     * 64-bit Linux an integer or a pointer takes a whole register, and a function ignores those it does not declare.
     */
    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(
                    FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

    private static final long DLSYM = libc("dlsym");
    /** The linker's own look-up would miss an allocator that LD_PRELOAD put in libc's place. */
    private static final long FREE = symbol(0, "free");

    private final String name;
    private final long handle;

    private PmixLibrary(String name, long handle) {
        this.name = name;
        this.handle = handle;
    }

    /** Loads the first of the files that is a PMIx library. */
    static PmixLibrary load(List<String> candidates) {
        long dlopen = libc("dlopen");
        long dlerror = libc("dlerror");
        List<String> failures = new ArrayList<>();
        for (String name : candidates) {
            // The plug-ins of Open MPI's bundled PMIx are not linked to it, and find its symbols only if these are
            // global.
            int mode = name.endsWith(PmixLibraryFinder.BUNDLED) ? RTLD_LAZY | RTLD_GLOBAL : RTLD_LAZY;
            try (Arena arena = Arena.ofConfined()) {
                long handle = invoke(dlopen, CMemory.copy(arena, name), mode);
                if (handle != 0 && symbol(handle, "PMIx_Init") != 0) {
                    return new PmixLibrary(name, handle).checked();
                }
                String why = handle == 0 ? CMemory.string(invoke(dlerror), LONGEST_MESSAGE) : "it has no PMIx_Init";
                failures.add(name + " as the PMIx library (" + why + ")");
            }
        }
        throw new BtlException("rank " + System.getenv("PMIX_RANK") + " was started through PMIx, but cannot load "
                + String.join(" or ", failures) + ". Set " + PmixLibraryFinder.VARIABLE
                + " to the launcher's libpmix.so.2, or for Open MPI 4.1 to its lib/openmpi" + PmixLibraryFinder.BUNDLED
                + ".");
    }

    private PmixLibrary checked() {
        if (major(text("PMIx_Get_version", 0)) < OLDEST_MAJOR) {
            throw new BtlException(
                    this + " is too old: jbtl needs PMIx " + OLDEST_MAJOR + ".0 or later. Use Open MPI 4.1"
                            + " or later, or set " + PmixLibraryFinder.VARIABLE + " to a newer libpmix.so.2.");
        }
        return this;
    }

    /** The first number of a text such as {@code 3.2.5a1} or {@code OpenPMIx 4.2.2 (PMIx Standard: 4.2)}, or 0. */
    private static int major(String version) {
        int major = 0;
        for (int i = 0; i < version.length() && major < 1000; i++) {
            int digit = Character.digit(version.charAt(i), 10);
            if (digit >= 0) {
                major = major * 10 + digit;
            } else if (major > 0) {
                break;
            }
        }
        return major;
    }

    /** Calls a function whose arguments, at most six, and result are integers or pointers. */
    long call(String function, long... arguments) {
        long address = symbol(handle, function);
        if (address == 0) {
            throw new BtlException(name + " is not a PMIx library that jbtl can use: it has no " + function + ". Set "
                    + PmixLibraryFinder.VARIABLE + " to a libpmix.so.2 of version " + OLDEST_MAJOR + ".0 or later.");
        }
        return invoke(address, arguments);
    }

    /** Calls a function that returns a constant string. */
    String text(String function, long argument) {
        return CMemory.string(call(function, argument), LONGEST_MESSAGE);
    }

    static void free(long address) {
        invoke(FREE, address);
    }

    private static long libc(String function) {
        return Linker.nativeLinker().defaultLookup().findOrThrow(function).address();
    }

    private static long symbol(long handle, String symbol) {
        try (Arena arena = Arena.ofConfined()) {
            return invoke(DLSYM, handle, CMemory.copy(arena, symbol));
        }
    }

    private static long invoke(long function, long... arguments) {
        long[] a = Arrays.copyOf(arguments, 6);
        try {
            return (long) CALL.invokeExact(MemorySegment.ofAddress(function), a[0], a[1], a[2], a[3], a[4], a[5]);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public String toString() {
        return name + " (version " + text("PMIx_Get_version", 0) + ")";
    }
}
