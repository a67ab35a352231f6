package io.jbtl.spi.modex;

import io.jbtl.spi.BtlException;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a process's environment says about the launcher that started it. Without this, each process of a launcher that jbtl cannot
 * join would take itself for a whole job, and would compute wrong results in silence.
 */
public record LaunchVariables(Map<String, String> environment) {
    private static final String USE_PMIX =
            "the launcher offers neither PMIx nor PMI. Use srun --mpi=pmix or --mpi=pmi2, or set JBTL_ROOT and JBTL_SECRET";
    private static final String ADD_BOOTSTRAP =
            "nothing on the class path can join that job. Add io.jbtl:jbtl-bootstrap";
    private static final String POD_INDEX = "JOB_COMPLETION_INDEX";
    private static final int MOST_ANCESTORS = 64;

    /**
     * The variables of one kind of launcher.
     *
     * @param rank holds the process's rank, from 0
     * @param size holds the number of ranks, or at least that of the ranks on this machine
     * @param job tells one launch from another
     * @param fix says why jbtl has not joined, and what to do
     */
    private record Launcher(String rank, String size, String job, String fix) {}

    /** The innermost first: a launcher may itself run in a step of Slurm's, whose variables its ranks then inherit. */
    private static final List<Launcher> LAUNCHERS = List.of(
            new Launcher(
                    "JBTL_RANK",
                    "JBTL_SIZE",
                    "JBTL_JOB_DIR",
                    "jbtl cannot meet the others. Set JBTL_ROOT or JBTL_JOB_DIR, and put io.jbtl:jbtl-bootstrap on the class path"),
            // A pod of one of Kubernetes' indexed Jobs.
            new Launcher(POD_INDEX, "JBTL_SIZE", "JBTL_ROOT", ADD_BOOTSTRAP),
            new Launcher("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE", ADD_BOOTSTRAP),
            new Launcher("PMI_RANK", "PMI_SIZE", "PMI_FD", USE_PMIX),
            new Launcher("PMI_ID", "MPI_LOCALNRANKS", "PMI_PORT", ADD_BOOTSTRAP),
            new Launcher("MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", "MPIRUN_ID", USE_PMIX),
            new Launcher("PMIX_RANK", "SLURM_STEP_NUM_TASKS", "PMIX_NAMESPACE", ADD_BOOTSTRAP),
            // A batch script's own process has SLURM_PROCID and SLURM_NTASKS too, but is in no step.
            new Launcher("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_ID", USE_PMIX));

    /** Returns whether this process is a job of one, though it has a launcher's variables: it has opted out, or is a rank's child. */
    public boolean isOnItsOwn() {
        if (number("JBTL_SIZE") == 1 && value("JBTL_JOB_DIR").isEmpty()) {
            return true;
        }
        Launcher launcher = innermost();
        return launcher != null && descendsFromRank(launcher);
    }

    /** Returns this process's number in its job, or -1 if no variable tells. */
    public int rank() {
        Launcher launcher = innermost();
        return launcher == null ? -1 : number(launcher.rank());
    }

    /** Returns the number of processes in the job, or -1 if no variable tells. */
    public int size() {
        Launcher launcher = innermost();
        return number("JBTL_SIZE") >= 0 || launcher == null || launcher.size().equals("MPI_LOCALNRANKS")
                ? number("JBTL_SIZE")
                : number(launcher.size());
    }

    /** Throws if a launcher has started other ranks beside this process, which has found no way to join them. */
    public void refuseIfOneOfMany() {
        Launcher launcher = innermost();
        if (launcher != null && (number(launcher.size()) > 1 || number(launcher.rank()) > 0)) {
            String sign = number(launcher.size()) > 1 ? launcher.size() : launcher.rank();
            throw new BtlException(sign + "=" + value(sign) + " says that this process is one of several ranks, but "
                    + launcher.fix() + ". If each process is meant to be a job of its own, set JBTL_SIZE=1.");
        }
    }

    private @Nullable Launcher innermost() {
        for (Launcher launcher : LAUNCHERS) {
            // Most indexed Jobs are task farms.
            if (number(launcher.rank()) >= 0
                    && !(launcher.rank().equals(POD_INDEX) && value("JBTL_ROOT").isEmpty())) {
                return launcher;
            }
        }
        // A script may have passed on only the size.
        for (Launcher launcher : LAUNCHERS.reversed()) {
            if (number(launcher.size()) >= 0 && !launcher.rank().equals(POD_INDEX)) {
                return launcher;
            }
        }
        return null;
    }

    /**
     * A wrapper script inherits a rank's variables just as a rank's child does. So a process is a child only if an ancestor with the
     * same variables has taken the rank's place: it runs jbtl's threads, or has loaded an MPI library. This needs Linux's /proc.
     */
    private boolean descendsFromRank(Launcher launcher) {
        String process = parentOf("self");
        for (int i = 0; i < MOST_ANCESTORS && hasSame(process, launcher.rank(), launcher.job()); i++) {
            // A preloaded library is in a wrapper's memory too, and so proves nothing.
            String maps = ("\0" + read(process, "environ")).contains("\0LD_PRELOAD=") ? "" : read(process, "maps");
            if (maps.contains("/libpmix.so")
                    || maps.contains("/libmpi.so")
                    || maps.contains("/libmpich.so")
                    || runsJbtl(process)) {
                return true;
            }
            process = parentOf(process);
        }
        return false;
    }

    private boolean hasSame(String process, String rank, String job) {
        String theirs = "\0" + read(process, "environ");
        return theirs.contains("\0" + rank + "=" + value(rank) + "\0")
                && (value(job).isEmpty() || theirs.contains("\0" + job + "=" + value(job) + "\0"));
    }

    private static boolean runsJbtl(String process) {
        String[] threads = new File("/proc/" + process + "/task").list();
        for (String thread : threads == null ? new String[0] : threads) {
            // A process takes its first thread's name from its program, which may be a script of any name.
            if (!thread.equals(process)
                    && read(process, "task/" + thread + "/comm").startsWith("jbtl-")) {
                return true;
            }
        }
        return false;
    }

    /** {@code /proc/PID/stat} starts with {@code pid (name) state parent}, and the name may hold anything. */
    private static String parentOf(String process) {
        String stat = read(process, "stat");
        String[] fields = stat.substring(stat.lastIndexOf(')') + 1).split(" ", 4);
        return fields.length < 4 ? "0" : fields[2];
    }

    private static String read(String process, String file) {
        try (InputStream in = new FileInputStream("/proc/" + process + "/" + file)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException hidden) {
            return "";
        }
    }

    private String value(String name) {
        return environment.getOrDefault(name, "");
    }

    /** Returns -1 for a variable that holds no number. */
    private int number(String name) {
        try {
            return value(name).isEmpty() ? -1 : Integer.parseInt(value(name).strip());
        } catch (NumberFormatException _) {
            return -1;
        }
    }
}
