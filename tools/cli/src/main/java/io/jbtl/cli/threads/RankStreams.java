package io.jbtl.cli.threads;

import io.jbtl.cli.launch.JobOutput;
import io.jbtl.cli.launch.JobStreams;
import io.jbtl.cli.launch.LineBuffer;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** The standard streams of one rank of a shared JVM. Its lines go whole to the process's streams, and only one rank has input. */
public final class RankStreams {
    /** The property that says whether a person reads the output, and so must see a prompt that has no line end. */
    public static final String PROMPTS = "jbtl.threads.prompts";

    private static final long PROMPT_NANOS = 100_000_000;
    private static final Object OUTPUT_LOCK = new Object();
    private static final JobOutput OUT = new JobOutput(new FileOutputStream(FileDescriptor.out), OUTPUT_LOCK);
    private static final JobOutput ERR = new JobOutput(new FileOutputStream(FileDescriptor.err), OUTPUT_LOCK);

    // The program may set these.
    public volatile PrintStream out;
    public volatile PrintStream err;
    public volatile InputStream in;

    private final LineBuffer outLines;
    private final LineBuffer errLines;
    private final List<PrintStream> originals;

    RankStreams(int rank) {
        JobStreams job = JobStreams.ofThisJvm();
        outLines = job.open(OUT, rank, false);
        errLines = job.open(ERR, rank, true);
        out = new PrintStream(outLines, true, System.out.charset());
        err = new PrintStream(errLines, true, System.err.charset());
        in = rank == job.inputRank() ? System.in : InputStream.nullInputStream();
        originals = List.of(out, err);
        if (rank == job.inputRank() && Boolean.getBoolean(PROMPTS)) {
            Thread.ofPlatform().daemon().name("jbtl-prompts").start(this::showPrompts);
        }
    }

    /** Sends what the JDK and jbtl print, such as a stack trace, to the streams of the rank on whose behalf they do. */
    static void routeSystemStreams() {
        System.setOut(new PrintStream(new Router(false), true, System.out.charset()));
        System.setErr(new PrintStream(new Router(true), true, System.err.charset()));
    }

    private static final class Router extends OutputStream {
        private final boolean errors;
        private final LineBuffer ofNoRank;

        Router(boolean errors) {
            this.errors = errors;
            ofNoRank = JobStreams.PLAIN.open(errors ? ERR : OUT, 0, errors);
        }

        @Override
        public void write(int value) throws IOException {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int from, int count) throws IOException {
            ThreadRank rank = RankLoader.callingRank();
            (rank == null ? ofNoRank : errors ? rank.streams.err : rank.streams.out).write(bytes, from, count);
        }
    }

    private void showPrompts() {
        while (true) {
            int before = outLines.held() + errLines.held();
            LockSupport.parkNanos(PROMPT_NANOS);
            if (outLines.held() + errLines.held() == before) {
                passOnUnfinishedLines();
            }
        }
    }

    void passOnUnfinishedLines() {
        try {
            outLines.passOnHeld();
            errLines.passOnHeld();
        } catch (IOException closed) {
            // Nobody reads any more, which a PrintStream ignores too.
        }
    }

    /** Drops whatever the threads that an ended rank has left behind still print. */
    void close() {
        for (PrintStream original : originals) {
            original.close();
        }
        passOnUnfinishedLines();
    }
}
