package io.jbtl.btl.uct.modex;

import io.jbtl.spi.frame.FrameReader;
import io.jbtl.spi.frame.FrameWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Where a process lives. Immutable.
 *
 * @param home names the boot of the kernel, and the PID and IPC namespaces
 * @param pid the process's id there, or 0 if its {@code /proc} is another namespace's
 */
public record ProcessLocation(String home, long pid) {
    public static ProcessLocation here() {
        try {
            String home =
                    Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip()
                            + Files.readSymbolicLink(Path.of("/proc/self/ns/pid"))
                            + Files.readSymbolicLink(Path.of("/proc/self/ns/ipc"));
            long pid = ProcessHandle.current().pid();
            boolean ownProc =
                    Files.readSymbolicLink(Path.of("/proc/self")).toString().equals(Long.toString(pid));
            return new ProcessLocation(home, ownProc ? pid : 0);
        } catch (IOException e) {
            throw new UncheckedIOException("UCX and jbtl need /proc: mount it", e);
        }
    }

    static ProcessLocation read(FrameReader in) {
        return new ProcessLocation(in.text(), in.word());
    }

    void write(FrameWriter out) {
        out.text(home).word(pid);
    }

    /** Shared memory needs both namespaces in common, though UCT checks only one and then fails to connect. */
    public boolean sharesNamespacesWith(ProcessLocation other) {
        return home.equals(other.home);
    }

    /** Returns whether another process is known to have ended. Looking needs no file descriptor. */
    public boolean seesExitOf(ProcessLocation other) {
        return sharesNamespacesWith(other)
                && pid != 0
                && other.pid > 0
                && Files.notExists(Path.of("/proc", Long.toString(other.pid)));
    }
}
