package io.jbtl.cli.launch;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Passes the signals on to the ranks with which a scheduler or a user asks them to save their state, to stop or to go on. It reaches {@code
 * sun.misc.Signal} by reflection, since the compiler's warning about that class cannot be turned off.
 */
final class SignalRelay implements InvocationHandler {
    private final List<Process> ranks;

    private SignalRelay(List<Process> ranks) {
        this.ranks = ranks;
    }

    static void install(List<Process> ranks) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            Object relay = Proxy.newProxyInstance(
                    SignalRelay.class.getClassLoader(), new Class<?>[] {handler}, new SignalRelay(ranks));
            for (String name : List.of("USR1", "TSTP", "CONT")) {
                signal.getMethod("handle", signal, handler)
                        .invoke(null, signal.getConstructor(String.class).newInstance(name), relay);
            }
        } catch (ReflectiveOperationException e) {
            System.err.println(
                    "jbtl: signals will not reach the ranks, because this Java lacks the module jdk.unsupported: " + e);
        }
    }

    @Override
    public @Nullable Object invoke(Object relay, Method handle, Object[] arguments)
            throws ReflectiveOperationException, IOException {
        Object signal = arguments[0];
        for (Process rank : ranks) {
            if (rank.isAlive()) {
                send(rank.pid(), signal);
            }
        }
        // After Ctrl-Z the shell waits for this process to stop too. Otherwise it goes on passing on the ranks' output.
        if (signal.toString().equals("SIGTSTP") && isInForeground()) {
            send(
                    ProcessHandle.current().pid(),
                    signal.getClass().getConstructor(String.class).newInstance("STOP"));
        }
        return null;
    }

    private static void send(long process, Object signal) throws ReflectiveOperationException {
        LauncherLibc.call(
                "kill",
                List.of(),
                (int) process,
                signal.getClass().getMethod("getNumber").invoke(signal));
    }

    /** After its name, {@code /proc/PID/stat} has the state, the parent, the group, the session, the terminal and that one's foreground group. */
    private static boolean isInForeground() throws IOException {
        String stat = Files.readString(Path.of("/proc/self/stat"));
        String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        return fields[2].equals(fields[5]);
    }
}
