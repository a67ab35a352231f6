package io.jbtl.cli.threads;

import io.jbtl.bootstrap.JobAbort;
import io.jbtl.bootstrap.ProcessBootstrap;
import io.jbtl.bootstrap.directory.JobDirectory;
import io.jbtl.bootstrap.threads.RankLayout;
import io.jbtl.bootstrap.threads.ThreadJob;
import io.jbtl.cli.CommandFailure;
import io.jbtl.cli.diagnosis.LocalRanks;
import io.jbtl.cli.launch.CpuBinding;
import io.jbtl.cli.launch.JobSpec;
import io.jbtl.cli.launch.SessionDirectory;
import io.jbtl.cli.rank.FullHeap;
import io.jbtl.cli.rank.RankMain;
import io.jbtl.cli.rank.RankProgram;
import io.jbtl.cli.rank.ShutdownHooks;
import io.jbtl.params.Params;
import io.jbtl.spi.BtlException;
import io.jbtl.spi.modex.CallingRank;
import io.jbtl.spi.provider.Bootstrap;
import io.jbtl.spi.provider.BootstrapFactory;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Starts the ranks of this JVM, and ends it when all have ended or one has failed. */
public final class SharedJvm implements LocalRanks {
    /** The property that holds the number of ranks in each JVM but the last. Only a JVM that is shared has it. */
    public static final String RANKS_PER_JVM = "jbtl.threads.perJvm";

    /** The property that holds the number of ranks in the job. By default every JVM is full. */
    public static final String RANKS = "jbtl.threads.ranks";

    /** The property that holds the CPUs of each rank, as in {@code 0,1;2,3}. */
    public static final String CPUS = "jbtl.threads.cpus";

    /** The property that holds the value of {@code --grace}. */
    public static final String GRACE_MILLIS = "jbtl.threads.graceMillis";

    /** The others get this long to end by themselves when a rank fails. Often all fail alike, and only rank 0 says why. */
    private static final Duration LAST_WORDS = Duration.ofMillis(300);

    /** Their shutdown hooks then get as long as {@code jbtl run} gives those of other processes. */
    private static final Duration GRACE = Duration.ofMillis(Long.getLong(GRACE_MILLIS, JobSpec.GRACE.toMillis()));

    final RankProgram program;
    final ThreadJob job;
    final FullHeap fullHeap;

    private final List<ThreadRank> ranks = new ArrayList<>();
    private final @Nullable Bootstrap launched;
    private final int first;
    private final String heapAdvice;

    private int running;

    // The first rank to fail, or -1. They are plain fields, since the heap may be full by then.
    private int failedRank = -1;
    private int failedStatus;

    /** Null if that rank has only exited with a status of its choice. */
    private @Nullable String failedCause;

    private @Nullable Params params;

    public SharedJvm(RankProgram program) {
        this.program = program;
        launched = BootstrapFactory.openFirst().orElse(null);
        int perJvm = Integer.getInteger(RANKS_PER_JVM);
        var layout =
                new RankLayout(Integer.getInteger(RANKS, perJvm * (launched == null ? 1 : launched.size())), perJvm);
        job = new ThreadJob(launched, layout, this::abort);
        first = layout.firstOf(job.process);
        running = layout.countOf(job.process);
        heapAdvice =
                "One heap of " + (Runtime.getRuntime().maxMemory() >> 20) + " MiB serves " + layout.name(job.process)
                        + ", and any of them may have filled it. Raise each rank's -Xmx, or find the rank with --ranks-per-jvm 1.";
        fullHeap = new FullHeap(heapAdvice);
        String cpus = System.getProperty(CPUS, "");
        String[] shares = cpus.split(";", 0);
        var classes = new ProgramClasses(program.api());
        for (int i = 0; i < running; i++) {
            ranks.add(new ThreadRank(
                    this, first + i, classes, cpus.isEmpty() ? List.of() : CpuBinding.parseList(shares[i])));
        }
    }

    /** Returns the bootstrap through which the process as a whole aborts the job. */
    public Bootstrap anyBootstrap() {
        return ranks.getFirst().bootstrap();
    }

