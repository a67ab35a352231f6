package mpi;

/** An object that a program gives up when it is done with it. Any thread may call it. */
public interface Freeable {
    /** Gives it up. */
    void free() throws MPIException;
}
