package mpi;

/** What an error does: end the job, or throw. {@link MPI} has the three that there are. Any thread may use it. */
public final class Errhandler {
    static final Errhandler FATAL = new Errhandler(true);
    static final Errhandler ABORT = new Errhandler(true);
    static final Errhandler RETURN = new Errhandler(false);

    final boolean endsJob;

    private Errhandler(boolean endsJob) {
        this.endsJob = endsJob;
    }
}