    /** Runs the ranks, and ends the JVM. */
    public void run() throws InterruptedException {
        RankStreams.routeSystemStreams();
        CallingRank.install(SharedJvm::callingRank);
        Runtime.getRuntime().addShutdownHook(new Thread(this::endRemainingRanks, "jbtl-end-ranks"));
        for (ThreadRank rank : ranks) {
            rank.start();
        }
        awaitEnd();
        try {
            if (failedRank >= 0) {
                report();
            }
        } catch (OutOfMemoryError e) {
            fullHeap.halt();
        } finally {
            fullHeap.exitOrHalt(failedStatus);
        }
    }

    private static ThreadRank callingRank() {
        ThreadRank rank = RankLoader.callingRank();
        if (rank == null) {
            throw new BtlException(
                    "several ranks share this JVM, and the thread that opens jbtl belongs to none. Use --ranks-per-jvm 1");
        }
        return rank;
    }

    /** Reads the parameters when the first rank opens jbtl. */
    synchronized Params params() {
        if (params == null) {
            params = Params.load();
        }
        return params;
    }

    /** Notes the end of a rank, which is a failure unless the status is 0. */
    synchronized void ended(int rank, int status, @Nullable String cause) {
        running--;
        notifyAll();
        if (status == 0) {
            job.markEnded(rank);
        } else if (failedRank < 0) {
            failedRank = rank;
            failedStatus = status;
            failedCause = cause;
        }
    }

    private synchronized void awaitEnd() throws InterruptedException {
        while (running > 0 && failedRank < 0) {
            wait();
        }
        long deadline = System.nanoTime() + LAST_WORDS.toNanos();
        while (running > 0 && System.nanoTime() < deadline) {
            wait(1);
        }
    }

    private void report() {
        Thread.ofPlatform().daemon().name("jbtl-grace").start(() -> {
            try {
                LockSupport.parkNanos(GRACE.toNanos());
                JobAbort.withinPatience(this::passOnUnfinishedLines);
            } finally {
                Runtime.getRuntime().halt(failedStatus);
            }
        });
        String session = System.getProperty(RankMain.SESSION_DIRECTORY);
        if (session != null) {
            var directory = new JobDirectory(Path.of(session));
            directory.recordCulprit(job.process, failedRank);
            if (failedCause != null) {
                directory.recordCause(job.process, failedCause);
            }
        } else if (failedCause != null) {
            SessionDirectory.delete(Path.of(System.getProperty(RankMain.OWN_FOLDER)));
            job.bootstrapOf(failedRank).abort(failedStatus, failedCause);
        }
    }

    /** A rank that aborts runs no hooks. The others do, as they would when the launcher ended their JVMs. */
    private void abort(int rank, int status, String reason) {
        JobAbort.withinPatience(() -> {
            ranks.get(rank - first).dropHooks();
            passOnUnfinishedLines();
            endRemainingRanks();
        });
        if (launched instanceof ProcessBootstrap ours) {
            ours.abortAs(rank, status, reason);
        }
        String sentence = JobAbort.announce(rank, reason);
        if (launched != null) {
            launched.abort(status, sentence);
        }
        Runtime.getRuntime().halt(JobAbort.exitStatus(status));
    }

    /** Runs when the JVM ends, also by a signal. */
    private void endRemainingRanks() {
        List<Thread> hooks = new ArrayList<>();
        for (ThreadRank rank : ranks) {
            hooks.addAll(rank.startHooks());
        }
        var _ = new ShutdownHooks(hooks).awaitOthers(false);
        passOnUnfinishedLines();
    }

    private void passOnUnfinishedLines() {
        for (ThreadRank rank : ranks) {
            rank.streams.passOnUnfinishedLines();
        }
    }

    /** Adds to a failure what the user must know if sharing the JVM may have caused it. */
    String hintFor(Throwable thrown) {
        String these = job.layout.name(job.process);
        if (CommandFailure.causeOf(thrown, OutOfMemoryError.class) != null) {
            return ". " + heapAdvice;
        }
        boolean conflict = CommandFailure.causeOf(thrown, OverlappingFileLockException.class) != null
                || (CommandFailure.causeOf(thrown, UnsatisfiedLinkError.class) instanceof UnsatisfiedLinkError error
                        && String.valueOf(error.getMessage()).contains("another classloader"));
        return conflict
                ? ". Only one rank of a JVM can have that, and this JVM has " + these + ". Use --ranks-per-jvm 1."
                : "";
    }

    @Override
    public List<Integer> numbers() {
        return IntStream.range(first, first + ranks.size()).boxed().toList();
    }

    @Override
    public List<String> describe(int rank) {
        return ranks.get(rank - first).describe();
    }
}
