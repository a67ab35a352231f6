package io.jbtl.cli.launch;

import io.jbtl.bootstrap.JobAbort;
import io.jbtl.bootstrap.directory.JobDirectory;
import io.jbtl.bootstrap.threads.RankLayout;
import io.jbtl.cli.CommandFailure;
import io.jbtl.cli.api.MpiApi;
import io.jbtl.cli.options.RanksPerJvm;
import io.jbtl.cli.program.JvmSharing;
import io.jbtl.cli.program.Program;
import io.jbtl.cli.program.RankJvm;
import io.jbtl.cli.program.ResolvedProgram;
import io.jbtl.cli.rank.RankMain;
import io.jbtl.cli.threads.RankStreams;
import io.jbtl.cli.threads.SharedJvm;
import io.jbtl.mpi.diagnosis.JobStateReport;
import java.io.Console;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Runs one job on this machine, from start to clean-up. */
public final class Launcher {
    private static final Duration FINAL_OUTPUT_WAIT = Duration.ofSeconds(3);
    private static final int MAX_CAUSES = 4;
    private static final int SIGNALLED = 128;
    private static final int SIGKILL = 9;
    private static final Map<Integer, String> SIGNALS = Map.of(
            1, "SIGHUP", 2, "SIGINT", 4, "SIGILL", 6, "SIGABRT", 7, "SIGBUS", 9, "SIGKILL", 11, "SIGSEGV", 15,
            "SIGTERM");

    private sealed interface Event {}

    private record Exited(int process, int status) implements Event {}

    private record OutputLost(IOException cause) implements Event {}

    private record Signalled() implements Event {}

    private record TimedOut() implements Event {}

