package io.jbtl.mpi.io;

import io.jbtl.mpi.internal.MpiParams;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Decides whether every access to a file must lock it. A client of NFS caches whole pages, and writes them back whole. So two machines
 * that write different bytes of one page can undo each other's, unless a lock makes each read the page anew and write it back at once.
 *
 * @param severalMachines whether the job has several. Its teams do not count, since each rank may open the file for itself
 */
public record FileLocking(MpiParams.FileLocks asked, boolean severalMachines) {
    boolean isNeededFor(Path file) {
        if (asked != MpiParams.FileLocks.AUTO || !severalMachines) {
            return asked == MpiParams.FileLocks.ALWAYS;
        }
        try {
            return cachesPages(Files.getFileStore(file).type());
        } catch (IOException unknown) {
            return true;
        }
    }

    /** Of the mounts at one place, Java names the lowest. So an automounter's hides the NFS that lies on it. */
    static boolean cachesPages(String fileSystem) {
        return Stream.of("nfs", "smb", "cifs", "autofs").anyMatch(fileSystem::startsWith);
    }
}
