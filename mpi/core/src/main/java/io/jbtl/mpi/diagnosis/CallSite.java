package io.jbtl.mpi.diagnosis;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;

/**
 * Where a thread is in the user's program.
 *
 * @param call the library's method that the program called, or empty if the thread is in the program's own code
 * @param line the program's method and source line, or empty if the stack has none
 */
record CallSite(String call, String line) {
    private static final int MAX_CHARS = 300;

    /** The packages that a call passes through, apart from {@code mpi} itself. The last three are MPJ Express's. */
    private static final List<String> LIBRARY = List.of(
            "io.jbtl.mpi.",
            "io.jbtl.mpijava.",
            "io.jbtl.openmpi.",
            "io.jbtl.spi.",
            "io.jbtl.btl.",
            "io.jbtl.uct.",
            "io.jbtl.ring.",
            "io.jbtl.memory.",
            "io.jbtl.conn.",
            "io.jbtl.bootstrap.",
            "io.jbtl.discovery.",
            "io.jbtl.params.",
            "io.jbtl.proxy.",
            "io.jbtl.mpj.",
            "mpjdev.",
            "mpjbuf.",
            "xdev.");

    private static final String LAUNCHER = "io.jbtl.cli.";

    static CallSite here() {
        return of(new Throwable().getStackTrace());
    }

    /** Finds the innermost frame that is neither the JDK's nor the library's. */
    static CallSite of(StackTraceElement[] stack) {
        String call = "";
        for (StackTraceElement frame : stack) {
            if (isLibrary(frame.getClassName())) {
                call = frame.getMethodName();
            } else if (frame.getClassName().startsWith(LAUNCHER)) {
                break;
            } else if (!isJdk(frame)) {
                String place = frame.getClassName() + "." + frame.getMethodName() + "(" + source(frame) + ")";
                return new CallSite(call, shorten(place));
            }
        }
        return new CallSite(call, "");
    }

    private static String source(StackTraceElement frame) {
        return frame.getFileName() == null ? "no source" : frame.getFileName() + ":" + frame.getLineNumber();
    }

    private static boolean isLibrary(String className) {
        for (String prefix : LIBRARY) {
            if (className.startsWith(prefix)) {
                return true;
            }
        }
        return className.startsWith("mpi.") && className.lastIndexOf('.') == "mpi".length();
    }

    private static boolean isJdk(StackTraceElement frame) {
        String module = frame.getModuleName();
        return module != null && (module.startsWith("java.") || module.startsWith("jdk."));
    }

    /** Bounds a name that the user chose, and keeps its end, where the source line is. */
    static String shorten(String name) {
        return name.length() <= MAX_CHARS ? name : "..." + name.substring(name.length() - MAX_CHARS);
    }

    boolean isInCall() {
        return !call.isEmpty() && !line.isEmpty();
    }

    void write(DataOutput out) throws IOException {
        out.writeUTF(call);
        out.writeUTF(line);
    }

    static CallSite read(DataInput in) throws IOException {
        return new CallSite(in.readUTF(), in.readUTF());
    }

    @Override
    public String toString() {
        return line.isEmpty() ? call : call + " at " + line;
    }
}
