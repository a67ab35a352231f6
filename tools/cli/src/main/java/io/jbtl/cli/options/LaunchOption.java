package io.jbtl.cli.options;

import io.jbtl.cli.api.MpiApi;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The options of {@code jbtl run} and {@code jbtl rank}. A name of several letters may have one dash or two, as under
 * {@code mpirun}. The names after a bar are left out of the help, and so is an option with no description.
 */
public enum LaunchOption {
    RANKS(
            Scope.RUN,
            "-n -np | --n -c",
            "N",
            "The number of ranks. A further program may follow, as in -n 1 A : -n 3 B."),
    CLASS_PATH(
            Scope.BOTH,
            "-cp -classpath --class-path",
            "PATH",
            "The program's folders and jars. Default: CLASSPATH, or the working directory."),
    JAR(Scope.BOTH, "-jar", "FILE", "Runs the main class of this jar's manifest."),
    /** FastMPJ names the main class so. */
    CLASS(Scope.BOTH, "-class", "NAME", ""),
    API(Scope.BOTH, "--api", MpiApi.CHOICES, "Which package mpi the program gets. Default: auto."),
    MPJ(Scope.BOTH, "--mpj", "", "Runs the program on MPJ Express's own jar. The same as --api mpj-express."),
    PLAIN_ARGS(Scope.BOTH, "--plain-args", "", "Puts no arguments before those of an mpiJava program."),
    JVM(Scope.BOTH, "-J", "OPTION", "An option for each rank's JVM. May be repeated."),
    MCA(Scope.BOTH, "--mca | --gmca", "NAME VALUE", "Sets a parameter. May be repeated."),
    TUNE(Scope.BOTH, "--tune", "FILE[,FILE]", "Reads parameters from files. May be repeated; later files win."),
    WORKING_DIRECTORY(Scope.BOTH, "-wdir | -wd", "FOLDER", "The ranks' working directory."),
    EXPORT(Scope.BOTH, "-x", "NAME[=VALUE]", "Sets a variable in the ranks' environment. May be repeated."),
    TIMEOUT(
            Scope.BOTH,
            "--timeout",
            "TIME",
            "After this long, as in 4s or 90, says what each rank waits for, and ends the job."),
    CHECK(Scope.BOTH, "--check", "", "Finds deadlocks, and calls that do not agree. It slows the job."),
    PROFILE(Scope.BOTH, "--profile", "", "Says at the end where the time in MPI went."),
    TRACE(Scope.BOTH, "--trace", "FILE", "Writes a timeline of all ranks, for Perfetto."),
    DEBUG(Scope.BOTH, "--debug", "RANK", "Makes this rank wait for a debugger."),
    RANKS_PER_JVM(
            Scope.BOTH,
            "--ranks-per-jvm",
            "auto|all|N",
            "How many ranks run as threads of one JVM. Default: auto for run, and 1 for rank."),
    KEEP_GOING(Scope.RUN, "--keep-going", "", "Lets the other ranks run on when one fails."),
    BIND(
            Scope.RUN,
            "--bind",
            "cores|none",
            "Whether each rank gets its own share of the cores, when they fit. Default: cores."),
    REPORT_BINDINGS(
            Scope.RUN, "--report-bindings", "", "Prints which ranks share a JVM and why, and each rank's CPUs."),
    TAG_OUTPUT(Scope.RUN, "--tag-output", "", "Starts each line of output with its rank."),
    OUTPUT_FILE(Scope.RUN, "--output-filename", "NAME", "Copies each rank's output to NAME.1.RANK.out and .err."),
    STDIN(Scope.RUN, "--stdin", "RANK|none", "The rank that gets the input. Default: 0."),
    GRACE(Scope.RUN, "--grace", "TIME", "How long the ranks may take to end after SIGTERM. Default: 2s."),
    HOST(
            Scope.RUN,
            "--host | -H -hosts",
            "NAME[:SLOTS],...",
            "Machines. mpirun, mpiexec or srun starts a job on other machines."),
    HOST_FILE(
            Scope.RUN,
            "--hostfile | -machinefile",
            "FILE",
            "The same, from a file. A machine with no slots gets a rank for each core."),
    MACHINES_FILE(Scope.RUN, "-machinesfile -f", "FILE", "The same, but the ranks go round machines with no slots."),
    PER_NODE(Scope.RUN, "-N | --npernode -ppn", "N", "The number of ranks on each machine."),
    HELP(Scope.BOTH, "-h --help", "", ""),

