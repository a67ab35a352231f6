package io.jbtl.cli.threads;

import io.jbtl.bootstrap.directory.JobDirectory;
import io.jbtl.cli.CommandFailure;
import io.jbtl.cli.launch.LauncherLibc;
import io.jbtl.cli.launch.RankVariables;
import io.jbtl.cli.rank.EntryPoint;
import io.jbtl.cli.rank.MissingCall;
import io.jbtl.cli.rank.RankLogging;
import io.jbtl.cli.rank.ShutdownHooks;
import io.jbtl.mpi.diagnosis.RankState;
import io.jbtl.params.Params;
import io.jbtl.spi.Btl;
import io.jbtl.spi.modex.CallingRank;
import io.jbtl.spi.provider.Bootstrap;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One rank of a shared JVM, from its start to its end. It ends as a JVM does: when its last thread that is no daemon has ended, when {@code
 * main} throws, or by {@code System.exit}. Any thread may call it.
 */
public final class ThreadRank implements CallingRank.Rank {
    public final RankStreams streams;

    private final SharedJvm jvm;
    private final int number;
    private final List<Integer> cpus;
    private final RankLoader loader;
    private final MissingCall missing;
    private final Bootstrap bootstrap;

    /** It starts the main thread, which inherits its group, class loader and CPUs, and then waits for the rank's threads. */
    private final Thread parent;

    private final List<Thread> hooks = new ArrayList<>();
    private final List<Btl> layers = new CopyOnWriteArrayList<>();
    private final AtomicBoolean ending = new AtomicBoolean();
    private volatile boolean hasOpened;

    private boolean hooksStarted;
    private volatile @Nullable String outcome;

    ThreadRank(SharedJvm jvm, int number, ProgramClasses classes, List<Integer> cpus) {
        this.jvm = jvm;
        this.number = number;
        this.cpus = cpus;
        streams = new RankStreams(number);
        loader = new RankLoader(this, classes);
        missing = jvm.program.missingCallOf(number);
        bootstrap = jvm.job.bootstrapOf(number);
        // The core tells the ranks' threads apart by these groups.
        var group = new ThreadGroup(Thread.currentThread().getThreadGroup().getParent(), "main");
        parent = new Thread(group, this::supervise, "jbtl-rank-" + number);
        parent.setDaemon(true);
        parent.setContextClassLoader(loader);
    }

    void start() {
        parent.start();
    }

    private void supervise() {
        try {
            if (!cpus.isEmpty()) {
                LauncherLibc.bindThisThread(cpus);
            }
            var main = new Thread(this::runMain, "main");
            main.setDaemon(false);
            main.start();
            for (Thread living = main; living != null; living = anyUserThread()) {
                living.join();
            }
            if (ending.compareAndSet(false, true)) {
                end(0, null, null);
            }
        } catch (Throwable thrown) {
            threw(thrown);
        }
    }

    private static @Nullable Thread anyUserThread() {
        ThreadGroup group = Thread.currentThread().getThreadGroup();
        for (int room = 16; ; room *= 2) {
            Thread[] threads = new Thread[room];
            int count = group.enumerate(threads);
            for (int i = 0; i < count; i++) {
                if (!threads[i].isDaemon()) {
                    return threads[i];
                }
            }
            if (count < room) {
                return null;
            }
        }
    }

    private void runMain() {
        try {
            jvm.program.run(EntryPoint.find(jvm.program.mainClass(), loader), number, bootstrap.size());
            missing.mainReturned();
        } catch (Throwable thrown) {
            threw(thrown);
        }
    }

    private void threw(Throwable thrown) {
        try {
            // Even this takes heap, the first time.
            if (!ending.compareAndSet(false, true)) {
                return;
            }
            CommandFailure failure = jvm.program.explain(thrown);
            if (failure.status() != CommandFailure.USAGE) {
                // In one piece, since other ranks may be throwing too.
                var trace = new StringWriter();
                thrown.printStackTrace(new PrintWriter(trace));
                streams.err.print(trace);
            }
            end(failure.status(), failure.message() + jvm.hintFor(thrown), null);
        } catch (Throwable again) {
            if (thrown instanceof OutOfMemoryError || again instanceof OutOfMemoryError) {
                jvm.fullHeap.halt();
            }
            // The program's exception cannot even describe itself.
            jvm.ended(number, CommandFailure.FAILED, thrown.getClass().getName());
        }
    }

