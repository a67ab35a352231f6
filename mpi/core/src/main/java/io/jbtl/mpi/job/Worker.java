package io.jbtl.mpi.job;

import io.jbtl.mpi.Span;
import io.jbtl.mpi.Status;
import io.jbtl.mpi.Team;
import io.jbtl.mpi.object.ObjectFormat;
import io.jbtl.mpi.object.ObjectMessages;
import java.io.Serializable;
import java.util.Objects;
import java.util.concurrent.Callable;

/** A member that runs a {@link WorkerPool}'s tasks, one at a time. It answers each with a result or a throwable, and an empty task ends it. */
record Worker(Team team, ObjectFormat format) implements Runnable {
    static final int TASK = 0;
    static final int ANSWER = 1;

    /** Causes can form a ring. */
    private static final int MOST_CAUSES = 32;

    /** Tells what a task threw from a throwable that it returned. */
    record Thrown(Throwable cause) implements Serializable {}

    @Override
    public void run() {
        Status status = Status.create();
        while (true) {
            Span task = ObjectMessages.receiveParcel(team, 0, TASK, status);
            if (task.bytes() == 0) {
                return;
            }
            Span answer = answer(task);
            var _ = Thread.interrupted(); // A task's interrupt is not the next one's.
            team.send(answer, 0, ANSWER);
        }
    }

    private Span answer(Span parcel) {
        try {
            Object task = format.read(parcel, Object.class);
            if (task instanceof Callable<?> callable) {
                return format.write(callable.call());
            }
            ((Runnable) Objects.requireNonNull(task)).run();
            return format.write(null);
        } catch (Throwable thrown) {
            try {
                return format.write(new Thrown(thrown));
            } catch (IllegalArgumentException unserialisable) {
                return format.write(new Thrown(standIn(thrown, MOST_CAUSES)));
            }
        }
    }

    /** Returns an exception that can be serialised, with the text, the stack and the causes of one that cannot. */
    private static Throwable standIn(Throwable thrown, int causes) {
        Throwable cause = causes > 0 ? thrown.getCause() : null;
        var standIn = new RuntimeException(thrown.toString(), cause == null ? null : standIn(cause, causes - 1));
        standIn.setStackTrace(thrown.getStackTrace());
        return standIn;
    }
}