    /** Any value but {@code none} means {@code --bind cores} on this machine. */
    BIND_TO(Scope.RUN, "--bind-to", "WHAT", ""),
    /** MPJ Express's protocol switch limit, which is {@code mpj_eager_limit} here. */
    EAGER_LIMIT(Scope.BOTH, "-psl", "BYTES", ""),
    /** Given by the stand-in for {@code mpjrun.sh}, which always has the working directory on the class path. */
    MPJRUN(Scope.RUN, "--mpjrun", "", ""),
    /** This and the next five mean what they do to {@code mpirun}. See {@link Placement}. */
    MAP_BY(Scope.RUN, "--map-by", "POLICY", ""),
    RANK_FILE(Scope.RUN, "--rankfile -rf", "FILE", ""),
    OVERSUBSCRIBE(Scope.RUN, "--oversubscribe", "", ""),
    NO_OVERSUBSCRIBE(Scope.RUN, "--nooversubscribe", "", ""),
    HARDWARE_THREADS(Scope.RUN, "--use-hwthread-cpus", "", ""),
    OTHER_PLACEMENT(Scope.RUN, "--rank-by --cpus-per-proc", "VALUE", ""),
    /** Another launcher would take a colon for the start of a program, so {@code jbtl rank} gets this word in its place. */
    COLON(Scope.BOTH, "--colon", "WORD", ""),
    /** These only concern {@code mpirun} itself, and are passed on to it. */
    MPIRUN_FLAG(Scope.RUN, "--allow-run-as-root --display-map -q --quiet", "", ""),
    MPIRUN_VALUE(Scope.RUN, "--prefix --display", "VALUE", ""),
    MPIRUN_PAIR(Scope.RUN, "--prtemca --pmixmca", "NAME VALUE", ""),
    /** MPJ Express's devices for clusters use the file {@code machines}. */
    DEVICE(Scope.BOTH, "-dev", "NAME", ""),
    /** These set up MPJ Express's devices and daemons, which jbtl does not have. */
    MPJRUN_FLAG(Scope.BOTH, "-localloader -src", "", ""),
    MPJRUN_VALUE(Scope.BOTH, "-dport -sport -mpjport -headnodeip -mxboardnum", "VALUE", "");

    enum Scope {
        RUN,
        BOTH
    }

    private final Scope scope;
    private final String names;
    private final String label;
    private final String description;

    LaunchOption(Scope scope, String names, String label, String description) {
        this.scope = scope;
        this.names = names;
        this.label = label;
        this.description = description;
    }

    static @Nullable LaunchOption named(String word) {
        String wanted = canonical(word);
        for (LaunchOption option : values()) {
            for (String name : option.allNames()) {
                if (canonical(name).equals(wanted)) {
                    return option;
                }
            }
        }
        return null;
    }

    private static String canonical(String name) {
        return name.startsWith("--") && name.length() > 3 ? name.substring(1) : name;
    }

    List<String> allNames() {
        List<String> all = new ArrayList<>(List.of(names.split(" ", -1)));
        all.remove("|");
        return all;
    }

    /** The names that the help shows. */
    public List<String> names() {
        int bar = names.indexOf(" |");
        return List.of((bar < 0 ? names : names.substring(0, bar)).split(" ", -1));
    }

    /** Stands for the option's values in the help. It is empty for a flag. */
    public String label() {
        return label;
    }

    public String description() {
        return description;
    }

    int arity() {
        return label.isEmpty() ? 0 : label.contains(" ") ? 2 : 1;
    }

    /** Whether the option concerns the whole job, so that {@code jbtl rank} leaves it to its launcher. */
    public boolean isOfJob() {
        return scope == Scope.RUN;
    }

    /** Whether, in a job of several programs, the option concerns only the one that it stands before. */
    boolean isOfProgram() {
        return switch (this) {
            case RANKS, CLASS_PATH, JAR, CLASS, API, MPJ, PLAIN_ARGS, JVM, WORKING_DIRECTORY, EXPORT, PER_NODE -> true;
            default -> namesMachines();
        };
    }

    boolean namesMachines() {
        return this == HOST || this == HOST_FILE || this == MACHINES_FILE;
    }

    public boolean isListedFor(String command) {
        return !description.isEmpty() && (command.equals("run") || !isOfJob());
    }
}
