package io.jbtl.cli.rank;

import io.jbtl.mpi.diagnosis.RankState;
import io.jbtl.mpi.internal.RankLocal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * What a rank in package {@code mpi} has yet to call before it may end.
 *
 * @param needsInit whether it is a fault too never to call {@code MPI.Init}
 */
public record MissingCall(int rank, boolean needsInit) {
    private static final String FINALIZE = "MPI.Finalize";
    private static final Duration IDLE_LOOK = Duration.ofSeconds(2);

    /** Returns the call, or null if there is none. */
    public @Nullable String name() {
        String state = System.getProperty(RankLocal.STATE_PROPERTY + rank);
        if (state == null) {
            return needsInit ? "MPI.Init" : null;
        }
        return state.equals("finalized") ? null : FINALIZE;
    }

    /** Says why a rank fails that ends now. {@code exit} is where it called {@code System.exit}, or null if its threads have ended. */
    public String cause(@Nullable StackTraceElement exit) {
        return "the program " + (exit == null ? "ended" : "exited at " + exit) + ", but never called " + name() + ".";
    }

    /** Returns whether an exit with this status ends a complete run, as it does in many programs. */
    public boolean isExcused(int status) {
        return status == 0 && FINALIZE.equals(name());
    }

    /** Called on the main thread when {@code main} has returned. The threads that it left may yet make the call, or only keep the rank alive. */
    public void mainReturned() {
        if (name() != null) {
            Thread.ofPlatform().daemon().name("jbtl-idle-check").start(this::warnOfIdleThreads);
        }
    }

    private void warnOfIdleThreads() {
        List<String> before = List.of();
        for (String missing = name(); missing != null; missing = name()) {
            List<String> idle = idleThreads();
            if (!idle.isEmpty() && idle.equals(before)) {
                RankLogging.warnOnce(
                        "idle",
                        "rank " + rank + ": main has returned, but never called " + missing
                                + ". These idle threads keep the rank alive, and the job waits for it: "
                                + String.join(", ", idle));
                return;
            }
            before = idle;
            LockSupport.parkNanos(IDLE_LOOK.toNanos());
        }
    }

    /** Names the threads that keep the rank alive, if all of them wait for a task or with no time limit, and outside MPI. */
    private static List<String> idleThreads() {
        List<String> names = new ArrayList<>();
        for (var entry : RankState.stacksOfRank(Thread.currentThread()).entrySet()) {
            Thread thread = entry.getKey();
            String stack = Arrays.toString(entry.getValue());
            if ((stack.contains("io.jbtl.mpi.") && !thread.getName().startsWith("jbtl-"))
                    || stack.contains("RankSystem.exit")) {
                return List.of();
            } else if (!thread.isDaemon() && entry.getValue().length > 0) {
                if (thread.getState() != Thread.State.WAITING && !stack.contains("ThreadPoolExecutor.getTask")) {
                    return List.of();
                }
                names.add(thread.getName());
            }
        }
        names.sort(null);
        return names;
    }
}
