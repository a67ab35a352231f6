package mpi;

/** The neighbours in a shift along a grid. It is the caller's, for one thread at a time. */
public class ShiftParms {
    /** The rank to receive from, or {@link MPI#PROC_NULL}. */
    public int rank_source;

    /** The rank to send to, or {@link MPI#PROC_NULL}. */
    public int rank_dest;

    ShiftParms(int rank_source, int rank_dest) {
        this.rank_source = rank_source;
        this.rank_dest = rank_dest;
    }
}
