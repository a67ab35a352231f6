package io.jbtl.conn;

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
public record Place(String home, long pid) {
    static Place here() {
        try {
            String home =
                    Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip()
                            + Files.readSymbolicLink(Path.of("/proc/self/ns/pid"))
                            + Files.readSymbolicLink(Path.of("/proc/self/ns/ipc"));
            long pid = ProcessHandle.current().pid();
            boolean ownProc =
                    Files.readSymbolicLink(Path.of("/proc/self")).toString().equals(Long.toString(pid));
            return new Place(home, ownProc ? pid : 0);
        } catch (IOException e) {
            throw new UncheckedIOException("UCX and jbtl need /proc: mount it", e);
        }
    }

    static Place read(WireReader in) {
        return new Place(in.text(), in.word());
    }

    void write(WireWriter out) {
        out.text(home).word(pid);
    }

    /** Shared memory needs both namespaces in common, though UCT checks only one and then fails to connect. */
    public boolean isNextTo(Place other) {
        return home.equals(other.home);
    }
}
