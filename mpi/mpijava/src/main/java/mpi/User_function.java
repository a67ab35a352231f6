package mpi;

/** The function of a user's {@link Op}. It may run on any thread, must not call MPI, and must not keep the arrays. */
public abstract class User_function {
    /** Makes one. */
    public User_function() {}

    /** Sets each of {@code count} items of {@code inoutvec} to that of {@code invec} combined with it, in that order. */
    public abstract void Call(
            Object invec, int inoffset, Object inoutvec, int inoutoffset, int count, Datatype datatype)
            throws MPIException;
}
