package io.jbtl.cli.launch;

import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.List;

/**
 * Lets the launcher see SIGQUIT. The JVM keeps that signal to dump its own threads, and refuses it a handler in Java, which
 * could not run safely in a signal anyway. So the handler is C's {@code alarm}, which a handler may call: given the signal's
 * number, it sets a timer of 3 s. The timer's own signal is ignored, and {@code alarm(0)} tells whether one is running.
 */
final class QuitSignal {
    private static final int SIGQUIT = 3;
    private static final int SIGALRM = 14;
    private static final MemorySegment SIG_IGN = MemorySegment.ofAddress(1);

    private final MethodHandle alarm = LauncherLibc.function("alarm", List.of(), ValueLayout.JAVA_INT);

    /** Takes the signal over. Processes that start later would inherit that SIGALRM is ignored. */
    QuitSignal() {
        LauncherLibc.call("signal", List.of(), SIGALRM, SIG_IGN);
        LauncherLibc.call(
                "signal",
                List.of(),
                SIGQUIT,
                Linker.nativeLinker().defaultLookup().findOrThrow("alarm"));
    }

    /** Returns whether the signal has come since the last call, which must have been less than 2 s ago. */
    boolean hasCome() {
        try {
            return (int) alarm.invokeExact(0) != 0;
        } catch (Throwable e) {
            throw new IllegalStateException("cannot call alarm", e);
        }
    }
}
