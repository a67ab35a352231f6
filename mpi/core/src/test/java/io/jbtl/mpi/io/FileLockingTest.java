package io.jbtl.mpi.io;

import static org.assertj.core.api.Assertions.assertThat;

import io.jbtl.mpi.internal.MpiParams.FileLocks;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileLockingTest {
    @Test
    void aNetworkFileSystemOrAnUnknownOneNeedsLocksBetweenMachines(@TempDir Path local) {
        assertThat(List.of("nfs", "nfs4", "cifs", "smb3", "autofs")).allMatch(FileLocking::cachesPages);
        assertThat(List.of("ext4", "tmpfs", "xfs", "lustre", "gpfs")).noneMatch(FileLocking::cachesPages);
        Path unknown = local.resolve("missing");
        assertThat(new FileLocking(FileLocks.AUTO, true).isNeededFor(unknown)).isTrue();
        assertThat(new FileLocking(FileLocks.AUTO, true).isNeededFor(Path.of("/dev/shm")))
                .isFalse();
        assertThat(new FileLocking(FileLocks.AUTO, false).isNeededFor(unknown)).isFalse();
        assertThat(new FileLocking(FileLocks.NEVER, true).isNeededFor(unknown)).isFalse();
        assertThat(new FileLocking(FileLocks.ALWAYS, false).isNeededFor(local)).isTrue();
    }
}