    private final JobSpec job;
    private final JobOutput out;
    private final JobOutput err;
    private final boolean atTerminal;
    private final boolean ownsProcess;
    private final SessionDirectory session;
    private final JobDirectory directory;
    private final RankProcesses ranks;
    private final OomKills oomKills = new OomKills();
    private final OrphanedSegments orphanedSegments = new OrphanedSegments();
    private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
    private final List<LineForwarder> forwarders = new ArrayList<>();
    private final List<String> finalMessages = new ArrayList<>();
    private final Set<String> reportedCauses = new HashSet<>();
    private final CountDownLatch finished = new CountDownLatch(1);
    private final List<Process> started = new CopyOnWriteArrayList<>();
    /** Writes the launcher's own output, in order. A write blocks while nobody reads, and must not keep the job from being watched. */
    private final ExecutorService writer = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().daemon().name("jbtl-report").factory());

    private RankLayout layout;
    private String timeoutReport = "the job has reached its --timeout.";
    private @Nullable Future<?> timeoutReported;
    private boolean aborted;

    private Launcher(JobSpec job, OutputStream out, OutputStream err, boolean atTerminal, boolean ownsProcess)
            throws IOException {
        this.ownsProcess = ownsProcess;
        var lock = new Object();
        this.job = job;
        this.layout = new RankLayout(job.ranks(), 1);
        this.out = new JobOutput(out, lock);
        this.err = new JobOutput(err, lock);
        this.atTerminal = atTerminal;
        this.session = SessionDirectory.create(job.ranks());
        this.directory = new JobDirectory(session.path());
        this.ranks = new RankProcesses(directory, job.grace());
    }

    /** Runs {@code job} on this process's own streams, and returns 0 or the status of the first rank to fail. */
    @SuppressWarnings("SystemConsoleNull") // From JDK 25 it is null again without a terminal.
    public static int run(JobSpec job) throws IOException, InterruptedException {
        Console console = System.console();
        return new Launcher(
                        job,
                        new FileOutputStream(FileDescriptor.out),
                        new FileOutputStream(FileDescriptor.err),
                        console != null && console.isTerminal(),
                        /* ownsProcess= */ true)
                .run();
    }

    /** Likewise, but the ranks' lines go to the given streams, which stay open. */
    public static int run(JobSpec job, OutputStream out, OutputStream err) throws IOException, InterruptedException {
        return new Launcher(job, out, err, /* atTerminal= */ false, /* ownsProcess= */ false).run();
    }

    private int run() throws IOException, InterruptedException {
        var hook = new Thread(this::onSignal, "jbtl-end-job");
        Runtime.getRuntime().addShutdownHook(hook);
        try {
            int status = CommandFailure.FAILED;
            JobWatch watch;
            try {
                startRanks();
                watch = new JobWatch(job.program().diagnostics().timeout());
                status = supervise(watch);
                if (status != 0 && !aborted) {
                    ranks.end();
                    addUnreportedCauses();
                }
            } finally {
                cleanUp(status != 0 || aborted);
            }
            return concludeInTime(status, watch);
        } finally {
            writer.shutdown();
            finished.countDown();
            try {
                Runtime.getRuntime().removeShutdownHook(hook);
            } catch (IllegalStateException _) {
                // It is running.
            }
        }
    }

    private void startRanks() throws IOException, InterruptedException {
        Program program = job.program();
        ResolvedProgram resolved = ResolvedProgram.of(program, session.path());
        JvmSharing sharing = sharing(resolved);
        layout = new RankLayout(job.ranks(), sharing.ranksPerJvm());
        // Every program is compiled before any rank starts.
        List<RankJvm> jvms = new ArrayList<>(List.of(prepare(program, resolved, 0)));
        for (int process = 1, programs = 1; process < layout.processes(); process++) {
            Program own = job.programs().get(process);
            jvms.add(
                    isAnotherProgram(process)
                            ? prepare(
                                    own,
                                    ResolvedProgram.of(own, session.path().resolve("program-" + programs)),
                                    programs++)
                            : jvms.getLast());
        }
        List<List<Integer>> shares = job.bind() && job.ranks() > 1 && CpuBinding.isPossible()
                ? CpuBinding.divide(CpuBinding.allowedCpus(), job.ranks())
                : List.of();
        if (job.reportBindings()) {
            reportBindings(sharing, shares);
        }
        for (int process = 0; process < layout.processes(); process++) {
            started.add(start(
                    process,
                    command(jvms.get(process), process, shares),
                    jvms.get(process).environment()));
        }
        // The rest comes only now, since every rank waits for the last one to start. The relay is first, so that
        // whoever has seen a rank's output may send a signal.
        if (ownsProcess && LauncherLibc.IS_LINUX) {
            SignalRelay.install(started);
        }
        for (int process = 0; process < started.size(); process++) {
            watch(process, started.get(process));
        }
    }

    /** The ranks of one program share one object. Two programs may well be equal. */
    @SuppressWarnings("ReferenceEquality")
    private boolean isAnotherProgram(int rank) {
        return job.programs().get(rank) != job.programs().get(rank - 1);
    }

    private RankJvm prepare(Program program, ResolvedProgram resolved, int number)
            throws IOException, InterruptedException {
        return RankJvm.prepare(
                        program,
                        resolved,
                        job.ranks(),
                        job.ranks(),
                        layout.perProcess(),
                        session.path(),
                        RankMain.SESSION_DIRECTORY)
                .ofProgram(number);
    }

    private JvmSharing sharing(ResolvedProgram resolved) throws IOException {
        for (int rank = 1; rank < job.ranks(); rank++) {
            if (isAnotherProgram(rank)) {
                return new JvmSharing(1, "the job has several programs");
            }
        }
        if (job.ranksPerJvm() != RanksPerJvm.AUTO) {
            return JvmSharing.asked(Math.min(job.ranksPerJvm(), job.ranks()));
        } else if (job.keepGoing()) {
            return new JvmSharing(1, "--keep-going lets one die alone");
        }
        return JvmSharing.ifUnnoticed(Math.ceilDiv(job.ranks(), CpuBinding.numaNodes()), job.program(), resolved);
    }

    private void reportBindings(JvmSharing sharing, List<List<Integer>> shares) throws IOException {
        if (layout.perProcess() == 1) {
            err.report("each rank has a JVM of its own, because " + sharing.reason());
        }
        for (int rank = 0; rank < job.ranks(); rank++) {
            int process = layout.processOf(rank);
            if (layout.perProcess() > 1 && rank == layout.firstOf(process)) {
                err.report(layout.name(process)
                        + (layout.countOf(process) == 1
                                ? " has the last JVM to itself"
                                : " share a JVM, because " + sharing.reason()));
            }
            err.report("rank " + rank
                    + (shares.isEmpty()
                            ? " is not bound"
                            : " is bound to CPUs " + CpuBinding.format(shares.subList(rank, rank + 1), ",")));
        }
    }

    private List<String> command(RankJvm jvm, int process, List<List<Integer>> shares) throws IOException {
        int first = layout.firstOf(process);
        int end = first + layout.countOf(process);
        List<String> command = new ArrayList<>();
        List<String> options = new ArrayList<>();
        if (!shares.isEmpty() && layout.processes() > 1) {
            // A JVM that is bound from its first instruction sizes its own threads to its share.
            command.addAll(List.of("taskset", "-c", CpuBinding.format(shares.subList(first, end), ",")));
        }
        for (int rank = first; rank < end; rank++) {
            options.addAll(job.program().diagnostics().jvmOptionsOf(rank));
        }
        if (layout.perProcess() > 1) {
            options.add("-D" + SharedJvm.RANKS + "=" + job.ranks());
            options.addAll(job.streams().jvmOptions());
            options.add("-D" + SharedJvm.GRACE_MILLIS + "=" + job.grace().toMillis());
            options.add("-D" + RankStreams.PROMPTS + "=" + atTerminal);
            if (!shares.isEmpty()) {
                options.add("-D" + SharedJvm.CPUS + "=" + CpuBinding.format(shares.subList(first, end), ";"));
            }
        }
        command.addAll(jvm.commandWith(options));
        return command;
    }

    private Process start(int number, List<String> command, Map<String, String> environment) throws IOException {
        var builder = new ProcessBuilder(command);
        Path folder = job.programs().get(number).workingDirectory();
        builder.directory(folder == null ? null : folder.toFile());
        builder.redirectInput(readsInput(number) ? Redirect.INHERIT : Redirect.PIPE);
        builder.environment().putAll(environment);
        builder.environment().putAll(RankVariables.of(number, layout.processes(), number, layout.processes()));
        builder.environment().remove(JobDirectory.NODES_VARIABLE);
        builder.environment().putAll(directory.environment(number, layout.processes()));
        builder.environment().put(JobDirectory.SUPERVISED_VARIABLE, "1");
        Process process = ranks.start(builder);
        process.getOutputStream().close();
        return process;
    }

    private boolean readsInput(int process) {
        return job.streams().inputRank() >= 0 && layout.processOf(job.streams().inputRank()) == process;
    }

    private void watch(int number, Process process) {
        // A JVM with several ranks tags and copies their lines itself.
        JobStreams streams = layout.perProcess() == 1 ? job.streams() : JobStreams.PLAIN;
        forward(number, process.getInputStream(), streams.open(out, number, false));
        forward(number, process.getErrorStream(), streams.open(err, number, true));
        Thread.ofPlatform().daemon().name("jbtl-exit").start(() -> events.add(new Exited(number, statusOf(process))));
    }

    /** {@code Process.onExit} is no use here: it waits for the pipes, which a child of the rank may hold open. */
    private static int statusOf(Process process) {
        try {
            return process.waitFor();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            return CommandFailure.FAILED;
        }
    }

    private void forward(int process, InputStream from, LineBuffer to) {
        var forwarder =
                new LineForwarder(from, to, atTerminal && readsInput(process), e -> events.add(new OutputLost(e)));
        forwarders.add(forwarder);
        forwarder.start();
    }

    /** Returns when all ranks have ended, or the rest must be ended. */
    private int supervise(JobWatch watch) throws IOException, InterruptedException {
        int firstFailure = 0;
        int running = layout.processes();

        while (running > 0) {
            Event event = nextEvent(watch);
            if (event instanceof TimedOut) {
                timeoutReport = "the job has reached its --timeout."
                        + JobStateReport.of(session.requests().ask(started, layout));
                timeoutReported = report(timeoutReport);
                aborted = true;
                return CommandFailure.TIMED_OUT;
            }
            if (!(event instanceof Exited(int process, int status))) {
                events.add(event);
                return firstFailure == 0 ? CommandFailure.FAILED : firstFailure;
            }
            running--;
            OptionalInt abortStatus = directory.abortStatus();
            if (abortStatus.isPresent()) {
                // The rank that aborted has said why.
                aborted = true;
                return firstFailure == 0 ? abortStatus.getAsInt() : firstFailure;
            }
            boolean skippedInit = status == 0
                    && job.programs().get(process).api() == MpiApi.MPJ_EXPRESS
                    && layout.perProcess() == 1
                    && !directory.hasPublished(process);
            Optional<String> cause = directory.cause(process);
            if (status != 0 || skippedInit || cause.isPresent()) {
                firstFailure = firstFailure == 0 ? Math.max(status, CommandFailure.FAILED) : firstFailure;
                cause.ifPresent(reportedCauses::add);
                String message = culprit(process) + " " + describe(status)
                        + (status == SIGNALLED + SIGKILL && oomKills.isRecent()
                                ? ": the kernel killed it for lack of memory. Run fewer ranks here, or give the job more memory"
                                : "")
                        + (skippedInit ? " but never called MPI.Init" : "")
                        + cause.map(text -> ": " + text).orElse("");
                if (running == 0 || !job.keepGoing()) {
                    finalMessages.add(message);
                    return firstFailure;
                }
                var _ = report(message);
            }
            directory.markExited(process, describe(status));
        }
        return firstFailure;
    }

    private Event nextEvent(JobWatch watch) throws IOException, InterruptedException {
        Event event;
        while ((event = events.poll(watch.nanosUntilNextLook(), TimeUnit.NANOSECONDS)) == null) {
            var _ = oomKills.isRecent();
            if (watch.isTimedOut()) {
                return new TimedOut();
            } else if (ownsProcess && watch.isStateWanted()) {
                var _ = report("the job's state:"
                        + JobStateReport.of(session.requests().ask(started, layout)));
            }
        }
        return event;
    }

    /** The first rank to exit may have failed because of another, which threw earlier and was slower to end. */
    private void addUnreportedCauses() {
        for (int process = 0; process < layout.processes() && finalMessages.size() < MAX_CAUSES; process++) {
            Optional<String> cause = directory.cause(process);
            if (cause.isPresent() && reportedCauses.add(cause.get())) {
                finalMessages.add(culprit(process) + " failed too: " + cause.get());
            }
        }
    }

    /** Names the rank that made a process fail, or all its ranks if it died of something else. */
    private String culprit(int process) {
        Optional<String> rank = directory.culprit(process);
        return rank.isPresent() ? "rank " + rank.get() : layout.name(process);
    }

    /** Java reports death by a signal as 128 plus its number, which a program could also have chosen. */
    private static String describe(int status) {
        String signal = SIGNALS.get(status - SIGNALLED);
        return "exited with status " + status + (signal == null ? "" : " (" + signal + ")");
    }

    private Future<?> report(String message) {
        return writer.submit(() -> {
            err.report(message);
            return null;
        });
    }

    /** Does {@link #conclude}, but gives up on a reader that has not taken the output soon after the job's timeout. */
    private int concludeInTime(int status, JobWatch watch) throws IOException, InterruptedException {
        try {
            return writer.submit(() -> conclude(status)).get(watch.nanosForOutput(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            throw new IOException("cannot pass on the job's output: " + e.getCause(), e);
        } catch (TimeoutException e) {
            boolean said = timeoutReported != null && timeoutReported.isDone();
            JobAbort.withinPatience(() -> err.reportOutOfTurn((said ? "" : timeoutReport + "\n")
                    + "Nobody has read the job's output, so the rest of it is dropped."));
            return CommandFailure.TIMED_OUT;
        }
    }

    /** Prints the launcher's own messages after all output of the ranks. */
    private int conclude(int status) throws IOException, InterruptedException {
        LineForwarder.drain(forwarders);
        for (Event event : events) {
            if (event instanceof OutputLost(IOException cause)) {
                finalMessages.add("cannot pass on the job's output: " + cause.getMessage());
                break;
            }
        }
        for (String message : finalMessages) {
            err.report(message);
        }
        return status == 0 && !finalMessages.isEmpty() ? CommandFailure.FAILED : status;
    }

    private void cleanUp(boolean endRanks) throws IOException, InterruptedException {
        try (session) {
            if (endRanks) {
                ranks.end();
                ranks.removeCounterFiles();
            }
            if (anyRankFailed() || aborted) {
                OrphanedSegments.removeFoldersOf(directory, job.program().params());
            }
        }
        orphanedSegments.removeOrphans();
    }

    private boolean anyRankFailed() {
        for (Process rank : started) {
            if (rank.isAlive() || rank.exitValue() != 0) {
                return true;
            }
        }
        return false;
    }

    /** Does the work itself, because the main thread may be compiling, or stuck behind a full pipe. */
    private void onSignal() {
        events.add(new Signalled());
        try {
            cleanUp(true);
            var _ = finished.await(FINAL_OUTPUT_WAIT.toMillis(), TimeUnit.MILLISECONDS);
            // The compiler makes its output folder again.
            session.close();
        } catch (IOException | InterruptedException e) {
            System.err.println("jbtl: cannot clean up after the job: " + e);
        }
    }
}
