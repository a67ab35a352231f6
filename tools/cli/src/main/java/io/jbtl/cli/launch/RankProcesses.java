package io.jbtl.cli.launch;

import io.jbtl.bootstrap.directory.JobDirectory;
import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The processes of one job. Any thread may end them; from then on none starts. */
final class RankProcesses {
    private final JobDirectory directory;
    private final Duration grace;
    private final List<Process> processes = new ArrayList<>();
    private boolean ended;

    RankProcesses(JobDirectory directory, Duration grace) {
        this.grace = grace;
        this.directory = directory;
    }

    synchronized Process start(ProcessBuilder builder) throws IOException {
        if (ended) {
            throw new IOException("the job was ended while it started");
        }
        Process process = builder.start();
        processes.add(process);
        return process;
    }

    /** Asks every rank to end, and then kills those that have not, and whatever the ranks started. */
    synchronized void end() throws InterruptedException {
        if (ended) {
            return;
        }
        ended = true;
        // Process.destroy would also close the pipes, and lose a rank's last output.
        processes.forEach(process -> process.toHandle().destroy());
        awaitAll(grace);
        processes.forEach(process -> process.toHandle().destroyForcibly());
        ProcessHandle.allProcesses().filter(this::belongsToJob).forEach(ProcessHandle::destroyForcibly);
        awaitAll(JobSpec.GRACE);
    }

    /** A JVM that is killed leaves the file through which {@code jps} finds it. HotSpot always keeps that in /tmp. */
    synchronized void removeCounterFiles() {
        for (Process process : processes) {
            if (!process.isAlive()
                    && process.exitValue() != 0
                    && ProcessHandle.of(process.pid()).isEmpty()) {
                new File("/tmp/hsperfdata_" + System.getProperty("user.name"), Long.toString(process.pid())).delete();
            }
        }
    }

    private void awaitAll(Duration time) throws InterruptedException {
        long deadline = System.nanoTime() + time.toNanos();
        for (Process process : processes) {
            process.waitFor(Duration.ofNanos(deadline - System.nanoTime()));
        }
    }

    /** The child of a dead rank is no longer our descendant, but it still has the job's variable. */
    private boolean belongsToJob(ProcessHandle process) {
        try {
            byte[] environment = Files.readAllBytes(Path.of("/proc/" + process.pid() + "/environ"));
            return ("\0" + new String(environment, Charset.defaultCharset()))
                    .contains("\0" + JobDirectory.DIRECTORY_VARIABLE + "=" + directory.path() + "\0");
        } catch (IOException _) {
            return false;
        }
    }
}