    /** Does {@code System.exit} for this rank alone. As there, the calling thread neither returns nor unwinds. */
    public void exit(int status, boolean runsHooks) {
        if (ending.compareAndSet(false, true)) {
            if (!runsHooks) {
                dropHooks();
            }
            // A process has eight bits of status.
            end(status & 0xff, null, callerOfExit());
        }
        while (true) {
            Thread.interrupted();
            LockSupport.park();
        }
    }

    private static StackTraceElement callerOfExit() {
        StackTraceElement[] stack = new Throwable().getStackTrace();
        int at = 0;
        while (at + 1 < stack.length && stack[at].getClassName().startsWith(ThreadRank.class.getPackageName())) {
            at++;
        }
        return stack[at];
    }

    /** {@code thrown} says what {@code main} threw, and {@code exit} is where the program called {@code System.exit}. */
    private void end(int asked, @Nullable String thrown, @Nullable StackTraceElement exit) {
        int status = asked;
        String cause = thrown;
        try {
            var _ = new ShutdownHooks(startHooks()).awaitOthers(status != 0);
            if (cause == null && missing.name() != null) {
                cause = missing.cause(exit);
                if (exit == null || !missing.isExcused(status)) {
                    status = Math.max(status, CommandFailure.FAILED);
                } else if (number == 0 || System.getenv(JobDirectory.DIRECTORY_VARIABLE) != null) {
                    RankLogging.warnOnce("exit", "rank " + number + ": " + cause);
                }
            }
            if (status == 0) {
                RankState.closeAtExit(number);
                for (Btl layer : layers) {
                    layer.close();
                }
            }
        } catch (RuntimeException e) {
            status = CommandFailure.FAILED;
            cause = (cause == null ? "the program ended without closing jbtl." : cause) + " Its messages may be lost: "
                    + e.getMessage();
        } catch (OutOfMemoryError e) {
            jvm.fullHeap.halt();
        } finally {
            try {
                outcome = "ended with status " + status;
                streams.close();
            } finally {
                jvm.ended(number, status, cause);
            }
        }
    }

    /** Starts the rank's shutdown hooks, unless that has been done, and returns them. */
    synchronized List<Thread> startHooks() {
        for (int i = 0; i < hooks.size() && !hooksStarted; i++) {
            hooks.get(i).start();
        }
        hooksStarted = true;
        return hooks;
    }

    synchronized void dropHooks() {
        if (!hooksStarted) {
            hooks.clear();
        }
    }

    public synchronized void addShutdownHook(Thread hook) {
        refuseOnceEnding();
        if (hook.getState() != Thread.State.NEW || hooks.contains(hook)) {
            throw new IllegalArgumentException("this hook has been started or registered before");
        }
        hooks.add(hook);
    }

    public synchronized boolean removeShutdownHook(Thread hook) {
        refuseOnceEnding();
        return hooks.remove(Objects.requireNonNull(hook));
    }

    private void refuseOnceEnding() {
        if (hooksStarted) {
            throw new IllegalStateException("Shutdown in progress");
        }
    }

    /** Returns the process's environment, with this rank's place in the job. */
    public Map<String, String> environment() {
        Map<String, String> variables = new HashMap<>(System.getenv());
        variables.replace(JobDirectory.RANK_VARIABLE, Integer.toString(number));
        variables.replace(JobDirectory.SIZE_VARIABLE, Integer.toString(bootstrap.size()));
        int before = 0;
        int local = 0;
        for (int rank = 0; rank < bootstrap.size(); rank++) {
            if (bootstrap.node(rank) == bootstrap.node(number)) {
                local++;
                before += rank < number ? 1 : 0;
            }
        }
        variables.putAll(RankVariables.of(number, bootstrap.size(), before, local));
        return Collections.unmodifiableMap(variables);
    }

    public int availableProcessors() {
        return cpus.isEmpty() ? Runtime.getRuntime().availableProcessors() : cpus.size();
    }

    public long maxMemory() {
        return Runtime.getRuntime().maxMemory() / jvm.job.layout.perProcess();
    }

    List<String> describe() {
        String ended = outcome;
        return ended != null ? List.of(ended) : RankState.describe(number, parent);
    }

    @Override
    public Bootstrap bootstrap() {
        return bootstrap;
    }

    /** A program that opens jbtl again may have set a system property meanwhile. */
    @Override
    public Params params() {
        return hasOpened ? Params.load() : jvm.params();
    }

    @Override
    public void opened(Btl layer) {
        hasOpened = true;
        layers.add(layer);
    }

    @Override
    public void closed(Btl layer) {
        layers.remove(layer);
    }
}
